//===- AssumedRdc.h - Code that only -rdc can build -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LINK_ASSUMEDRDC_H
#define CMEM_LINK_ASSUMEDRDC_H

#include "cmem/Model/Record.h"

namespace cmem {

/// For a build that does not say whether device code is relocatable: the files
/// that must be, or are in a program with one. Adds a gap to \p Gaps if any.
std::vector<std::string> findRelocatable(ArrayRef<UnitRecord> Records,
                                         std::vector<Gap> &Gaps);

} // namespace cmem

#endif // CMEM_LINK_ASSUMEDRDC_H
