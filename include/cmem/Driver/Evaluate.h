//===- Evaluate.h - From the units to a report ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The steps that the program, a merge and the plugin share:
///
///   survey -> link -> reads -> costs -> banks -> checks -> NOLINT -> gaps
///          -> baseline -> filters -> advice -> severities
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_DRIVER_EVALUATE_H
#define CMEM_DRIVER_EVALUATE_H

#include "cmem/Baseline/BaselineFile.h"
#include "cmem/Cost/Profile.h"
#include "cmem/Lanes/Reads.h"
#include "cmem/Report/Report.h"

namespace cmem {

struct Evaluation {
  /// By unit.
  std::vector<CheckOptions> Options;
  std::vector<std::string> Focus;
  /// A unit looks variables up by name.
  bool LooksUp = false;
  bool AllowsIncomplete = false;
  Profile Measured;
  /// By unit, what the build makes of it. Empty unless banks are verified.
  std::vector<std::string> Objects;

  /// If there is one: read if BaselinePath is to be compared with, and filled
  /// in if it is to be written.
  BaselineFile *Baseline = nullptr;
  std::string BaselinePath;
  bool RecordsBaseline = false;
  std::optional<uint64_t> MaxGrowth;

  /// Gives the summaries that it can of these C and C++ files.
  std::function<std::vector<HostFileSummary>(ArrayRef<std::string>)>
      ReadHostFiles;
  /// Runs analyzeReads on each program. By default, in this process.
  using Programs = ArrayRef<std::vector<ProgramPart>>;
  using Results = std::vector<Expected<std::vector<KernelReads>>>;
  std::function<Results(Programs)> AnalyzeReads;
  /// The user's filters, if there are any.
  std::function<bool(const Finding &)> PassesFilters;
};

/// Adds the reads, and what lies around the units, to \p Code. The report
/// points into it.
Expected<std::unique_ptr<Report>> evaluate(Codebase &Code,
                                           const Evaluation &How);

} // namespace cmem

#endif // CMEM_DRIVER_EVALUATE_H
