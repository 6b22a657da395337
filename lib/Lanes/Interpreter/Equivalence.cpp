//===- Equivalence.cpp - Functions that give the same reads ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Equivalence.h"
#include "Interpreter.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace cmem::lanes {

/// All of \p I but its operands.
static hash_code describe(const Instruction &I) {
  hash_code Hash =
      hash_combine(I.getOpcode(), I.getType(), I.getRawSubclassOptionalData(),
                   I.hasMetadata(StagingMark));
  for (const DILocation *Where = I.getDebugLoc(); Where;
       Where = Where->getInlinedAt())
    Hash = hash_combine(Hash, Where->getFile(), Where->getLine(),
                        Where->getColumn());
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    return hash_combine(Hash, Compare->getPredicate());
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
    return hash_combine(Hash, Address->getSourceElementType());
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    return hash_combine(Hash, Slot->getAllocatedType());
  if (const auto *Extract = dyn_cast<ExtractValueInst>(&I))
    return hash_combine(Hash, Extract->getIndices());
  if (const auto *Insert = dyn_cast<InsertValueInst>(&I))
    return hash_combine(Hash, Insert->getIndices());
  return Hash;
}

hash_code Fingerprints::of(const Function &F) {
  // A function on a cycle, or without a body, is like itself alone.
  if (auto [Entry, IsNew] = Known.try_emplace(&F, hash_value(&F));
      !IsNew || F.isDeclaration())
    return Entry->second;

  DenseMap<const Value *, unsigned> Numbers;
  auto NumberOf = [&](const Value *V) {
    return Numbers.try_emplace(V, Numbers.size()).first->second;
  };
  hash_code Hash = hash_combine(
      F.getCallingConv(), F.getFnAttribute("nvvm.maxntid").getValueAsString());
  for (const Argument &Arg : F.args())
    Hash = hash_combine(Hash, NumberOf(&Arg), Arg.getType(),
                        Arg.getParamByValType(), Arg.getName());
  for (const Instruction &I : instructions(F)) {
    Hash =
        hash_combine(Hash, NumberOf(I.getParent()), NumberOf(&I), describe(I));
    const auto *Call = dyn_cast<CallBase>(&I);
    for (const Use &U : I.operands()) {
      if (Call && Call->isCallee(&U) && isa<Function>(U))
        Hash = hash_combine(Hash, of(*cast<Function>(U)));
      else if (isa<Instruction, Argument, BasicBlock>(U))
        Hash = hash_combine(Hash, NumberOf(U));
      else
        Hash = hash_combine(Hash, U.get());
    }
    if (const auto *Phi = dyn_cast<PHINode>(&I))
      for (const BasicBlock *From : Phi->blocks())
        Hash = hash_combine(Hash, NumberOf(From));
  }
  return Known[&F] = Hash;
}

} // namespace cmem::lanes
