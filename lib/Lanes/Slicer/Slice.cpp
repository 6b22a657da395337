//===- Slice.cpp - The IR that feeds constant reads -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Lanes/Slice.h"
#include "Lanes/Limits.h"
#include "Lanes/Parameters/Parameters.h"
#include "Lanes/Workload/Estimator.h"
#include "ReadMarks.h"
#include "Simplify.h"
#include "Slicer.h"
#include "StoredAddresses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cmem {
using namespace lanes;

constexpr StringRef PinnedFunctions = "cmem.pinned";

/// Removes what no root leads to.
static void removeUnreached(Module &M) {
  SetVector<Constant *> Reached;
  for (Function &F : M)
    if (F.hasFnAttribute(marks::Root))
      Reached.insert(&F);
  if (GlobalVariable *Pinned = M.getNamedGlobal(PinnedFunctions))
    Reached.insert(Pinned);
  auto Visit = [&](User &U) {
    for (Value *Operand : U.operand_values())
      if (isa<Constant>(Operand) && !isa<ConstantData>(Operand))
        Reached.insert(cast<Constant>(Operand));
  };
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    if (auto *F = dyn_cast<Function>(Reached[Next]))
      for (Instruction &I : instructions(F))
        Visit(I);
    else
      Visit(*Reached[Next]);
  }
  SmallVector<GlobalValue *> Unreached;
  for (GlobalValue &Global : M.global_values())
    if (!Reached.contains(&Global))
      Unreached.push_back(&Global);
  for (GlobalValue *Global : Unreached) {
    Global->replaceAllUsesWith(PoisonValue::get(Global->getType()));
    Global->eraseFromParent();
  }
}

/// Keeps the initialisers that can bound an index or hold a pointer.
static void dropBulkyInitializers(Module &M) {
  for (GlobalVariable &Variable : M.globals()) {
    if (!Variable.hasInitializer() ||
        Variable.getInitializer()->needsRelocation())
      continue;
    Type *T = Variable.getValueType();
    if (Variable.isConstant() &&
        M.getDataLayout().getTypeAllocSize(T) <= MaxTableBytes)
      continue;
    Variable.setConstant(false);
    Variable.setInitializer(PoisonValue::get(T));
  }
}

/// One kernel may store a function's address and another call it. The slicer
/// removes the store, so this records that the address is taken.
static void pinAddressTaken(Module &M) {
  SmallVector<Constant *> Functions;
  for (Function &F : M)
    if (!F.isDeclaration() && F.hasAddressTaken())
      Functions.push_back(&F);
  if (Functions.empty())
    return;
  Constant *List = ConstantStruct::getAnon(Functions);
  M.insertGlobalVariable(new GlobalVariable(List->getType(), true,
                                            GlobalValue::InternalLinkage, List,
                                            PinnedFunctions));
}

SliceFacts sliceModule(Module &M, const SliceOptions &Options, Locator Locate) {
  // The host can replace a variable's value, so LLVM must not fold its loads.
  for (GlobalVariable &Variable : M.globals())
    if (Variable.hasAttribute(marks::Variable))
      Variable.setExternallyInitialized(true);
  foldConstantPointers(M, Options);
  simplify(M);
  forwardStoredPointers(M, Options);
  SliceFacts Facts;
  if (Options.Parameters)
    Facts.Parameters = examineParameters(M, Options, Locate);
  pinAddressTaken(M);
  removeUnreached(M);
  markReads(M, Options);
  mergeEqualExpressions(M);
  Facts.Workloads = estimateWorkloads(M, Options, Locate);
  keepOnlyReads(M, Options);
  structure(M);
  dropBulkyInitializers(M);
  removeUnreached(M);
  return Facts;
}

} // namespace cmem
