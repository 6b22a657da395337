//===- Unrolling.h - Addresses that unrolling makes literal -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a simplified function, and says which of its values nvcc will know
/// once it has unrolled the loops. In doubt, a loop is taken to be unrolled.
/// The answers hold only until the function changes.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_PARAMETERS_UNROLLING_H
#define CMEM_LIB_LANES_PARAMETERS_UNROLLING_H

#include "cmem/Support/LLVM.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

namespace cmem::lanes {

class Unrolling {
public:
  explicit Unrolling(llvm::Function &F);

  /// Whether each copy of \p V is a literal, or an object's address plus one,
  /// or a choice among such.
  bool isFixed(const llvm::Value *V) const;
  bool isInLoop(const llvm::Instruction &I) const {
    return Loops.getLoopFor(I.getParent());
  }
  bool reaches(const llvm::Instruction &From,
               const llvm::Instruction &To) const;

private:
  bool isUnrolled(const llvm::Loop &L);
  uint64_t copiesOfBody(const llvm::Loop &L);

  llvm::TargetLibraryInfoImpl NoLibrary;
  llvm::TargetLibraryInfo Library;
  llvm::AssumptionCache Assumptions;
  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
  llvm::ScalarEvolution Evolution;
  /// The values that depend on run time.
  llvm::DenseSet<const llvm::Value *> Varying;
};

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_PARAMETERS_UNROLLING_H
