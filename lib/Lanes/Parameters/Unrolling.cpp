//===- Unrolling.cpp - Addresses that unrolling makes literal -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Unrolling.h"
#include "Lanes/Parameters/ObjectUses.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace cmem::lanes {

/// Copies of a body that nvcc makes by itself, and under `#pragma unroll`.
constexpr uint64_t MaxCopies = 256, MaxForcedCopies = 65536;

/// Of the innermost body, if \p L and all loops in it are unrolled.
uint64_t Unrolling::copiesOfBody(const Loop &L) {
  uint64_t Inner = 1;
  for (const Loop *Each : L.getSubLoops())
    Inner = std::max(Inner, copiesOfBody(*Each));
  // The count includes the last test.
  uint64_t Rounds = Evolution.getSmallConstantMaxTripCount(&L);
  return Rounds && Rounds <= MaxForcedCopies
             ? SaturatingMultiply(std::max<uint64_t>(Rounds - 1, 1), Inner)
             : Inner;
}

bool Unrolling::isUnrolled(const Loop &L) {
  TransformationMode Asked = hasUnrollTransformation(&L);
  if (Asked & TM_Disable)
    return false;
  uint64_t Rounds = Evolution.getSmallConstantMaxTripCount(&L);
  if (std::optional<int> Count =
          getOptionalIntLoopAttribute(&L, "llvm.loop.unroll.count");
      Count && Rounds > uint64_t(*Count) + 1)
    return false;
  // A count that SCEV cannot tell may still follow from literals.
  if (!Rounds || Rounds > MaxForcedCopies)
    return !isa<SCEVConstant>(Evolution.getBackedgeTakenCount(&L));
  return Asked & TM_Enable || copiesOfBody(L) <= MaxCopies;
}

/// Whether \p Load takes from a local what was copied there from a parameter.
static bool holdsParameter(const LoadInst &Load) {
  int64_t Offset = 0;
  Value *Local = GetPointerBaseWithConstantOffset(
      const_cast<Value *>(Load.getPointerOperand()), Offset,
      Load.getDataLayout());
  if (!isa<AllocaInst>(Local))
    return false;
  bool IsFilled = false;
  for (const ObjectAccess &Store : usesOf(*Local, Calls::Stop).Stores) {
    const Value *From = nullptr;
    if (const auto *Copy = dyn_cast<MemTransferInst>(Store.At))
      From = Store.Offset <= Offset ? Copy->getRawSource() : nullptr;
    else if (!isa<StoreInst>(Store.At) || Store.Offset != Offset)
      continue;
    else if (const auto *Part = dyn_cast<LoadInst>(Store.At->getOperand(0)))
      From = Part->getPointerOperand();
    if (!From || !isa<Argument>(getUnderlyingObject(From)))
      return false;
    IsFilled = true;
  }
  return IsFilled;
}

/// Whether \p I depends on run time, whatever its operands are.
static bool isSource(const Instruction &I) {
  if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    // A local or constant table may be a list of indices.
    const Value *Table = getUnderlyingObject(Load->getPointerOperand());
    const auto *Global = dyn_cast<GlobalVariable>(Table);
    return isa<AllocaInst>(Table) ? holdsParameter(*Load)
                                  : !(Global && Global->isConstant());
  }
  const auto *Call = dyn_cast<CallBase>(&I);
  return I.isAtomic() ||
         (Call && (!isa<IntrinsicInst>(Call) || Call->arg_empty()));
}

Unrolling::Unrolling(Function &F)
    : NoLibrary(F.getParent()->getTargetTriple()), Library(NoLibrary),
      Assumptions(F), Dominators(F), Loops(Dominators),
      Evolution(F, Library, Assumptions, Dominators, Loops) {
  SmallVector<const Value *> Pending;
  auto Add = [&](const Value &V) {
    if (Varying.insert(&V).second)
      Pending.push_back(&V);
  };
  for (const Argument &Arg : F.args())
    if (!Arg.getType()->isPointerTy())
      Add(Arg);
  for (const Instruction &I : instructions(F))
    if (isSource(I))
      Add(I);

  auto HasFixedExit = [&](const Loop &L) {
    SmallVector<BasicBlock *> Exiting;
    L.getExitingBlocks(Exiting);
    return any_of(Exiting, [&](const BasicBlock *Block) {
      return !Varying.contains(Block->getTerminator());
    });
  };
  SmallVector<Loop *, 4> Unrolled = Loops.getLoopsInPreorder();
  auto KeepRolled = [&](auto IsRolled) {
    erase_if(Unrolled, [&](const Loop *L) {
      if (!IsRolled(*L))
        return false;
      for (const PHINode &Counter : L->getHeader()->phis())
        Add(Counter);
      return true;
    });
  };
  KeepRolled([&](const Loop &L) { return !isUnrolled(L); });
  do {
    while (!Pending.empty())
      for (const Use &U : Pending.pop_back_val()->uses())
        if (!isa<SelectInst>(U.getUser()) || U.getOperandNo())
          Add(*U.getUser());
    KeepRolled([&](const Loop &L) { return !HasFixedExit(L); });
  } while (!Pending.empty());
}

bool Unrolling::isFixed(const Value *V) const { return !Varying.contains(V); }

bool Unrolling::reaches(const Instruction &From, const Instruction &To) const {
  return isPotentiallyReachable(&From, &To, nullptr, &Dominators, &Loops);
}

} // namespace cmem::lanes
