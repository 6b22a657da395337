//===- PointsTo.cpp - Which values may point to the same memory -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "PointsTo.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cmem::lanes {

bool PointsTo::canHoldPointer(const Value *V) {
  const Type *T = V->getType();
  return !isa<ConstantData>(V) &&
         (T->isPointerTy() || T->isAggregateType() || T->isVectorTy() ||
          (T->isIntegerTy() && T->getIntegerBitWidth() >= 64));
}

PointsTo::Region PointsTo::create() {
  Nodes.push_back({static_cast<Region>(Nodes.size()), std::nullopt});
  return Nodes.back().Parent;
}

PointsTo::Region PointsTo::find(Region R) {
  while (Nodes[R].Parent != R)
    R = Nodes[R].Parent = Nodes[Nodes[R].Parent].Parent;
  return R;
}

void PointsTo::unite(Region A, Region B) {
  for (A = find(A), B = find(B); A != B;) {
    Nodes[B].Parent = A;
    Nodes[A].Flags |= Nodes[B].Flags;
    std::optional<Region> Own = Nodes[A].Contents, Other = Nodes[B].Contents;
    if (!Own)
      Nodes[A].Contents = Other;
    if (!Own || !Other)
      return;
    A = find(*Own);
    B = find(*Other);
  }
}

PointsTo::Region PointsTo::contentsOf(Region R) {
  if (std::optional<Region> Known = Nodes[find(R)].Contents)
    return find(*Known);
  Region Fresh = create();
  Nodes[find(R)].Contents = Fresh;
  return Fresh;
}

PointsTo::Region PointsTo::regionOf(const Value *Pointer) {
  if (auto Found = Regions.find(Pointer); Found != Regions.end())
    return find(Found->second);
  Region Own = Regions[Pointer] = create();
  if (isa<ConstantExpr, ConstantAggregate>(Pointer))
    for (const Value *Part : cast<User>(Pointer)->operand_values())
      flow(Part, Pointer);
  return find(Own);
}

void PointsTo::flow(const Value *From, const Value *To) {
  if (canHoldPointer(From) && canHoldPointer(To)) {
    Region Source = regionOf(From);
    unite(Source, regionOf(To));
  }
}

SmallVector<Function *, 1> PointsTo::calleesOf(const CallBase &Call) const {
  if (Function *Direct = Call.getCalledFunction())
    return SmallVector<Function *, 1>(!Direct->isDeclaration(), Direct);
  return filter_to_vector<1>(AddressTaken, [&](const Function *F) {
    return !Call.isInlineAsm() &&
           F->getFunctionType() == Call.getFunctionType();
  });
}

void PointsTo::visit(const Instruction &I) {
  auto Hold = [&](const Value *Address, const Value *Held) {
    if (canHoldPointer(Held)) {
      Region Contents = contentsOf(regionOf(Address));
      unite(Contents, regionOf(Held));
    }
  };
  if (isa<AllocaInst>(I)) {
    Nodes[regionOf(&I)].Flags |= Local;
  } else if (isa<LoadInst>(I)) {
    Hold(I.getOperand(0), &I);
  } else if (isa<StoreInst>(I)) {
    Hold(I.getOperand(1), I.getOperand(0));
  } else if (isa<GetElementPtrInst>(I)) {
    flow(I.getOperand(0), &I);
  } else if (const auto *Copy = dyn_cast<MemTransferInst>(&I)) {
    Region From = contentsOf(regionOf(Copy->getRawSource()));
    unite(From, contentsOf(regionOf(Copy->getRawDest())));
  } else if (isa<ReturnInst>(I)) {
    if (I.getNumOperands() && canHoldPointer(I.getOperand(0)))
      unite(Results[I.getFunction()], regionOf(I.getOperand(0)));
  } else if (const auto *Call = dyn_cast<CallBase>(&I)) {
    SmallVector<Function *, 1> Callees = calleesOf(*Call);
    for (const Function *F : Callees) {
      for (auto [Actual, Formal] : zip(Call->args(), F->args()))
        flow(Actual, &Formal);
      if (canHoldPointer(Call))
        unite(Results[F], regionOf(Call));
    }
    if (Callees.empty())
      for (const Value *Actual : Call->args())
        flow(Actual, Call);
  } else {
    for (const Value *Operand : I.operand_values())
      flow(Operand, &I);
  }
}

PointsTo::PointsTo(Module &M, const SliceOptions &Options) {
  for (Function &F : M) {
    Results[&F] = create();
    if (!F.isDeclaration() && F.hasAddressTaken())
      AddressTaken.push_back(&F);
  }
  auto Mark = [&](Region R, uint8_t Flags) { Nodes[find(R)].Flags |= Flags; };
  for (const GlobalVariable &Variable : M.globals()) {
    Mark(regionOf(&Variable), Variable.hasAttribute(marks::Variable) ? Constant
                              : Variable.getAddressSpace() == SharedAddressSpace
                                  ? Shared
                                  : Foreign);
    if (Variable.hasInitializer() &&
        canHoldPointer(Variable.getInitializer())) {
      Region Contents = contentsOf(regionOf(&Variable));
      unite(Contents, regionOf(Variable.getInitializer()));
    }
  }
  // Another unit may pass, or return, a pointer to anything.
  constexpr uint8_t Anything = Constant | Local | Foreign;
  for (const Function &F : M) {
    bool IsKernel = F.getCallingConv() == CallingConv::PTX_Kernel;
    bool IsShared = Options.Relocatable && !IsKernel && !F.hasLocalLinkage() &&
                    F.hasFnAttribute(marks::Root);
    for (const Argument &Arg : F.args()) {
      if (IsKernel && canHoldPointer(&Arg))
        Mark(regionOf(&Arg), Arg.hasByValAttr() ? Parameter | Local : Foreign);
      if (IsShared && Arg.getType()->isPointerTy()) {
        Mark(regionOf(&Arg), Anything);
        Mark(contentsOf(regionOf(&Arg)), Anything);
      }
    }
    for (const Instruction &I : instructions(F)) {
      visit(I);
      const auto *Call = dyn_cast<CallBase>(&I);
      if (Options.Relocatable && Call && Call->getType()->isPointerTy() &&
          calleesOf(*Call).empty())
        Mark(regionOf(Call), Anything);
    }
  }
}

} // namespace cmem::lanes
