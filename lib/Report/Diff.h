//===- Diff.h - Edits as changed lines --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_REPORT_DIFF_H
#define CMEM_LIB_REPORT_DIFF_H

#include "cmem/Report/Report.h"

namespace cmem {

/// For a person: the lines that \p Edits remove and add, each after its sign,
/// and before them the place. They have no line ends.
std::vector<std::string> changedLines(ArrayRef<Edit> Edits, const Report &R);

} // namespace cmem

#endif // CMEM_LIB_REPORT_DIFF_H
