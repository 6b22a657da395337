//===- Values.cpp - What an estimate knows of a value ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Estimator.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "Lanes/Slicer/ReadMarks.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/CheckedArithmetic.h"
#include <cmath>

using namespace llvm;

namespace cmem::lanes {

constexpr unsigned MaxLookAhead = 6;

std::optional<Quantity> product(Quantity A, const Quantity &B, int Sign) {
  if ((B.Argument && (A.Argument || Sign < 0)) || (Sign < 0 && !B.Scale))
    return std::nullopt;
  A.Scale = Sign < 0 ? A.Scale / B.Scale : A.Scale * B.Scale;
  if (!A.Scale || !std::isfinite(A.Scale))
    return A.Scale ? std::nullopt : std::optional(Quantity{0});
  A.Argument = A.Argument ? A.Argument : B.Argument;
  A.BlockPower += Sign * B.BlockPower;
  A.GridPower += Sign * B.GridPower;
  return A;
}

static std::optional<Quantity> sizeOf(unsigned Opcode, const Quantity &A,
                                      const Quantity &B) {
  switch (Opcode) {
  case Instruction::Add:
  case Instruction::Sub: {
    double Sign = Opcode == Instruction::Add ? 1 : -1;
    if (A.isNumber() && B.isNumber())
      return Quantity{A.Scale + Sign * B.Scale};
    // Beside what the launch decides, a number is taken to be small.
    if (B.isNumber() || (A.isNumber() && Sign > 0))
      return B.isNumber() ? A : B;
    return std::nullopt;
  }
  case Instruction::Mul:
    return product(A, B);
  case Instruction::UDiv:
  case Instruction::SDiv:
    return product(A, B, -1);
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::AShr:
    return B.isNumber() ? product(A, {std::exp2(B.Scale)},
                                  Opcode == Instruction::Shl ? 1 : -1)
                        : std::nullopt;
  case Instruction::And:
  case Instruction::URem:
  case Instruction::SRem:
    return A.Scale ? std::nullopt : std::optional(A);
  default:
    return std::nullopt;
  }
}

static Trend ofConstant(Constant &C) {
  Trend Result;
  Result.Varies = false;
  Result.IsLiteral = Result.IsSetting = true;
  Result.Exact = isa<UndefValue>(C) ? nullptr : &C;
  if (auto *Number = dyn_cast<ConstantInt>(&C))
    Result.Size = {Number->getValue().signedRoundToDouble()};
  if (C.getType()->isPointerTy())
    if (auto *Variable = dyn_cast<GlobalVariable>(getUnderlyingObject(&C));
        Variable && Variable->hasAttribute(marks::Variable))
      Result.Table = Variable;
  return Result;
}

static Trend ofRegister(SpecialRegister Read) {
  Trend Result;
  Result.Varies = Read.differsByLane();
  Result.IsPosition = Read.What == SpecialRegister::BlockIdx;
  if (is_contained({SpecialRegister::ThreadIdx, SpecialRegister::BlockIdx,
                    SpecialRegister::LaneId},
                   Read.What))
    Result.Size = {0};
  else if (Read.What == SpecialRegister::WarpSize)
    Result.Size = {32};
  else if (Read.What == SpecialRegister::BlockDim && Read.Axis == 0)
    Result.Size = {1, std::nullopt, /*BlockPower=*/1};
  else if (Read.What == SpecialRegister::GridDim && Read.Axis == 0)
    Result.Size = {1, std::nullopt, 0, /*GridPower=*/1};
  return Result;
}

Trend either(const Trend &A, const Trend &B) {
  if (A.Exact && A.Exact == B.Exact)
    return A;
  Trend Result;
  Result.Table = A.Table == B.Table ? A.Table : nullptr;
  Result.Level = std::max(A.Level, B.Level);
  Result.Loops = A.Loops | B.Loops;
  Result.IsHashed = A.IsHashed || B.IsHashed;
  return Result;
}

Trend CallValues::of(Value *V, unsigned Depth) const {
  if (auto *C = dyn_cast<Constant>(V))
    return ofConstant(*C);
  Trend Result;
  Result.Level = Level;
  Result.Loops = loopsUpTo(Level);
  if (auto Found = Known.find(V); Found != Known.end())
    Result = Found->second;
  else if (auto *I = dyn_cast<Instruction>(V);
           I && !isa<PHINode>(I) && Depth < MaxLookAhead)
    Result = evaluate(*I, Depth + 1);
  Result.Level = std::min(Result.Level, Level);
  return Result;
}

/// Whether \p I does by hand what a texture unit would: it clamps on both
/// sides, or takes the whole part of a number whose fraction is used too.
static bool filters(const Instruction &I) {
  if (const auto *Outer = dyn_cast<MinMaxIntrinsic>(&I))
    return any_of(Outer->args(), [&](const Value *Operand) {
      const auto *Inner = dyn_cast<MinMaxIntrinsic>(Operand);
      return Inner && Inner->isMin() != Outer->isMin();
    });
  return isa<FPToSIInst, FPToUIInst>(I) &&
         any_of(I.users(), [](const User *Back) {
           return isa<SIToFPInst, UIToFPInst>(Back) &&
                  any_of(Back->users(), [](const User *Next) {
                    return cast<Instruction>(Next)->getOpcode() ==
                           Instruction::FSub;
                  });
         });
}

static void followPointer(const Instruction &I, ArrayRef<Trend> In,
                          Trend &Result) {
  Result.Table = In[0].Table;
  Result.Buffer = In[0].Buffer;
  if (!all_of(drop_begin(In), std::mem_fn(&Trend::IsLiteral)))
    return;
  Result.Base = In[0].Base;
  Result.Offset = In[0].Offset;
  const auto *Element = dyn_cast<GetElementPtrInst>(&I);
  if (!Element || !Result.Offset)
    return;
  APInt Step(I.getDataLayout().getIndexTypeSizeInBits(I.getType()), 0);
  Result.Offset = Element->accumulateConstantOffset(I.getDataLayout(), Step)
                      ? checkedAdd(*Result.Offset, Step.getSExtValue())
                      : std::nullopt;
}

Trend CallValues::evaluate(Instruction &I, unsigned Depth) const {
  if (std::optional<SpecialRegister> Read = specialRegisterOf(I))
    return ofRegister(*Read);
  auto *Call = dyn_cast<CallBase>(&I);
  SmallVector<Trend, 3> In;
  for (Value *Operand : Call ? Call->args() : I.operands())
    In.push_back(of(Operand, Depth));

  Trend Result;
  Result.Varies = any_of(In, std::mem_fn(&Trend::Varies));
  Result.IsSetting = all_of(In, std::mem_fn(&Trend::IsSetting));
  for (const Trend &Each : In) {
    Result.Level = std::max(Result.Level, Each.Level);
    Result.Loops |= Each.Loops;
  }
  if (isa<AllocaInst>(I)) {
    Result.Varies = true;
    Result.IsSetting = false;
    return Result;
  }
  // Only the bank is sure to hold the same in each round.
  if (I.hasMetadata(ReadMark) && isa<LoadInst>(I)) {
    Result.IsHashed = In[0].IsHashed;
    return Result;
  }
  if (I.mayReadOrWriteMemory() || I.isTerminator() ||
      (Call && behaviourOf(*Call) != Behaviour::Pure)) {
    Result.Level = Level;
    Result.Loops = loopsUpTo(Level);
    Result.Varies |= !isa<LoadInst>(I);
    Result.IsSetting &= isa<LoadInst>(I);
    Result.IsLoaded =
        isa<LoadInst>(I) && Result.Varies && !I.getType()->isPointerTy();
    Result.IsCategory = Result.IsLoaded && In[0].IsLoaded && !In[0].IsHashed &&
                        !isa<AllocaInst>(getUnderlyingObject(I.getOperand(0)));
    return Result;
  }

  if (isa<SelectInst>(I) && isa_and_nonnull<ConstantInt>(In[0].Exact))
    return In[In[0].Exact->isOneValue() ? 1 : 2];
  if (!Call && all_of(In, std::mem_fn(&Trend::Exact)))
    if (Constant *Folded = ConstantFoldInstOperands(
            &I, map_to_vector(In, std::mem_fn(&Trend::Exact)),
            I.getDataLayout()))
      return ofConstant(*Folded);

  Result.IsLiteral = all_of(In, std::mem_fn(&Trend::IsLiteral));
  bool HasData = any_of(In, [](const Trend &T) {
    return T.Varies && !T.Size && !T.IsPosition && !T.IsCounter;
  });
  Result.IsPosition = !HasData && any_of(In, std::mem_fn(&Trend::IsPosition));
  Result.IsCounter = !HasData && any_of(In, std::mem_fn(&Trend::IsCounter));
  Result.IsHashed =
      any_of(In, std::mem_fn(&Trend::IsHashed)) ||
      (I.getOpcode() == Instruction::Xor && HasData && !In[1].IsLiteral);
  auto Any = [&](bool Trend::*Member) {
    return any_of(In, std::mem_fn(Member));
  };
  // Whether each input that differs between lanes has it.
  auto Each = [&](bool Trend::*Member) {
    return Any(Member) &&
           all_of(In, [&](const Trend &T) { return !T.Varies || T.*Member; });
  };
  Result.IsLoaded = Any(&Trend::IsLoaded);
  Result.IsCategory = Each(&Trend::IsCategory);
  Result.IsClamped = isa<MinMaxIntrinsic>(I)
                         ? In[0].Varies != In[1].Varies && !HasData
                         : isa<CastInst, AddOperator, SubOperator>(I) &&
                               Each(&Trend::IsClamped);
  Result.DiffersAtBorder =
      Each(&Trend::DiffersAtBorder) ||
      (I.getOpcode() == Instruction::Sub && In[0].Varies && In[1].Varies &&
       !HasData && In[0].IsClamped != In[1].IsClamped);
  Result.IsFiltered =
      (isa<CastInst, GetElementPtrInst, AddOperator, MinMaxIntrinsic>(I) &&
       any_of(In, std::mem_fn(&Trend::IsFiltered))) ||
      filters(I);
  if (isa<CastInst, FreezeInst, GetElementPtrInst>(I))
    followPointer(I, In, Result);
  else if (isa<SelectInst>(I))
    Result.Table = either(In[1], In[2]).Table;
  if (isa<CastInst, FreezeInst>(I))
    Result.Size = In[0].Size;
  else if (isa<BinaryOperator>(I) && In[0].Size && In[1].Size)
    Result.Size = sizeOf(I.getOpcode(), *In[0].Size, *In[1].Size);
  return Result;
}

} // namespace cmem::lanes
