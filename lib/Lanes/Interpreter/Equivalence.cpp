//===- Equivalence.cpp - Kernels that need only one analysis --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Equivalence.h"
#include "Interpreter.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace cmem::lanes {
namespace {

/// A function as words. Each list gives its length, so that no two functions
/// spell the same.
struct Description {
  void add(uintptr_t Number) { Words.push_back(Number); }
  void addUnique(const void *Object) {
    add(reinterpret_cast<uintptr_t>(Object));
  }
  template <class Range> void addList(const Range &Numbers) {
    add(std::size(Numbers));
    append_range(Words, Numbers);
  }
  void addLocal(const Value *V) {
    add(Locals.try_emplace(V, Locals.size()).first->second);
  }
  /// All of \p I but its operands.
  void addOperation(const Instruction &I);

  std::vector<uintptr_t> Words;
  DenseMap<const Value *, unsigned> Locals;
};

} // namespace

void Description::addOperation(const Instruction &I) {
  add(I.getOpcode());
  addUnique(I.getType());
  add(I.getRawSubclassOptionalData());
  add(I.hasMetadata(ReadMark));
  add(I.hasMetadata(StagingMark));
  for (const DILocation *Where = I.getDebugLoc(); Where;
       Where = Where->getInlinedAt()) {
    add(true);
    addUnique(Where->getFile());
    add(Where->getLine());
    add(Where->getColumn());
  }
  add(false);
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    add(Compare->getPredicate());
  else if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
    addUnique(Address->getSourceElementType());
  else if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    addUnique(Slot->getAllocatedType());
  else if (const auto *Load = dyn_cast<LoadInst>(&I))
    add(Load->getAlign().value());
  else if (const auto *Atomic = dyn_cast<AtomicRMWInst>(&I))
    add(Atomic->getOperation());
  else if (const auto *Extract = dyn_cast<ExtractValueInst>(&I))
    addList(Extract->getIndices());
  else if (const auto *Insert = dyn_cast<InsertValueInst>(&I))
    addList(Insert->getIndices());
  else if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
    addList(Shuffle->getShuffleMask());
}

unsigned FunctionClasses::of(const Function &F) {
  // A function on a cycle, or without a body, is like itself alone.
  if (auto [Entry, IsNew] = Known.try_emplace(&F, Count++);
      !IsNew || F.isDeclaration())
    return Entry->second;

  Description Text;
  Text.add(F.getCallingConv());
  Text.add(launchBoundOf(F).value_or(0));
  Text.addUnique(F.getFunctionType());
  for (const Argument &Arg : F.args()) {
    Text.addLocal(&Arg);
    Text.addUnique(Arg.getParamByValType());
    Text.add(F.getAttributes().hasParamAttr(Arg.getArgNo(), ParameterMark));
    Text.addList(Arg.getName());
  }
  for (const Instruction &I : instructions(F)) {
    Text.addLocal(I.getParent());
    Text.addLocal(&I);
    Text.addOperation(I);
    Text.add(I.getNumOperands());
    const auto *Call = dyn_cast<CallBase>(&I);
    for (const Use &U : I.operands()) {
      bool IsCallee = Call && Call->isCallee(&U) && isa<Function>(U);
      bool IsLocal = isa<Instruction, Argument, BasicBlock>(U);
      Text.add(IsCallee ? 2 : IsLocal);
      if (IsCallee)
        Text.add(of(*cast<Function>(U)));
      else if (IsLocal)
        Text.addLocal(U);
      else
        Text.addUnique(U.get());
    }
    if (const auto *Phi = dyn_cast<PHINode>(&I))
      for (const BasicBlock *From : Phi->blocks())
        Text.addLocal(From);
  }
  return Known[&F] =
             Classes.try_emplace(std::move(Text.Words), Count++).first->second;
}

} // namespace cmem::lanes
