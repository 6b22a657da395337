//===- Selection.h - Which units need a parse -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_SELECTION_H
#define CMEM_FRONTEND_SELECTION_H

#include "cmem/Model/Record.h"

namespace cmem {

/// Takes the parse of each unit that turns out to matter, and the outline of
/// the rest. \p Parse must give the records that it names a parse. A run and a
/// merge both choose here, so they agree.
Codebase assemble(std::vector<UnitRecord> &Records, BuildDescription Build,
                  bool TakeAll, function_ref<void(ArrayRef<unsigned>)> Parse);

} // namespace cmem

#endif // CMEM_FRONTEND_SELECTION_H
