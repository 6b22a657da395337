//===- TriviallyUniform.cpp - Values that no branch can divide ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TriviallyUniform.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "PointsTo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cmem::lanes {

/// Whether \p I is trivially uniform if its operands are.
static bool keepsUniform(Instruction &I, const LoopInfo &Loops) {
  if (const auto *Phi = dyn_cast<PHINode>(&I))
    return Loops.isLoopHeader(Phi->getParent()) &&
           Phi->getNumIncomingValues() == 2;
  if (std::optional<SpecialRegister> Read = specialRegisterOf(I))
    return is_contained({SpecialRegister::BlockIdx, SpecialRegister::GridDim,
                         SpecialRegister::BlockDim},
                        Read->What);
  // A trivially uniform address is never that of a lane's own memory.
  if (isa<LoadInst>(I))
    return !PointsTo::canHoldPointer(&I);
  return isa<BinaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst>(
      I);
}

TriviallyUniform::TriviallyUniform(Module &M) {
  SmallVector<Value *> Pending;
  auto Add = [&](Value *V) {
    if (Others.insert(V).second)
      Pending.push_back(V);
  };
  auto Spread = [&](const Use &U) {
    Add(U.getUser());
    if (auto *Call = dyn_cast<CallBase>(U.getUser()))
      if (Function *F = Call->getCalledFunction();
          F && U.getOperandNo() < F->arg_size())
        Add(F->getArg(U.getOperandNo()));
  };

  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    bool IsKernel = F.getCallingConv() == CallingConv::PTX_Kernel;
    bool HasUnknownCallers =
        !IsKernel && (F.hasAddressTaken() || F.hasFnAttribute(marks::Root));
    for (Argument &Arg : F.args())
      if (HasUnknownCallers || Arg.hasByValAttr())
        Add(&Arg);
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    for (Instruction &I : instructions(F)) {
      if (!keepsUniform(I, Loops))
        Add(&I);
      const Loop *Around = Loops.getLoopFor(I.getParent());
      for (const Use &U : I.uses()) {
        if (Around && !Around->contains(cast<Instruction>(U.getUser()))) {
          AfterLoop.insert(&U);
          Spread(U);
        }
      }
    }
  }
  while (!Pending.empty())
    for (const Use &U : Pending.pop_back_val()->uses())
      Spread(U);
}

bool TriviallyUniform::contains(const Use &U) const {
  return !Others.contains(U.get()) && !AfterLoop.contains(&U);
}

} // namespace cmem::lanes
