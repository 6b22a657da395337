//===- Move.h - Moving a variable to global memory --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a variable, and gives the edits that change its qualifier, or the
/// reason why that might change the program's meaning. It opens no file: all
/// that it knows of the text is in the summaries.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FIX_MOVE_H
#define CMEM_LIB_FIX_MOVE_H

#include "cmem/Link/Linked.h"
#include "cmem/Model/Finding.h"
#include <set>

namespace cmem {

/// A variable that is to go from `__constant__` to `__device__`.
struct Move {
  /// Every declaration of it in any unit.
  std::vector<Copy> Declared;
  bool AddsConst = false;
  /// `const` would make it local, and a link may show that.
  bool AddsExtern = false;
  /// Without `const`, the move would bring back stores.
  bool NeedsConst = false;
  /// The keywords of its declarations that no unit parsed.
  std::set<Location> Skipped;
  std::vector<Edit> Edits;
  /// Why there are none.
  std::string Refusal;
};

/// Why Move::NeedsConst stops a move.
inline constexpr StringRef AliasRefusal =
    "in global memory it might alias the kernel's output, and add stores";

/// All but the edits.
Move considerMove(const Variable &V, const Linked &Link);

/// Works on all at once, since variables can share a declaration.
void planEdits(llvm::MutableArrayRef<Move> Moves, const Linked &Link);

} // namespace cmem

#endif // CMEM_LIB_FIX_MOVE_H
