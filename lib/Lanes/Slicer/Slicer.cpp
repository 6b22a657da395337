//===- Slicer.cpp - Removes what no marked read depends on ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Mark and sweep, across functions. An instruction is *kept* if it must run,
/// and *needed* if its result matters too. A read of a table is kept; only its
/// address is needed, so the arithmetic on what it loads goes.
///
/// A read at a trivially uniform address is only *sketched*: the branches that
/// lead to it stay, but not what they test, unless that is trivially uniform
/// too.
///
//===----------------------------------------------------------------------===//

#include "Slicer.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "ReadMarks.h"
#include "TriviallyUniform.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace cmem::lanes {

namespace {

class Slicer {
public:
  Slicer(Module &M, const SliceOptions &Options);
  void sweep();

private:
  void index(Instruction &I);
  void seed(Instruction &I);
  void keep(Instruction *I);
  void need(Value *V);
  void needMemory(PointsTo::Region R);
  void sketch(Value *V);
  void propagateSketched(Value &V);
  bool stays(const Value *V) const {
    return Kept.contains(V) || Sketched.contains(V);
  }
  void propagateKept(Instruction &I);
  void propagateNeeded(Value &V);
  void findControllers(Function &F);
  void sweep(Function &F);

  Module &M;
  SliceOptions Options;
  PointsTo Pointers;
  TriviallyUniform Trivial;
  DenseMap<const Function *, SmallVector<CallBase *>> Callers;
  DenseMap<PointsTo::Region, SmallVector<Instruction *>> Writers;
  /// The blocks whose branches decide whether a block runs.
  DenseMap<const BasicBlock *, SmallVector<BasicBlock *, 2>> Controllers;
  DenseMap<const BasicBlock *, BasicBlock *> PostDominator;

  /// Instructions, blocks and functions.
  DenseSet<const Value *> Kept;
  DenseSet<const Value *> Needed, Sketched;
  DenseSet<PointsTo::Region> NeededMemory;
  SmallVector<Instruction *> NewlyKept;
  SmallVector<Value *> NewlyNeeded, NewlySketched;
};

} // namespace

void Slicer::findControllers(Function &F) {
  if (PostDominator.contains(&F.getEntryBlock()))
    return;
  PostDominatorTree Tree(F);
  for (BasicBlock &Block : F) {
    DomTreeNode *End = Tree.getNode(&Block)->getIDom();
    PostDominator[&Block] = End->getBlock();
    for (BasicBlock *Next : successors(&Block))
      for (DomTreeNode *N = Tree.getNode(Next); N && N != End; N = N->getIDom())
        Controllers[N->getBlock()].push_back(&Block);
  }
}

void Slicer::index(Instruction &I) {
  if (auto *Call = dyn_cast<CallBase>(&I))
    for (Function *F : Pointers.calleesOf(*Call))
      Callers[F].push_back(Call);
  for (Value *Address : addressesWritten(I, Pointers))
    Writers[Pointers.regionOf(Address)].push_back(&I);
}

void Slicer::seed(Instruction &I) {
  if (I.hasMetadata(ReadMark) && isa<LoadInst>(I) &&
      Trivial.contains(I.getOperandUse(0))) {
    sketch(&I);
  } else if (I.hasMetadata(ReadMark)) {
    keep(&I);
    need(addressRead(I));
  }
  auto IsConstantPointer = [&](Value *V) {
    return V->getType()->isPointerTy() && Pointers.has(V, PointsTo::Constant);
  };
  // Where a pointer to a constant leaves what can be followed, that is said.
  if (isa<StoreInst>(I) && IsConstantPointer(I.getOperand(0)) &&
      Pointers.has(I.getOperand(1), PointsTo::Foreign))
    need(&I);
  auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || Call->isInlineAsm() || isa<IntrinsicInst>(Call) ||
      !Pointers.calleesOf(*Call).empty())
    return;
  if (!isToolkitFunction(*Call) &&
      (Options.Relocatable || any_of(Call->args(), IsConstantPointer)))
    need(Call);
}

void Slicer::keep(Instruction *I) {
  if (Kept.insert(I).second)
    NewlyKept.push_back(I);
}

void Slicer::need(Value *V) {
  if (isa<Instruction, Argument>(V) && Needed.insert(V).second)
    NewlyNeeded.push_back(V);
}

void Slicer::sketch(Value *V) {
  if (isa<Instruction, Argument>(V) && Sketched.insert(V).second)
    NewlySketched.push_back(V);
}

void Slicer::propagateSketched(Value &V) {
  if (auto *Arg = dyn_cast<Argument>(&V)) {
    for (CallBase *Call : Callers.lookup(Arg->getParent()))
      sketch(Call->getArgOperand(Arg->getArgNo()));
    return;
  }
  auto &I = cast<Instruction>(V);
  Function *F = I.getFunction();
  if (Sketched.insert(F).second) {
    findControllers(*F);
    for (BasicBlock &Block : *F)
      if (succ_size(&Block) > 1 && !PostDominator[&Block])
        sketch(Block.getTerminator());
    for (CallBase *Call : Callers.lookup(F)) {
      sketch(Call);
      need(Call->getCalledOperand());
    }
  }
  if (Sketched.insert(I.getParent()).second)
    for (BasicBlock *Controller : Controllers.lookup(I.getParent()))
      sketch(Controller->getTerminator());
  if (auto *Phi = dyn_cast<PHINode>(&I))
    for (BasicBlock *From : Phi->blocks())
      sketch(From->getTerminator());
  if (!isa<CallBase>(I))
    for (const Use &U : I.operands())
      if (Trivial.contains(U))
        sketch(U.get());
}

