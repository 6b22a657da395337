//===- Parameters.cpp - By-value parameters, as nvcc has them -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parameters.h"
#include "Lanes/Domain/Objects.h"
#include "Lanes/Limits.h"
#include "Lanes/Slicer/Simplify.h"
#include "ObjectUses.h"
#include "StackCopies.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace cmem::lanes {

using FunctionSet = DenseSet<const Function *>;

static FunctionSet findRecursive(Module &M) {
  FunctionSet Found;
  CallGraph Graph(M);
  for (auto Cycle = scc_begin(&Graph); !Cycle.isAtEnd(); ++Cycle)
    for (const CallGraphNode *Node : *Cycle)
      if (Cycle.hasCycle())
        Found.insert(Node->getFunction());
  return Found;
}

static AllocaInst *localAt(Value *Address) {
  return dyn_cast<AllocaInst>(getUnderlyingObject(Address, 0));
}

/// The calls that get a parameter, or a local with a copy or the address of
/// one.
static SmallSetVector<CallBase *, 8> findReceivers(Function &Kernel) {
  SmallSetVector<Value *, 8> Objects;
  SmallSetVector<CallBase *, 8> Receivers;
  for (Argument &Arg : Kernel.args())
    if (Arg.hasByValAttr())
      Objects.insert(&Arg);
  for (size_t Next = 0; Next < Objects.size(); ++Next) {
    ObjectUses Uses = usesOf(*Objects[Next], Calls::Stop);
    for (Use *Argument : Uses.Arguments)
      Receivers.insert(cast<CallBase>(Argument->getUser()));
    for (const ObjectAccess &Load : Uses.Loads)
      if (auto *Copy = dyn_cast<MemTransferInst>(Load.At))
        if (AllocaInst *Local = localAt(Copy->getRawDest()))
          Objects.insert(Local);
    for (Instruction *Escape : Uses.Escapes)
      if (auto *Store = dyn_cast<StoreInst>(Escape))
        if (AllocaInst *Local = localAt(Store->getPointerOperand()))
          Objects.insert(Local);
  }
  return Receivers;
}

/// Returns false if the kernel grew too large.
static bool inlineReceivers(Function &Kernel, const FunctionSet &Recursive) {
  for (unsigned Added = 0, Before = 1; std::exchange(Before, Added) != Added;) {
    for (CallBase *Call : findReceivers(Kernel)) {
      Function *Callee = Call->getCalledFunction();
      if (!Callee || Callee->isDeclaration() || Recursive.contains(Callee) ||
          Callee->hasFnAttribute(Attribute::NoInline))
        continue;
      if (Added > MaxInlinedForParameters)
        return false;
      InlineFunctionInfo Info;
      if (InlineFunction(*Call, Info).isSuccess())
        Added += Callee->getInstructionCount();
    }
    if (Added != Before)
      tidy(Kernel);
  }
  return true;
}

/// Reads \p Parameter in place of one local that is a plain copy of a part of
/// it, if there is one. Clang does so only for a local that is just copied on.
static bool forwardCopy(Argument &Parameter, Compiler Rules) {
  ObjectUses Own = usesOf(Parameter, Calls::Enter);
  for (const ObjectAccess &Load : Own.Loads) {
    auto *Copy = dyn_cast<MemTransferInst>(Load.At);
    auto *Local =
        Copy && Load.IsLiteral && Own.Stores.empty() &&
                Copy->getFunction() == Parameter.getParent()
            ? dyn_cast<AllocaInst>(Copy->getRawDest()->stripPointerCasts())
            : nullptr;
    if (!Local)
      continue;
    if (ObjectUses Uses = usesOf(*Local, Calls::Stop);
        Uses.Stores.size() != 1 || !Uses.staysHere() ||
        (Rules == Compiler::Clang &&
         any_of(Uses.Loads, [](auto &A) { return isa<LoadInst>(A.At); })))
      continue;
    Copy->eraseFromParent();
    for (User *U : make_early_inc_range(Local->users()))
      if (cast<Instruction>(U)->isLifetimeStartOrEnd())
        cast<Instruction>(U)->eraseFromParent();
    IRBuilder<> Builder(Local);
    Local->replaceAllUsesWith(Builder.CreateAddrSpaceCast(
        Builder.CreateInBoundsPtrAdd(&Parameter, Builder.getInt64(Load.Offset)),
        Local->getType()));
    Local->eraseFromParent();
    return true;
  }
  return false;
}

/// The innermost place of the user's.
static Location placeOf(const Instruction *I, Locator Locate) {
  for (const DILocation *At = I ? I->getDebugLoc().get() : nullptr; At;
       At = At->getInlinedAt())
    if (std::optional<Location> Where = Locate(*At))
      return *Where;
  return {};
}

