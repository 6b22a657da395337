//===- Simplify.cpp - IR into the form that is analysed -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Simplify.h"
#include "Lanes/Limits.h"
#include "Lanes/NVPTX/InlinePtx.h"
#include "llvm/ADT/SCCIterator.h"

#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/FixIrreducible.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/LowerSwitch.h"
#include "llvm/Transforms/Utils/UnifyFunctionExitNodes.h"

using namespace llvm;

namespace cmem::lanes {
namespace {

class PassRunner {
public:
  PassRunner() {
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerModuleAnalyses(Modules);
    Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  }

  template <class Pass> void run(Pass P, Function &F) {
    P.run(F, Functions);
    Functions.clear(F, F.getName());
  }

private:
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
};

} // namespace

static SmallVector<CallInst *> callsIn(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I))
      Calls.push_back(Call);
  return Calls;
}

/// A by-value argument is a copy, and making the copy is a read.
static void spellOutCopies(CallInst &Call) {
  BasicBlock &Entry = Call.getFunction()->getEntryBlock();
  for (unsigned Index = 0; Index < Call.arg_size(); ++Index) {
    if (!Call.isByValArgument(Index))
      continue;
    Type *T = Call.getParamByValType(Index);
    AllocaInst *Copy = IRBuilder<>(&Entry, Entry.begin()).CreateAlloca(T);
    if (const Function *Callee = Call.getCalledFunction();
        !Callee || Callee->isDeclaration() ||
        Callee->hasFnAttribute(Attribute::NoInline))
      Copy->setMetadata(ByValueMark, MDNode::get(Call.getContext(), {}));
    IRBuilder<>(&Call).CreateMemCpy(
        Copy, Copy->getAlign(), Call.getArgOperand(Index),
        Call.getParamAlign(Index), Call.getDataLayout().getTypeAllocSize(T));
    Call.setArgOperand(Index, Copy);
    Call.removeParamAttr(Index, Attribute::ByVal);
  }
}

static void translateCalls(Function &F) {
  for (CallInst *Call : callsIn(F)) {
    if (Call->isInlineAsm()) {
      translatePtx(*Call);
      continue;
    }
    spellOutCopies(*Call);
    translateLibdevice(*Call);
  }
}

static void tidyBlocks(Function &F) {
  removeUnreachableBlocks(F);
  for (BasicBlock &Block : make_early_inc_range(F))
    MergeBlockIntoPredecessor(&Block);
}

static void tidy(Function &F, PassRunner &Passes) {
  tidyBlocks(F);
  Passes.run(SROAPass(SROAOptions::PreserveCFG), F);
  // InstSimplify does not see into the nested parts of a returned class.
  for (Instruction &I : instructions(F))
    if (auto *Part = dyn_cast<ExtractValueInst>(&I);
        Part && !Part->getType()->isAggregateType())
      if (Value *Put = FindInsertedValue(Part->getAggregateOperand(),
                                         Part->getIndices()))
        Part->replaceAllUsesWith(Put);
  Passes.run(InstSimplifyPass(), F);
  tidyBlocks(F);
}

void tidy(Function &F) {
  PassRunner Passes;
  tidy(F, Passes);
}

/// Whether it matters to a pointer that nvcc does not inline \p F.
static bool keepsAddress(const Function &F) {
  return F.hasFnAttribute(Attribute::NoInline) &&
         any_of(F.args(),
                [](auto &Arg) { return Arg.getType()->isPointerTy(); });
}

void simplify(Module &M) {
  for (Function &F : M)
    translateCalls(F);
  for (Function &F : M)
    if (F.getCallingConv() != CallingConv::PTX_Kernel)
      for (Argument &Arg : F.args())
        Arg.removeAttr(Attribute::ByVal);

  // Callees come first, and a function on a cycle is never inlined.
  std::vector<std::pair<Function *, bool>> Order;
  CallGraph Graph(M);
  for (auto Cycle = scc_begin(&Graph); !Cycle.isAtEnd(); ++Cycle)
    for (CallGraphNode *Node : *Cycle)
      if (Function *F = Node->getFunction(); F && !F->isDeclaration())
        Order.emplace_back(F, Cycle.hasCycle());
  DenseSet<const Function *> Ordered(from_range, make_first_range(Order));
  for (Function &F : M)
    if (!F.isDeclaration() && !Ordered.contains(&F))
      Order.emplace_back(&F, true);

  PassRunner Passes;
  DenseMap<const Function *, unsigned> Inlinable;
  for (auto [F, IsRecursive] : Order) {
    unsigned Added = 0;
    for (CallInst *Call : callsIn(*F)) {
      unsigned Size = Inlinable.lookup(Call->getCalledFunction());
      // Accessors cost nothing, and are what stands in the way of SROA.
      constexpr unsigned Trivial = 8;
      if (!Size || (Size > Trivial && Added > MaxInliningCaller))
        continue;
      InlineFunctionInfo Info;
      if (InlineFunction(*Call, Info).isSuccess())
        Added += Size;
    }
    tidy(*F, Passes);
    if (unsigned Size = F->getInstructionCount();
        !IsRecursive && Size <= MaxInlinedCallee && !keepsAddress(*F))
      Inlinable[F] = Size;
  }
}

