//===- InlinePtx.h - What inline assembly computes --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_NVPTX_INLINEPTX_H
#define CMEM_LIB_LANES_NVPTX_INLINEPTX_H

#include "cmem/Support/LLVM.h"

namespace llvm {
class CallInst;
} // namespace llvm

namespace cmem::lanes {

/// How the results of an operation relate across a warp.
enum class Behaviour : uint8_t {
  /// All lanes get the same.
  Collective,
  /// Lanes with equal operands get the same.
  Pure,
  PerLane,
  /// It depends on something that is not modelled.
  Unseen,
};

Behaviour behaviourOfPtx(StringRef Assembly);

/// Replaces \p Call by IR if all its instructions are simple integer ones.
void translatePtx(llvm::CallInst &Call);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_NVPTX_INLINEPTX_H
