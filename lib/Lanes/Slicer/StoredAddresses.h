//===- StoredAddresses.h - Pointers that nvcc sees through ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A pointer that is loaded from memory is generic, unless nvcc can tell which
/// table's address it is. These replace such loads by the address. The rules
/// are measured; test/Nvcc/pointers.test compares them with nvcc.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_SLICER_STOREDADDRESSES_H
#define CMEM_LIB_LANES_SLICER_STOREDADDRESSES_H

#include "cmem/Lanes/Slice.h"

namespace cmem::lanes {

/// Before the module is simplified: does what nvcc's front end does, and keeps
/// LLVM from doing more.
void foldConstantPointers(llvm::Module &M, const SliceOptions &Options);

/// Afterwards: does what nvcc's optimiser does.
void forwardStoredPointers(llvm::Module &M, const SliceOptions &Options);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_SLICER_STOREDADDRESSES_H
