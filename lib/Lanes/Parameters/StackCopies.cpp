//===- StackCopies.cpp - Objects that nvcc keeps in memory ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StackCopies.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "Lanes/Slicer/Simplify.h"
#include "ObjectUses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include <set>

using namespace llvm;

namespace cmem::lanes {

/// The scalars that nvcc passes in place of a reference, and the run-time
/// indices outside loops that it can turn into selects.
constexpr size_t MaxPromoted = 3, MaxSelected = 2;

static std::optional<CopyCause> causeOfWrites(const ObjectUses &Uses,
                                              const Unrolling &Loops) {
  auto IsVariable = [&](const ObjectAccess &A) {
    return !Loops.isFixed(A.Address);
  };
  auto IsInLoop = [&](const ObjectAccess &A) { return Loops.isInLoop(*A.At); };
  auto Stores = filter_to_vector(Uses.Stores, IsVariable);
  auto Loads = filter_to_vector(Uses.Loads, IsVariable);
  bool HasManyStores = Stores.size() > 1 || any_of(Stores, IsInLoop);
  StackCopy::Extent On = Stores.size() + Loads.size() > MaxSelected ||
                                 any_of(Stores, IsInLoop) ||
                                 any_of(Loads, IsInLoop)
                             ? StackCopy::AllTargets
                             : StackCopy::AmpereToHopper;
  for (const ObjectAccess &Store :
       concat<const ObjectAccess>(Stores, Uses.Stores))
    for (const ObjectAccess &Load : Loads)
      if (Loops.reaches(*Store.At, *Load.At))
        return CopyCause{StackCopy::Written, On, Store.At, Load.At,
                         Store.Offset};
  for (const ObjectAccess &Store : Stores)
    for (const ObjectAccess &Load : Uses.Loads)
      if (HasManyStores && Loops.reaches(*Store.At, *Load.At))
        return CopyCause{StackCopy::Written, On, Store.At, Store.At,
                         Store.Offset};
  return std::nullopt;
}

/// Whether nvcc can load the few scalars that a callee reads before the call.
static bool isPromoted(Function &Callee, const ObjectUses &Inside) {
  std::set<int64_t> Offsets;
  for (const ObjectAccess &Load : Inside.Loads) {
    if (!Load.IsLiteral || !isa<LoadInst>(Load.At))
      return false;
    Offsets.insert(Load.Offset);
  }
  if (Offsets.size() > MaxPromoted)
    return false;
  Unrolling Flow(Callee);
  return none_of(instructions(Callee), [&](const Instruction &I) {
    return isa<StoreInst>(I) &&
           !isa<AllocaInst>(getUnderlyingObject(I.getOperand(1))) &&
           any_of(Inside.Loads, [&](const ObjectAccess &Load) {
             return Load.At->getFunction() == &Callee &&
                    Flow.reaches(I, *Load.At);
           });
  });
}

static std::optional<CopyCause> causeOfCall(const Use &Argument, bool IsByValue,
                                            const SliceOptions &Options) {
  auto &Call = cast<CallBase>(*Argument.getUser());
  Function *Callee = Call.getCalledFunction();
  CopyCause Cause{IsByValue ? StackCopy::CallByValue : StackCopy::Call,
                  StackCopy::AllTargets, &Call};
  if (!Callee || Callee->isDeclaration() ||
      Argument.getOperandNo() >= Callee->arg_size()) {
    // Without -rdc, a callee lacks a body only after an error, which is a gap.
    if (IsByValue ||
        (Callee && (!Options.Relocatable || isToolkitFunction(Call))))
      return std::nullopt;
    return Cause;
  }

  ObjectUses Inside =
      usesOf(*Callee->getArg(Argument.getOperandNo()), Calls::Enter);
  if (IsByValue) {
    Unrolling Loops(*Callee);
    for (const ObjectAccess &Load : Inside.Loads)
      if (Load.At->getFunction() == Callee && !Loops.isFixed(Load.Address)) {
        Cause.Indexed = Load.At;
        Cause.On = StackCopy::UpToHopper;
        return Cause;
      }
    return std::nullopt;
  }
  if (!Inside.Stores.empty() || !Inside.staysHere())
    return Cause;
  if ((!Options.Relocatable || Callee->hasLocalLinkage()) &&
      isPromoted(*Callee, Inside))
    return std::nullopt;
  if (Inside.Loads.empty() || Options.Rules == Compiler::Clang)
    return std::nullopt;
  Cause.On = StackCopy::UpToHopper;
  return Cause;
}

/// Whether \p Escape only puts the address in a local that will be registers.
static bool isHeldInRegister(Instruction &Escape, const Unrolling &Loops) {
  auto *Store = dyn_cast<StoreInst>(&Escape);
  Value *Holder =
      Store ? getUnderlyingObject(Store->getPointerOperand(), 0) : nullptr;
  if (!isa_and_nonnull<AllocaInst>(Holder))
    return isa<InsertValueInst>(Escape);
  ObjectUses Uses = usesOf(*Holder, Calls::Stop);
  return Uses.staysHere() &&
         all_of(concat<ObjectAccess>(Uses.Loads, Uses.Stores),
                [&](const auto &A) { return Loops.isFixed(A.Address); });
}

/// Whether \p Offset lies in the array that \p Load indexes.
static bool mayRead(const ObjectAccess &Load, int64_t Offset) {
  const auto *Step = dyn_cast<GetElementPtrInst>(Load.Address);
  return !Step || !Step->getSourceElementType()->isArrayTy() ||
         uint64_t(Offset - Load.Offset) <
             Step->getDataLayout().getTypeAllocSize(
                 Step->getSourceElementType());
}

std::optional<CopyCause> findCopyCause(Value &Object, const Instruction *Fill,
                                       const Unrolling &Loops,
                                       const SliceOptions &Options) {
  ObjectUses Uses = usesOf(Object, Calls::Stop);
  erase_if(Uses.Stores, [&](const ObjectAccess &A) { return A.At == Fill; });
  if (Options.Rules == Compiler::Clang) {
    for (const ObjectAccess &Load : Uses.Loads)
      if (Fill && !Loops.isFixed(Load.Address))
        return CopyCause{StackCopy::Copied, StackCopy::AllTargets, Fill,
                         Load.At};
    erase_if(Uses.Stores, [&](const ObjectAccess &Store) {
      return Store.IsLiteral && none_of(Uses.Loads, [&](const auto &Load) {
               return !Load.IsLiteral && mayRead(Load, Store.Offset);
             });
    });
  }
  std::optional<CopyCause> Widest = causeOfWrites(Uses, Loops);
  if (Widest && Fill)
    Widest->Why = StackCopy::CopyWritten;
  auto Consider = [&](std::optional<CopyCause> Other) {
    if (Other && (!Widest || Other->On > Widest->On))
      Widest = Other;
  };
  bool IsByValue = Fill && cast<Instruction>(Object).hasMetadata(ByValueMark);
  for (const Use *Argument : Uses.Arguments)
    Consider(causeOfCall(*Argument, IsByValue, Options));
  for (Instruction *Escape : Uses.Escapes)
    if (!isHeldInRegister(*Escape, Loops))
      Consider(CopyCause{StackCopy::Address, StackCopy::AllTargets, Escape});
  return Widest;
}

} // namespace cmem::lanes
