//===- StoredAddresses.cpp - Pointers that nvcc sees through --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StoredAddresses.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace cmem::lanes {

/// From this architecture on, the optimiser trusts a `const` initialiser.
constexpr unsigned TrustsInitializers = 100;

static bool holdsTable(const Constant *Value) {
  if (const auto *Variable = dyn_cast<GlobalVariable>(Value))
    return Variable->hasAttribute(marks::Variable);
  return isa<ConstantExpr, ConstantAggregate>(Value) &&
         any_of(Value->operand_values(),
                [](auto *Part) { return holdsTable(cast<Constant>(Part)); });
}

static bool isConstHolder(const GlobalVariable &Variable) {
  return Variable.isConstant() && Variable.hasInitializer() &&
         !Variable.hasAttribute(marks::Automatic) &&
         holdsTable(Variable.getInitializer());
}

namespace {
/// The loads and stores of a variable at fixed offsets.
struct FixedAccesses {
  explicit FixedAccesses(GlobalVariable &Variable)
      : Layout(Variable.getDataLayout()) {
    add(Variable, 0);
  }
  void add(Value &Address, int64_t Offset);

  const DataLayout &Layout;
  SmallVector<std::pair<LoadInst *, int64_t>> Pointers;
  /// Null where the stores differ, or are not constant.
  DenseMap<int64_t, Constant *> Stored;
  bool HasOtherUses = false;
};
} // namespace

void FixedAccesses::add(Value &Address, int64_t Offset) {
  for (User *U : Address.users()) {
    APInt Step(Layout.getIndexTypeSizeInBits(Address.getType()), 0);
    auto *Load = dyn_cast<LoadInst>(U);
    auto *Store = dyn_cast<StoreInst>(U);
    if (isa<AddrSpaceCastOperator>(U) ||
        (isa<GEPOperator>(U) &&
         cast<GEPOperator>(U)->accumulateConstantOffset(Layout, Step))) {
      add(*U, Offset + Step.getSExtValue());
    } else if (Load && Load->isSimple()) {
      if (Load->getType()->isPointerTy())
        Pointers.emplace_back(Load, Offset);
    } else if (Store && Store->isSimple() && Store->getOperand(0) != &Address) {
      auto *Value = dyn_cast<Constant>(Store->getValueOperand());
      if (Constant *&Only = Stored.try_emplace(Offset, Value).first->second;
          Only != Value)
        Only = nullptr;
    } else {
      HasOtherUses |= !isa<IntrinsicInst>(U) ||
                      !cast<IntrinsicInst>(U)->isAssumeLikeIntrinsic();
    }
  }
}

static void replaceByTable(LoadInst *Load, Constant *Address) {
  if (!Address || Address->getType() != Load->getType() || !holdsTable(Address))
    return;
  Load->replaceAllUsesWith(Address);
  Load->eraseFromParent();
}

static void replaceByInitializer(GlobalVariable &Holder, LoadInst *Load,
                                 int64_t Offset) {
  replaceByTable(Load, ConstantFoldLoadFromConst(
                           Holder.getInitializer(), Load->getType(),
                           APInt(64, Offset, true), Holder.getDataLayout()));
}

/// Whether \p Load is the `list[1]` of `list[1][i]`.
static bool isInnerSubscript(const GlobalVariable &Holder, const LoadInst *Load,
                             int64_t Offset) {
  Type *Part = Holder.getValueType(), *Whole = Part;
  for (APInt Rest(64, Offset, true); Part->isAggregateType();) {
    Whole = Part;
    if (!Holder.getDataLayout().getGEPIndexForOffset(Part, Rest))
      break;
  }
  return Whole->isArrayTy() &&
         any_of(Load->users(), IsaPred<GetElementPtrInst>);
}

void foldConstantPointers(Module &M, const SliceOptions &Options) {
  if (!Options.NvccArch)
    return;
  for (GlobalVariable &Variable : M.globals()) {
    if (!isConstHolder(Variable))
      continue;
    Variable.setExternallyInitialized(true);
    for (auto [Load, Offset] : FixedAccesses(Variable).Pointers)
      if (!isInnerSubscript(Variable, Load, Offset))
        replaceByInitializer(Variable, Load, Offset);
  }
}

void forwardStoredPointers(Module &M, const SliceOptions &Options) {
  if (!Options.NvccArch)
    return;
  for (GlobalVariable &Variable : M.globals()) {
    if (isConstHolder(Variable)) {
      if (Options.NvccArch >= TrustsInitializers)
        for (auto [Load, Offset] : FixedAccesses(Variable).Pointers)
          replaceByInitializer(Variable, Load, Offset);
      // Nor must the interpreter see through the loads that are left.
      Variable.setConstant(false);
    }

    // Shared memory starts undefined, so it holds the one value that it gets.
    if (Variable.isDeclaration() ||
        Variable.getAddressSpace() != SharedAddressSpace ||
        (Options.Relocatable && Variable.hasExternalLinkage()))
      continue;
    if (FixedAccesses All(Variable); !All.HasOtherUses)
      for (auto [Load, Offset] : All.Pointers)
        replaceByTable(Load, All.Stored.lookup(Offset));
  }
}

} // namespace cmem::lanes
