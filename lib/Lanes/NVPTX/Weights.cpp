//===- Weights.cpp - What an instruction becomes on a GPU -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Weights.h"
#include "Intrinsics.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include <cmath>

using namespace llvm;

namespace cmem::lanes {

/// The GPU has no instruction for these, so each is a sequence.
constexpr double Division = 20, FloatDivision = 8, MathFunction = 20,
                 OtherCall = 20;

double bytesMoved(const Instruction &I) {
  if (const auto *Block = dyn_cast<MemIntrinsic>(&I)) {
    const auto *Length = dyn_cast<ConstantInt>(Block->getLength());
    return Length ? double(Length->getZExtValue()) : 64;
  }
  return I.getDataLayout().getTypeStoreSize(I.getType());
}

double constantLoadsOf(const Instruction &I) {
  return std::ceil(bytesMoved(I) / 8);
}

static double weightOfCall(const CallBase &Call, double Precision) {
  if (const auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand()))
    return std::max<size_t>(Assembly->getAsmString().count(';'), 1);
  if (isa<MemIntrinsic>(Call))
    return std::ceil(bytesMoved(Call) / 4);
  if (const auto *Known = dyn_cast<IntrinsicInst>(&Call))
    return Known->isAssumeLikeIntrinsic() ? 0
           : Known->getIntrinsicID() == Intrinsic::sqrt
               ? FloatDivision * Precision
               : 1;
  if (!isLibdevice(Call))
    return OtherCall;
  StringRef Name = Call.getCalledOperand()->getName();
  // Conversions, fast variants and those with a rounding mode are built in.
  bool IsSequence = Call.getType()->isFloatingPointTy() &&
                    Name.count('_') == 3 && !Name.contains("fma") &&
                    !Name.contains("copysign") && !Name.contains("saturate");
  // A power is a logarithm and an exponential, both at extended precision.
  return IsSequence ? MathFunction * Precision * (Name.contains("pow") ? 4 : 1)
                    : 2;
}

double weightOf(const Instruction &I) {
  double Precision = I.getType()->isDoubleTy() ? 2 : 1;
  switch (I.getOpcode()) {
  case Instruction::FMul: {
    // It is fused with the addition.
    const auto *Next = I.hasOneUse() ? cast<Instruction>(I.user_back()) : &I;
    return !is_contained({Instruction::FAdd, Instruction::FSub},
                         Next->getOpcode());
  }
  case Instruction::FDiv:
  case Instruction::FRem:
    return FloatDivision * Precision;
  case Instruction::UDiv:
  case Instruction::SDiv:
  case Instruction::URem:
  case Instruction::SRem:
    return isa<Constant>(I.getOperand(1)) ? 2 : Division;
  case Instruction::GetElementPtr:
    return !cast<GetElementPtrInst>(I).hasAllConstantIndices();
  case Instruction::Br:
    return cast<BranchInst>(I).isConditional();
  case Instruction::Call:
    return weightOfCall(cast<CallBase>(I), Precision);
  case Instruction::FPToSI:
  case Instruction::FPToUI:
  case Instruction::SIToFP:
  case Instruction::UIToFP:
    return 1;
  default:
    // These only name registers.
    return !isa<CastInst, PHINode, AllocaInst, FreezeInst, UnaryOperator,
                ExtractValueInst, InsertValueInst, ExtractElementInst,
                InsertElementInst, ReturnInst>(I);
  }
}

} // namespace cmem::lanes
