//===- Units.h - A unit for each fatbin -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BINARY_UNITS_H
#define CMEM_LIB_BINARY_UNITS_H

#include "Fatbin.h"
#include "cmem/Model/Unit.h"

namespace cmem::binary {

/// Adds \p New to the pass of \p U that has the same bank, or as a new one.
void addImage(UnitSummary &U, Image New);

/// An entry that cannot be read makes the unit partial.
Expected<UnitSummary> readEntries(ArrayRef<FatbinEntry> Entries,
                                  bool IsRelocatable, Allowance &Left);

} // namespace cmem::binary

#endif // CMEM_LIB_BINARY_UNITS_H