static std::string calleeOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee)
    return "";
  return Callee->getSubprogram()
             ? Callee->getSubprogram()->getName().str()
             : StringRef(demangle(Callee->getName())).split('(').first.str();
}

/// nvcc reads through a copy of memory, but not through one that is made of
/// loads and stores.
static std::optional<CopyCause> findRebuiltCopy(const ObjectUses &Uses,
                                                uint64_t Bytes,
                                                const Unrolling &Loops) {
  MapVector<AllocaInst *, std::pair<uint64_t, Instruction *>> Stored;
  for (const ObjectAccess &Load : Uses.Loads)
    for (User *U : Load.At->users())
      if (auto *Store = dyn_cast<StoreInst>(U);
          Store && Load.IsLiteral && Store->getValueOperand() == Load.At)
        if (AllocaInst *Local = localAt(Store->getPointerOperand()))
          Stored.try_emplace(Local, 0, Store).first->second.first +=
              Store->getDataLayout().getTypeStoreSize(Load.At->getType());
  for (auto [Local, Fill] : Stored)
    // A local for a part is the cure, not the fault.
    if (4 * Fill.first >= 3 * Bytes)
      for (const ObjectAccess &Load : usesOf(*Local, Calls::Stop).Loads)
        if (!Loops.isFixed(Load.Address))
          return CopyCause{StackCopy::Returned, StackCopy::AllTargets,
                           Fill.second, Load.At};
  return std::nullopt;
}

static ParameterUse examine(Argument &Parameter, const Unrolling &Loops,
                            const SliceOptions &Options, Locator Locate) {
  Function &Kernel = *Parameter.getParent();
  ParameterUse Result;
  ObjectUses Uses = usesOf(Parameter, Calls::Enter);
  Result.IsWritten = !Uses.Stores.empty();
  std::optional<CopyCause> Cause;
  if (!Kernel.getAttributes().hasParamAttr(Parameter.getArgNo(),
                                           "nvvm.grid_constant"))
    Cause = findCopyCause(Parameter, nullptr, Loops, Options);
  if (!Result.IsWritten && !Cause)
    Parameter.addAttr(Attribute::get(Kernel.getContext(), ParameterMark));
  Result.IsCopiedItself = Cause.has_value();

  uint64_t Bytes =
      Kernel.getDataLayout().getTypeAllocSize(Parameter.getParamByValType());
  for (const ObjectAccess &Load : Uses.Loads) {
    if (!Load.IsLiteral)
      Result.Reads.emplace_back(placeOf(Load.At, Locate), Load.Offset);
    auto *Copy = dyn_cast<MemTransferInst>(Load.At);
    auto *Length = Copy ? dyn_cast<ConstantInt>(Copy->getLength()) : nullptr;
    AllocaInst *Local = Length ? localAt(Copy->getRawDest()) : nullptr;
    // A local for a part is the cure, not the fault.
    if (!Cause && Local && Local->getFunction() == &Kernel &&
        Length->equalsInt(Bytes))
      Cause = findCopyCause(*Local, Copy, Loops, Options);
  }
  if (!Cause)
    Cause = findRebuiltCopy(Uses, Bytes, Loops);
  if (Cause) {
    Result.Copy = {Cause->Why, Cause->On, placeOf(Cause->At, Locate),
                   placeOf(Cause->Indexed, Locate), calleeOf(*Cause->At)};
    Result.WrittenOffset = Result.IsCopiedItself ? Cause->Offset : -1;
  }
  return Result;
}

std::vector<ParameterUse>
examineParameters(Module &M, const SliceOptions &Options, Locator Locate) {
  std::vector<ParameterUse> All;
  FunctionSet Recursive = findRecursive(M);
  for (Function &F : M) {
    if (F.isDeclaration() || !F.hasFnAttribute(marks::Examined))
      continue;
    bool IsWhole = inlineReceivers(F, Recursive);
    auto Parameters = make_filter_range(
        F.args(), [](const Argument &Arg) { return Arg.hasByValAttr(); });
    for (Argument &Arg : Parameters)
      while (forwardCopy(Arg, Options.Rules))
        ;
    Unrolling Loops(F);
    for (Argument &Arg : Parameters) {
      ParameterUse &Own =
          All.emplace_back(examine(Arg, Loops, Options, Locate));
      Own.Kernel = F.getFnAttribute(marks::Examined).getValueAsString();
      Own.Index = Arg.getArgNo();
      Own.IsUndecided = !IsWhole;
    }
    F.removeFnAttr(marks::Examined);
  }
  return All;
}

} // namespace cmem::lanes
