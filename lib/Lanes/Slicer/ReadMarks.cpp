//===- ReadMarks.cpp - The accesses that may read the bank ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ReadMarks.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cmem::lanes {

Value *addressRead(Instruction &I) {
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    return Copy->getRawSource();
  return isa<LoadInst>(I) ? I.getOperand(0) : nullptr;
}

SmallVector<Value *, 2> addressesWritten(Instruction &I,
                                         const PointsTo &Pointers) {
  if (isa<StoreInst>(I))
    return {I.getOperand(1)};
  if (isa<MemIntrinsic, AtomicRMWInst, AtomicCmpXchgInst>(I))
    return {I.getOperand(0)};
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || !Pointers.calleesOf(*Call).empty() || Call->onlyReadsMemory() ||
      isPrintf(*Call))
    return {};
  SmallVector<Value *, 2> Addresses;
  copy_if(Call->args(), std::back_inserter(Addresses),
          PointsTo::canHoldPointer);
  return Addresses;
}

/// Whether \p Loaded goes to shared memory, at most rearranged, and nowhere
/// else.
static bool isOnlyStaged(Instruction &Loaded, PointsTo &Pointers) {
  auto IsShared = [&](Value *Address) {
    return Pointers.has(Address, PointsTo::Shared);
  };
  if (auto *Copy = dyn_cast<MemTransferInst>(&Loaded))
    return IsShared(Copy->getRawDest());
  constexpr size_t MaxDerived = 32;
  SmallSetVector<Value *, 8> Derived;
  Derived.insert(&Loaded);
  bool IsStored = false;
  for (size_t Next = 0; Next < Derived.size(); ++Next) {
    for (User *U : Derived[Next]->users()) {
      auto *I = cast<Instruction>(U);
      if (isa<StoreInst>(I) && IsShared(I->getOperand(1)) &&
          I->getOperand(0) == Derived[Next])
        IsStored = true;
      else if (I->mayReadOrWriteMemory() || I->isTerminator() ||
               Derived.size() > MaxDerived)
        return false;
      else
        Derived.insert(I);
    }
  }
  return IsStored && all_of(drop_begin(Derived), [&](Value *V) {
           return all_of(cast<User>(V)->operand_values(), [&](Value *In) {
             return isa<Constant>(In) || Derived.contains(In);
           });
         });
}

void markReads(Module &M, const SliceOptions &Options) {
  PointsTo Pointers(M, Options);
  MDNode *Mark = MDNode::get(M.getContext(), {});
  uint8_t Wanted =
      PointsTo::Constant | (Options.Parameters ? PointsTo::Parameter : 0);
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      Value *Address = addressRead(I);
      if (!Address || !Pointers.has(Address, Wanted))
        continue;
      I.setMetadata(ReadMark, Mark);
      if (isOnlyStaged(I, Pointers))
        I.setMetadata(StagingMark, Mark);
      if (auto *Load = dyn_cast<LoadInst>(&I))
        Load->setVolatile(true);
    }
  }
}

} // namespace cmem::lanes
