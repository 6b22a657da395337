//===- Move.h - The edits that move a variable ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FIX_MOVE_H
#define CMEM_LIB_FIX_MOVE_H

#include "cmem/Checks/Copies.h"
#include "cmem/Model/Finding.h"

namespace cmem {

/// A variable that is to go from `__constant__` to `__device__`.
struct Move {
  /// Every declaration of it in any unit.
  std::vector<Copy> Declared;
  bool AddsConst = false;

  std::vector<Edit> Edits;
  /// Why there are none.
  std::string Refusal;
};

/// Works on all at once, since variables can share a declaration.
void planEdits(llvm::MutableArrayRef<Move> Moves, Copies &Variables);

} // namespace cmem

#endif // CMEM_LIB_FIX_MOVE_H
