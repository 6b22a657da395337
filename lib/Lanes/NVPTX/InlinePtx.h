//===- InlinePtx.h - What inline assembly means for lanes -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the text of an `asm` statement, as Clang spells it. Gives the IR that
/// it stands for, or else how its outputs relate across a warp. Assumes that
/// ptxas accepts the text. An opcode or a register that is neither PTX's nor
/// declared in the same statement makes it Behaviour::Unseen.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_NVPTX_INLINEPTX_H
#define CMEM_LIB_LANES_NVPTX_INLINEPTX_H

#include "Intrinsics.h"

namespace cmem::lanes {

Behaviour behaviourOfPtx(StringRef Assembly);

/// Replaces \p Call by IR if all its instructions are simple integer ones.
void translatePtx(llvm::CallInst &Call);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_NVPTX_INLINEPTX_H