void Slicer::needMemory(PointsTo::Region R) {
  if (!NeededMemory.insert(R).second)
    return;
  // Of other memory than a lane's own, only the pointers in it are followed.
  if (Pointers.has(R, PointsTo::Local) ||
      Pointers.has(Pointers.contentsOf(R), PointsTo::Constant))
    for (Instruction *Writer : Writers.lookup(R))
      need(Writer);
}

void Slicer::propagateKept(Instruction &I) {
  Function *F = I.getFunction();
  if (Kept.insert(F).second) {
    findControllers(*F);
    for (BasicBlock &Block : *F) {
      // A branch with no join cannot be replaced by a jump.
      if (succ_size(&Block) > 1 && !PostDominator[&Block])
        need(Block.getTerminator());
    }
    for (CallBase *Call : Callers.lookup(F)) {
      keep(Call);
      need(Call->getCalledOperand());
    }
  }
  if (Kept.insert(I.getParent()).second)
    for (BasicBlock *Controller : Controllers.lookup(I.getParent()))
      need(Controller->getTerminator());
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    need(Copy->getLength());
}

void Slicer::propagateNeeded(Value &V) {
  if (auto *Arg = dyn_cast<Argument>(&V)) {
    for (CallBase *Call : Callers.lookup(Arg->getParent()))
      if (Arg->getArgNo() < Call->arg_size())
        need(Call->getArgOperand(Arg->getArgNo()));
    return;
  }
  auto &I = cast<Instruction>(V);
  keep(&I);
  auto *Call = dyn_cast<CallBase>(&I);
  if (Call && !Pointers.calleesOf(*Call).empty()) {
    for (Function *F : Pointers.calleesOf(*Call))
      for (BasicBlock &Block : *F)
        if (isa<ReturnInst>(Block.getTerminator()))
          need(Block.getTerminator());
    return;
  }
  for (Value *Operand : I.operand_values())
    need(Operand);
  if (auto *Phi = dyn_cast<PHINode>(&I))
    for (BasicBlock *From : Phi->blocks())
      need(From->getTerminator());
  if (Value *Address = addressRead(I)) {
    needMemory(Pointers.regionOf(Address));
  } else if (Call && !isa<MemSetInst>(Call) && !Call->isLifetimeStartOrEnd()) {
    for (Value *Argument : Call->args()) {
      if (!PointsTo::canHoldPointer(Argument))
        continue;
      needMemory(Pointers.regionOf(Argument));
      needMemory(Pointers.contentsOf(Pointers.regionOf(Argument)));
    }
  }
}

Slicer::Slicer(Module &M, const SliceOptions &Options)
    : M(M), Options(Options), Pointers(M, Options), Trivial(M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      index(I);
  for (Function &F : M) {
    // Another unit may use the result of this function, or what it stores.
    bool IsShared = Options.Relocatable && F.hasFnAttribute(marks::Root) &&
                    F.getCallingConv() != CallingConv::PTX_Kernel;
    for (Argument &Arg : F.args())
      if (IsShared && Arg.getType()->isPointerTy())
        needMemory(Pointers.regionOf(&Arg));
    for (Instruction &I : instructions(F)) {
      seed(I);
      if (IsShared && isa<ReturnInst>(I))
        need(&I);
    }
  }
  // Sketching can need the pointer of an indirect call, but not the reverse.
  while (!NewlySketched.empty())
    propagateSketched(*NewlySketched.pop_back_val());
  while (!NewlyKept.empty() || !NewlyNeeded.empty()) {
    if (!NewlyKept.empty())
      propagateKept(*NewlyKept.pop_back_val());
    else
      propagateNeeded(*NewlyNeeded.pop_back_val());
  }
}

void Slicer::sweep(Function &F) {
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (stays(&I) || I.isTerminator())
      continue;
    I.replaceAllUsesWith(PoisonValue::get(I.getType()));
    I.eraseFromParent();
  }
  for (BasicBlock &Block : F) {
    Instruction *Branch = Block.getTerminator();
    if (succ_size(&Block) < 2 || Kept.contains(Branch))
      continue;
    if (Sketched.contains(Branch)) {
      // Either way may be taken, and LLVM must not choose one.
      if (Value *Test = Branch->getOperand(0);
          !isa<ConstantInt>(Test) && !Sketched.contains(Test))
        Branch->setOperand(0, new FreezeInst(PoisonValue::get(Test->getType()),
                                             "", Branch->getIterator()));
      continue;
    }
    // No phi that is left has this block, or one that it controls, as a source.
    ReplaceInstWithInst(Block.getTerminator(),
                        BranchInst::Create(PostDominator[&Block]));
  }
}

void Slicer::sweep() {
  for (Function &F : M) {
    if (stays(&F)) {
      sweep(F);
    } else if (!F.isDeclaration()) {
      // An empty body, not none: a call through a pointer may still reach it.
      F.dropAllReferences();
      F.removeFnAttr(marks::Root);
      LLVMContext &Context = F.getContext();
      Type *T = F.getReturnType();
      ReturnInst::Create(Context, T->isVoidTy() ? nullptr : PoisonValue::get(T),
                         BasicBlock::Create(Context, "", &F));
      F.setLinkage(GlobalValue::InternalLinkage);
    }
  }
}

void keepOnlyReads(Module &M, const SliceOptions &Options) {
  Slicer(M, Options).sweep();
}

} // namespace cmem::lanes
