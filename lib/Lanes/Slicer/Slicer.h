//===- Slicer.h - Removes what no marked read depends on --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a simplified module whose reads are marked. Removes every instruction
/// that neither feeds the address of a read nor decides which lanes run it.
/// What is left no longer computes the kernel's results, and is good only for
/// the interpreter.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_SLICER_SLICER_H
#define CMEM_LIB_LANES_SLICER_SLICER_H

#include "cmem/Lanes/Slice.h"

namespace cmem::lanes {

void keepOnlyReads(llvm::Module &M, const SliceOptions &Options);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_SLICER_SLICER_H
