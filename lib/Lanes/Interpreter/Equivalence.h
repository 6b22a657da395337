//===- Equivalence.h - Functions that give the same reads -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_INTERPRETER_EQUIVALENCE_H
#define CMEM_LIB_LANES_INTERPRETER_EQUIVALENCE_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Hashing.h"

namespace llvm {
class Function;
} // namespace llvm

namespace cmem::lanes {

/// Functions have one fingerprint if they, and all they call, have the same
/// instructions at the same places in the source.
class Fingerprints {
public:
  llvm::hash_code of(const llvm::Function &F);

private:
  llvm::DenseMap<const llvm::Function *, llvm::hash_code> Known;
};

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_INTERPRETER_EQUIVALENCE_H
