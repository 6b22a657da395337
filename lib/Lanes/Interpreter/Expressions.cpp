//===- Expressions.cpp - Operands and pure instructions -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"
#include "Lanes/Domain/Arithmetic.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace llvm;

namespace cmem::lanes {

ValueRef Interpreter::definedValue(const Value *V) {
  const auto *C = dyn_cast<Constant>(V);
  if (!C)
    return Top->Defined.lookup(V);
  if (auto Found = Constants.find(C); Found != Constants.end())
    return Found->second;
  // The result is kept, so it must hold for all lanes.
  Active Running = std::exchange(Now.Lanes, Active());
  ValueRef Result = evaluateConstant(*C);
  Now.Lanes = Running;
  return Constants[C] = Result;
}

ValueRef Interpreter::guardedValue(const Value *V, Active Lanes,
                                   const BasicBlock *Next) {
  ValueRef Result = definedValue(V);
  if (!Result || isa<Constant>(V))
    return Result;
  SmallVector<const Guard *> Holding = Top->Flow.guardsOf(V, Current, Next);
  for (const Guard &G : make_pointee_range(Holding)) {
    if (!isScalar(G.Other->getType()))
      continue;
    ValueRef Other = definedValue(G.Other), Compared = definedValue(G.Compared);
    if (!Other || !Compared)
      continue;
    if (G.Predicate == CmpInst::ICMP_EQ && G.Compared == V &&
        Other->ways(Lanes) < Result->ways(Lanes)) {
      Result = renew(Other, FromRunTime);
      continue;
    }
    ConstantRange Allowed =
        ConstantRange::makeAllowedICmpRegion(G.Predicate, Other->Range);
    if (G.Compared != V)
      Allowed = Allowed.intersectWith(Compared->Range).truncate(Result->Width);
    Result = restrict(Result, Allowed, Lanes);
  }
  return Result;
}

ValueRef Interpreter::operand(const Value *V) {
  ValueRef Result = guardedValue(V, Now.Lanes);
  return Result ? Result : uniformValue(widthOf(V->getType()));
}

Interpreter::Values Interpreter::operands(User::const_op_range Uses) {
  Values Result;
  for (const Use &U : Uses)
    Result.push_back(operand(U));
  return Result;
}

ValueRef Interpreter::evaluateConstant(const Constant &C) {
  unsigned Width = widthOf(C.getType());
  if (isa<UndefValue>(C))
    return nullptr;
  if (C.isNullValue())
    return constantValue(Width, 0);
  if (isa<GlobalValue>(C))
    return Table.addressOf(C);
  if (const auto *Expression = dyn_cast<ConstantExpr>(&C))
    if (ValueRef Result = evaluateOperator(*cast<Operator>(Expression)))
      return Result;
  if (const auto *Integer = dyn_cast<ConstantInt>(&C);
      Integer && isScalar(C.getType()))
    return constantValue(Width, Integer->getZExtValue());
  if (const auto *Real = dyn_cast<ConstantFP>(&C);
      Real && isScalar(C.getType()))
    return constantValue(Width,
                         Real->getValueAPF().bitcastToAPInt().getZExtValue());
  return finish(functionOf(Width, operands(C.operands()), {}), {});
}

/// Whether \p Address is only used to reach the element that it points at, so
/// that it cannot be the end of its array.
static bool isDereferenced(const Value &Address, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 8;
  return Depth < MaxDepth &&
         all_of(
             Address.users(),
             [&](const User *U) {
               if (const auto *Inner = dyn_cast<GEPOperator>(U)) {
                 const auto *First =
                     dyn_cast<ConstantInt>(Inner->getOperand(1));
                 return First && !First->isNegative() &&
                        isDereferenced(*Inner, Depth + 1);
               }
               return getLoadStorePointerOperand(U) == &Address ||
                      isa<MemIntrinsic>(U);
             });
}

ValueRef Interpreter::evaluateAddress(const GEPOperator &Address) {
  Active Lanes = Now.Lanes;
  ValueRef Result = operand(Address.getPointerOperand());
  // An index stays within an object whose size is known, and within its array.
  uint64_t Room = 0;
  for (ObjectId Id : Result->Objects) {
    bool Bounded = Table[Id].Bytes && Table[Id].What != Object::Global;
    Room = Bounded ? Room + Table[Id].Bytes : 0;
    if (!Bounded)
      break;
  }
  uint64_t Fixed = 0, Length = 0;
  for (auto Step = gep_type_begin(Address); Step != gep_type_end(Address);
       ++Step) {
    const auto *Literal = dyn_cast<ConstantInt>(Step.getOperand());
    uint64_t Elements = Length;
    const auto *Inner = dyn_cast<ArrayType>(Step.getIndexedType());
    Length = Inner ? Inner->getNumElements() : 0;
    if (StructType *Record = Step.getStructTypeOrNull()) {
      Fixed += Layout.getStructLayout(Record)->getElementOffset(
          Literal->getZExtValue());
      continue;
    }
    uint64_t Stride = Step.getSequentialElementStride(Layout);
    if (Literal) {
      Fixed += Stride * Literal->getSExtValue();
      continue;
    }
    ValueRef Index = resize(operand(Step.getOperand()), 64, true, Lanes);
    if (Room && Stride) {
      unsigned End = !isDereferenced(Address);
      LaneValue Bounded = *Index;
      if (Elements)
        Bounded.Range = Bounded.Range.intersectWith(
            ConstantRange(APInt(64, 0), APInt(64, Elements + End)));
      // With the base the same in all lanes, so are the indices that fit.
      if (Elements || Result->ways(Lanes) == 1)
        Bounded.Count = std::clamp<uint64_t>(
            (Elements ? Elements : Room / Stride) + End, 1, Bounded.Count);
      Index = finish(std::move(Bounded), Lanes);
    }
    // An index that was computed from pointers leads into none of their
    // objects.
    if (!Index->Objects.empty() && !Result->Objects.empty()) {
      auto Plain = std::make_shared<LaneValue>(*Index);
      Plain->Objects.clear();
      Index = Plain;
    }
    Index = binary(Instruction::Mul, Index, constantValue(64, Stride), Lanes);
    Result = binary(Instruction::Add, Result, Index, Lanes);
  }
  if (Fixed)
    Result = binary(Instruction::Add, Result, constantValue(64, Fixed), Lanes);
  return Result;
}

/// What instructions and constant expressions have in common. Null if \p Op is
/// not of that kind.
ValueRef Interpreter::evaluateOperator(const Operator &Op) {
  Type *T = Op.getType();
  if (!isScalar(T) || !Op.getNumOperands() ||
      !isScalar(Op.getOperand(0)->getType()))
    return nullptr;
  unsigned Opcode = Op.getOpcode();
  switch (Opcode) {
  case Instruction::GetElementPtr:
    return evaluateAddress(cast<GEPOperator>(Op));
  case Instruction::AddrSpaceCast:
  case Instruction::BitCast:
  case Instruction::Freeze:
  case Instruction::PtrToInt:
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
    return resize(operand(Op.getOperand(0)), widthOf(T),
                  Opcode == Instruction::SExt, Now.Lanes);
  case Instruction::IntToPtr: {
    LaneValue Pointer =
        *resize(operand(Op.getOperand(0)), 64, false, Now.Lanes);
    if (Pointer.Objects.empty())
      Pointer.Objects = {Objects::Elsewhere};
    ValueRef Result = finish(std::move(Pointer), Now.Lanes);
    return isa<BinaryOperator>(Op.getOperand(0)) ? madeGeneric(Result) : Result;
  }
  default:
    break;
  }
  if (!Instruction::isBinaryOp(Opcode) || !T->isIntegerTy())
    return nullptr;
  const auto *Overflowing = dyn_cast<OverflowingBinaryOperator>(&Op);
  ValueRef Result =
      binary(static_cast<Instruction::BinaryOps>(Opcode),
             operand(Op.getOperand(0)), operand(Op.getOperand(1)), Now.Lanes,
             Overflowing ? Overflowing->getNoWrapKind() : 0);
  // A grid whose thread numbers overflow an int has worse problems.
  auto HasFactor = [&](SpecialRegister::Kind What) {
    return any_of(Op.operands(), [&](Value *V) {
      std::optional<SpecialRegister> Read = specialRegisterOf(*V);
      return Read && Read->What == What && Read->Axis == 0;
    });
  };
  if (Opcode == Instruction::Mul && HasFactor(SpecialRegister::BlockIdx) &&
      HasFactor(SpecialRegister::BlockDim))
    return restrict(Result,
                    {APInt(32, 0), APInt(32, (1U << 31) - MaxBlockThreads)},
                    Now.Lanes);
  return Result;
}

ValueRef Interpreter::evaluateSelect(const SelectInst &Select) {
  ValueRef Condition = operand(Select.getCondition());
  SmallVector<Alternative, 2> Sides;
  for (unsigned Side : {0, 1}) {
    Active Lanes = Now.Lanes;
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      if (Condition->isKnown(Lane) && Condition->Offset[Lane] == Side)
        Lanes.Mask &= ~(1U << Lane);
    if (Lanes.Mask)
      Sides.push_back(
          {guardedValue(Select.getOperand(1 + Side), Lanes), Lanes});
  }
  Choice Pick;
  Pick.dependOn(*Condition, Now.Lanes,
                because(Cause::Branch, Select, Condition->Why));
  Top->KnowsMoreThanCompiler |=
      Sides.size() < 2 && Condition->Traits & FromRunTime;
  return afterChoice(Select, merge(Sides, Pick));
}

static Constant *toConstant(Type *T, uint64_t Bits) {
  APInt Number(widthOf(T), Bits);
  if (T->isIntegerTy())
    return ConstantInt::get(T, Number);
  return ConstantFP::get(T, APFloat(T->getFltSemantics(), Number));
}

/// Computes \p I with LLVM's folder if each lane's inputs are known. If not,
/// lanes with equal inputs have equal results.
ValueRef Interpreter::foldOrGroup(const Instruction &I,
                                  ArrayRef<ValueRef> Inputs) {
  LaneValue Result = functionOf(widthOf(I.getType()), Inputs, Now.Lanes);
  if (I.isCommutative() && Inputs.size() == 2)
    applySymmetry(Result, Inputs[0], Inputs[1], Now.Lanes);
  auto IsNumber = [](const Type *T) {
    return isScalar(T) && !T->isPointerTy();
  };
  bool Foldable = IsNumber(I.getType()) && !Inputs.empty();
  for (auto [Input, Operand] : zip(Inputs, I.operands()))
    Foldable &=
        IsNumber(Operand->getType()) && Input->isKnownIn(Now.Lanes.Mask);
  for (unsigned Lane = 0; Foldable && Lane < WarpSize; ++Lane) {
    if (!hasLane(Now.Lanes.Mask, Lane))
      continue;
    SmallVector<Constant *, 4> Known;
    for (auto [Input, Operand] : zip(Inputs, I.operands()))
      Known.push_back(toConstant(Operand->getType(), Input->Offset[Lane]));
    if (const auto *Call = dyn_cast<CallBase>(&I))
      Known.push_back(Call->getCalledFunction());
    Constant *Folded =
        Known.back() ? ConstantFoldInstOperands(&I, Known, Layout) : nullptr;
    if (!isa_and_nonnull<ConstantInt, ConstantFP>(Folded))
      break;
    Result.Group[Lane] = 0;
    Result.Offset[Lane] = definedValue(Folded)->Offset[0];
  }
  return finish(std::move(Result), Now.Lanes);
}

ValueRef Interpreter::evaluate(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return call(*Call);
  if (isa<AllocaInst>(I))
    return Table.addressOf(I);
  if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    ValueRef Address = operand(Load->getPointerOperand());
    observeRead(I, Address, Layout.getTypeStoreSize(I.getType()));
    return afterLoad(loadAs(I, Address, I.getType()), *Address);
  }
  if (const auto *Store = dyn_cast<StoreInst>(&I)) {
    const Value *Stored = Store->getValueOperand();
    storeAs(I, operand(Store->getPointerOperand()), Stored->getType(),
            guardedValue(Stored, Now.Lanes));
    return nullptr;
  }
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, VAArgInst>(I))
    return varyingValue(widthOf(I.getType()), because(Cause::Atomic, I),
                        Now.Lanes);
  if (ValueRef Index = isa<FreezeInst>(I) ? operand(I.getOperand(0)) : nullptr;
      Index && Index->Why && Index->Why->What <= Cause::ThreadZ) {
    auto Mention = std::make_shared<LaneValue>(*Index);
    Mention->Why = because(Index->Why->What, I);
    Mention->Determinant = Index->Determinant ? Index->Determinant : Index;
    return Mention;
  }
  if (ValueRef Result = evaluateOperator(cast<Operator>(I)))
    return Result;
  if (const auto *Select = dyn_cast<SelectInst>(&I);
      Select && isScalar(Select->getCondition()->getType()))
    return evaluateSelect(*Select);

  Values Inputs = operands(I.operands());
  if (const auto *Compare = dyn_cast<ICmpInst>(&I);
      Compare && isScalar(I.getOperand(0)->getType()))
    return compare(Compare->getPredicate(), Inputs[0], Inputs[1], Now.Lanes);
  if (const auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    unsigned Index = Extract->getIndices().front();
    if (Index < Inputs[0]->Members.size() && Inputs[0]->Members[Index] &&
        Extract->getNumIndices() == 1)
      return Inputs[0]->Members[Index];
  }
  if (const auto *Insert = dyn_cast<InsertValueInst>(&I);
      Insert && Insert->getNumIndices() == 1) {
    LaneValue Whole = functionOf(64, Inputs, Now.Lanes);
    size_t Index = Insert->getIndices().front();
    Whole.Members = Inputs[0]->Members;
    Whole.Members.resize(std::max(Whole.Members.size(), Index + 1));
    Whole.Members[Index] = Inputs[1];
    return finish(std::move(Whole), Now.Lanes);
  }
  return foldOrGroup(I, Inputs);
}

} // namespace cmem::lanes