/// The read of threadIdx that \p V is, perhaps widened.
static const Instruction *threadIndexIn(const Value *V) {
  if (isa<CastInst>(V))
    V = cast<CastInst>(V)->getOperand(0);
  std::optional<SpecialRegister> Read = specialRegisterOf(*V);
  return Read && Read->What == SpecialRegister::ThreadIdx ? cast<Instruction>(V)
                                                          : nullptr;
}

/// Where all sides of a branch compute the same, it does not matter which ran.
static void mergeEqualSides(Function &F) {
  for (BasicBlock &Block : F) {
    for (PHINode &Phi : make_early_inc_range(Block.phis())) {
      auto *First = dyn_cast<BinaryOperator>(Phi.getIncomingValue(0));
      if (!First || !all_of(Phi.incoming_values(), [&](Value *V) {
            return isa<Instruction>(V) &&
                   First->isIdenticalTo(cast<Instruction>(V));
          }))
        continue;
      Instruction *Common = First->clone();
      Common->insertBefore(Block.getFirstInsertionPt());
      Phi.replaceAllUsesWith(Common);
      Phi.eraseFromParent();
    }
  }
}

void mergeEqualExpressions(Module &M) {
  PassRunner Passes;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    SmallVector<std::tuple<WeakVH, unsigned, DebugLoc>> Mentions;
    for (Instruction &I : instructions(F))
      for (const Use &U : I.operands())
        if (const Instruction *Index = threadIndexIn(U);
            Index && !isa<CmpInst, CastInst, PHINode>(I))
          Mentions.emplace_back(&I, U.getOperandNo(), Index->getDebugLoc());
    Passes.run(EarlyCSEPass(), F);
    mergeEqualSides(F);

    // A note must lead to the mention of threadIdx that was written. The
    // interpreter takes a freeze for that.
    for (auto &[Handle, Operand, Where] : Mentions) {
      auto *I = cast_or_null<Instruction>(Handle);
      const Instruction *Index =
          I ? threadIndexIn(I->getOperand(Operand)) : nullptr;
      if (!Index || Index->getDebugLoc() == Where)
        continue;
      auto *Mention =
          new FreezeInst(I->getOperand(Operand), "", I->getIterator());
      Mention->setDebugLoc(Where);
      I->setOperand(Operand, Mention);
    }
  }
}

/// LoopSimplify would turn a `continue` into an inner loop, which lanes then
/// seem to leave in different iterations.
static void giveLoopsOneLatch(DominatorTree &Dominators, LoopInfo &Loops) {
  for (Loop *L : Loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock *> Latches;
    L->getLoopLatches(Latches);
    sort(Latches,
         [](auto *A, auto *B) { return A->getNumber() < B->getNumber(); });
    Latches.erase(unique(Latches), Latches.end());
    if (Latches.size() > 1 || Loops.getLoopFor(Latches.front()) != L)
      SplitBlockPredecessors(L->getHeader(), Latches, ".latch", &Dominators,
                             &Loops);
    if (!L->getLoopPreheader())
      InsertPreheaderForLoop(L, &Dominators, &Loops, nullptr, false);
  }
}

void structure(Module &M) {
  PassRunner Passes;
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    tidyBlocks(F);
    Passes.run(LowerSwitchPass(), F);
    Passes.run(UnifyFunctionExitNodesPass(), F);
    Passes.run(FixIrreduciblePass(), F);
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    giveLoopsOneLatch(Dominators, Loops);
    // What is the same in each iteration is the same whenever a lane leaves.
    SmallVector<Loop *, 4> OuterFirst = Loops.getLoopsInPreorder();
    for (Loop *L : reverse(OuterFirst)) {
      bool Changed = false;
      for (Instruction *Result : findDefsUsedOutsideOfLoop(L))
        L->makeLoopInvariant(Result, Changed);
    }
    for (Loop *L : Loops)
      formLCSSARecursively(*L, Dominators, &Loops, nullptr);
  }
}

} // namespace cmem::lanes
