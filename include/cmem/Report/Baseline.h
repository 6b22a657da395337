//===- Baseline.h - What a project has accepted -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_REPORT_BASELINE_H
#define CMEM_REPORT_BASELINE_H

#include "cmem/Report/Report.h"

namespace cmem {

Error writeBaseline(const Report &R, StringRef Path);

/// Takes the known findings out of \p R and sets R.Baseline. A bank that has
/// grown by more than \p MaxGrowth adds an error.
Error compareWithBaseline(Report &R, StringRef Path,
                          std::optional<uint64_t> MaxGrowth);

} // namespace cmem

#endif // CMEM_REPORT_BASELINE_H
