//===- Simplify.h - IR into the form that is analysed -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a module as a front end emits it, and rewrites it in place with the
/// same meaning. Nothing here unrolls, hoists or merges a read: each stays
/// where it was written.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_SLICER_SIMPLIFY_H
#define CMEM_LIB_LANES_SLICER_SIMPLIFY_H

#include "cmem/Lanes/Slice.h"

namespace llvm {
class Function;
} // namespace llvm

namespace cmem::lanes {

/// Puts locals into registers, inlines small functions and replaces library
/// calls and assembly by the instructions that they stand for.
void simplify(llvm::Module &M);

/// Puts locals into registers again, after more was inlined.
void tidy(llvm::Function &F);

/// Metadata on the local that stands for a by-value argument of a call.
inline constexpr StringRef ByValueMark = "cmem.byval";

/// Makes repeated expressions one value, so that a test of one guards the
/// others. Volatile loads stay.
void mergeEqualExpressions(llvm::Module &M);

/// Gives each function the shape that ControlFlow needs.
void structure(llvm::Module &M);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_SLICER_SIMPLIFY_H
