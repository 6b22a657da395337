//===- StackCopies.h - Objects that nvcc keeps in memory --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes an object of a kernel whose calls are inlined as nvcc would, and says
/// why it must be on the stack, if it must. The rules are measured ones, which
/// docs/checks/cmem-parameter-copy.md lists. In doubt there is no cause.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_PARAMETERS_STACKCOPIES_H
#define CMEM_LIB_LANES_PARAMETERS_STACKCOPIES_H

#include "Unrolling.h"
#include "cmem/Lanes/Slice.h"

namespace cmem::lanes {

/// A StackCopy that has no places or names yet.
struct CopyCause {
  StackCopy::Reason Why;
  StackCopy::Extent On;
  const llvm::Instruction *At, *Indexed = nullptr;
  /// Of what is written.
  int64_t Offset = -1;
};

/// \p Object is a kernel's parameter, or a local into which \p Fill copies one.
std::optional<CopyCause> findCopyCause(llvm::Value &Object,
                                       const llvm::Instruction *Fill,
                                       const Unrolling &Loops,
                                       const SliceOptions &Options);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_PARAMETERS_STACKCOPIES_H
