//===- Baseline.h - A report beside a baseline ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a report whose findings and gaps are all there, and either records
/// them or marks those that were recorded. Each entry accounts for one finding
/// or gap, so a second one that looks the same is new.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_BASELINE_BASELINE_H
#define CMEM_BASELINE_BASELINE_H

#include "cmem/Baseline/BaselineFile.h"
#include "cmem/Report/Report.h"

namespace cmem {

/// That of a project with nothing to record.
BaselineFile emptyBaseline();

/// \p Path is where it is to be, since its paths are relative.
BaselineFile makeBaseline(const Report &R, StringRef Path);

/// Takes the known findings out of \p R, marks the known gaps, and sets
/// R.Baseline. A bank that has grown by more than \p MaxGrowth adds an error.
void compareWithBaseline(Report &R, const BaselineFile &Old, StringRef Path,
                         std::optional<uint64_t> MaxGrowth);

} // namespace cmem

#endif // CMEM_BASELINE_BASELINE_H
