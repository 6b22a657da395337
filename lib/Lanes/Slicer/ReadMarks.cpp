//===- ReadMarks.cpp - The accesses that may read the bank ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ReadMarks.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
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

/// The frame of \p Inner that is in the innermost call which holds \p Other
/// too. An accessor's subscript is so placed at the accessor's call.
static DILocation *sharedFrame(DILocation *Inner, const DILocation *Other) {
  for (; Inner; Inner = Inner->getInlinedAt())
    for (const DILocation *Each = Other; Each; Each = Each->getInlinedAt())
      if (Each->getInlinedAt() == Inner->getInlinedAt())
        return Inner;
  return nullptr;
}

static Metadata *asMetadata(LLVMContext &Context, unsigned Number) {
  return ConstantAsMetadata::get(
      ConstantInt::get(Type::getInt32Ty(Context), Number));
}

/// The verifier allows a DILocation in no metadata of ours, so this spells one
/// out: scope, line, column, and the call that it is inlined at.
static Metadata *spellOut(const DILocation *Where) {
  if (!Where)
    return nullptr;
  LLVMContext &Context = Where->getContext();
  return MDNode::get(Context,
                     {Where->getScope(), asMetadata(Context, Where->getLine()),
                      asMetadata(Context, Where->getColumn()),
                      spellOut(Where->getInlinedAt())});
}

static DILocation *locationIn(const Metadata *Spelled) {
  const auto *Parts = dyn_cast_or_null<MDTuple>(Spelled);
  if (!Parts)
    return nullptr;
  auto Number = [&](unsigned Index) {
    return mdconst::extract<ConstantInt>(Parts->getOperand(Index))
        ->getZExtValue();
  };
  return DILocation::get(Parts->getContext(), Number(1), Number(2),
                         Parts->getOperand(0).get(),
                         locationIn(Parts->getOperand(3)));
}

static Metadata *findSubscript(const Instruction &User, Value *Address) {
  APInt Offset(User.getDataLayout().getIndexTypeSizeInBits(Address->getType()),
               0);
  Address = Address->stripAndAccumulateConstantOffsets(
      User.getDataLayout(), Offset, /*AllowNonInbounds=*/true);
  if (const auto *Formal = dyn_cast<Argument>(Address))
    return asMetadata(User.getContext(), Formal->getArgNo());
  const auto *Element = dyn_cast<GetElementPtrInst>(Address);
  return Element ? sharedFrame(Element->getDebugLoc(), User.getDebugLoc())
                 : nullptr;
}

/// Comes before equal subscripts are merged, which leaves the first one's
/// place.
static void markSubscripts(Instruction &I, function_ref<bool(Value *)> IsRead) {
  SmallVector<Metadata *> Marks;
  const DILocation *Own = I.getDebugLoc();
  for (Value *Operand : I.operand_values()) {
    Metadata *Found = Operand->getType()->isPointerTy() &&
                              !isa<Constant>(Operand) && IsRead(Operand)
                          ? findSubscript(I, Operand)
                          : nullptr;
    const auto *Place = dyn_cast_or_null<DILocation>(Found);
    bool IsOwn = Place && addressRead(I) &&
                 Place->getLine() == Own->getLine() &&
                 Place->getInlinedAt() == Own->getInlinedAt();
    Marks.push_back(IsOwn ? nullptr : Place ? spellOut(Place) : Found);
  }
  if (any_of(Marks, [](const Metadata *Mark) { return Mark; }))
    I.setMetadata(SubscriptMark, MDNode::get(I.getContext(), Marks));
}

const DILocation *subscriptOf(const Instruction &Read,
                              ArrayRef<const CallBase *> Calls) {
  const Instruction *User = &Read;
  for (uint64_t Operand = isa<LoadInst>(Read) ? 0 : 1;;) {
    const MDNode *Marks = User->getMetadata(SubscriptMark);
    const Metadata *Mark = Marks && Operand < Marks->getNumOperands()
                               ? Marks->getOperand(Operand).get()
                               : nullptr;
    const auto *Number = mdconst::dyn_extract_or_null<ConstantInt>(Mark);
    if (!Number || Calls.empty())
      return locationIn(Mark);
    Operand = Number->getZExtValue();
    User = Calls.consume_front();
  }
}

void markReads(Module &M, const SliceOptions &Options) {
  PointsTo Pointers(M, Options);
  MDNode *Mark = MDNode::get(M.getContext(), {});
  uint8_t Wanted =
      PointsTo::Constant | (Options.Parameters ? PointsTo::Parameter : 0);
  for (Function &F : M) {
    for (Instruction &I : instructions(F)) {
      Value *Address = addressRead(I);
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && !Pointers.calleesOf(*Call).empty())
        markSubscripts(I, [&](Value *V) { return Pointers.has(V, Wanted); });
      if (!Address || !Pointers.has(Address, Wanted))
        continue;
      markSubscripts(I, [&](Value *V) { return V == Address; });
      I.setMetadata(ReadMark, Mark);
      if (isOnlyStaged(I, Pointers))
        I.setMetadata(StagingMark, Mark);
      if (auto *Load = dyn_cast<LoadInst>(&I))
        Load->setVolatile(true);
    }
  }
}

} // namespace cmem::lanes
