//===- Run.h - One run of the command-line tool -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The whole pipeline:
///
///   Project -> scan -> parse -> Codebase -> reads -> Banks -> findings
///           -> filters, NOLINT, baseline -> advice -> formats
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_DRIVER_RUN_H
#define CMEM_DRIVER_RUN_H

#include "cmem/Build/Project.h"
#include "cmem/Driver/Settings.h"
#include "cmem/Report/Report.h"
#include "cmem/Support/Workers.h"

namespace cmem {

enum ExitStatus : uint8_t { Clean = 0, HasErrors = 1, NotAnalyzed = 2 };

struct Invocation {
  ProjectRequest Input;
  SettingsRequest Configuration;
  std::vector<std::string> Links;

  WorkerLimits Limits;
  /// Empty for no cache.
  std::string CacheDirectory;
  bool CacheIsRequired = false;
  uint64_t CacheBytes = 0;
  bool ParsesAll = false;

  /// Input.Paths are summaries.
  bool Merges = false;
  unsigned Shard = 1, Shards = 1;
  std::string WriteSummary, WriteClangDatabase;

  std::string Baseline, WriteBaseline;
  std::optional<uint64_t> MaxGrowth;
  bool AllowsIncomplete = false;

  /// A format and its file, or "-".
  std::vector<std::pair<const Format *, std::string>> Outputs;
  Detail Verbosity = Detail::Normal;
  std::optional<bool> UsesColor;
  bool Fixes = false;
  std::string ExportFixes;
};

/// An error stands for NotAnalyzed.
Expected<ExitStatus> run(const Invocation &Request, Settings &Configured);

/// The file whose settings hold for the run as a whole. It need not exist.
std::string anchorOf(const Invocation &Request);

} // namespace cmem

#endif // CMEM_DRIVER_RUN_H
