//===- Calls.cpp - Calls of functions that have a body --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A function is run anew for each call, so a helper can be uniform for one
/// caller and divergent for another. After MaxContexts runs, calls of one kind
/// share a run, which keeps a deep call graph linear.
///
//===----------------------------------------------------------------------===//

#include "Interpreter.h"
#include "Lanes/Limits.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace cmem::lanes {

std::optional<Interpreter::Arrival>
Interpreter::runFunction(const Function &F, const CallBase *Call,
                         const Arrival &Entry) {
  Frame Own{F, P.flowOf(F), Call, Top, Top ? Top->Depth + 1 : 0};
  Own.IsShared = Callees[&F].Runs > MaxContexts;
  Seen.HitCap |= Own.Depth > MaxCallDepth;
  if (Seen.HitCap)
    return std::nullopt;
  Seen.Invoked.insert(&F);
  for (auto [Arg, Value] : zip(F.args(), Entry.Carried))
    Own.Defined[&Arg] = Value;

  const BasicBlock *Resume = Current;
  Top = &Own;
  ++Callees[&F].Activations;
  runBlock(F.getEntryBlock(), Entry);
  runBlocks(Own.Flow.blocksOf(nullptr).drop_front(), nullptr);
  --Callees[&F].Activations;
  Top = Own.Caller;
  Current = Resume;

  if (Own.Returned)
    for (const Instruction &I : F.getEntryBlock())
      if (isa<AllocaInst>(I))
        Own.Returned->At.Memory.forget(Table.idOf(I));
  return std::move(Own.Returned);
}

/// The result is some function of the arguments, unless the recursion has a
/// source of divergence of its own. The body is run only to observe its reads.
Interpreter::Arrival Interpreter::invokeRecursive(const Function &F,
                                                  const CallBase &Call,
                                                  const Arrival &Entry) {
  Values Inputs = Entry.Carried;
  LaneValue Named(64);
  Named.Traits = FromRunTime | FromNegation;
  bool PerLane = false;
  for (const Function *Reached : P.reachableFrom(F)) {
    for (const Instruction &I : instructions(Reached)) {
      const auto *Inner = dyn_cast<CallBase>(&I);
      PerLane |= Inner ? isPerLane(*Inner) : I.isAtomic();
      for (const Value *Used : I.operand_values())
        if (isa<GlobalVariable, ConstantExpr>(Used))
          Named.inherit(*operand(Used));
    }
  }
  Inputs.push_back(finish(std::move(Named), {}));
  if (PerLane)
    Inputs.push_back(unseenValue(64, because(Cause::Unseen, Call)));
  Now = Entry.At;
  clobber(Entry.Carried, finish(functionOf(64, Inputs, Now.Lanes), Now.Lanes));
  State After = Now;
  Arrival Inner{{After.Lanes, After.Memory.reachableFrom(Entry.Carried, Table)},
                Entry.Carried};
  for (ObjectId Id : Inner.At.Memory.objects())
    Inputs.push_back(Inner.At.Memory.cells(Id).front().Value);

  std::optional<GeneralCall> &General = Callees[&F].Recursion;
  bool IsFirst = !General;
  if (IsFirst) {
    for (ValueRef &Argument : Inner.Carried)
      Argument = renew(Argument, FromRunTime);
    General = {Inner, std::nullopt, ++Searches};
  }
  if (IsFirst || widenArrival(General->Entry, Inner, General->Search)) {
    ++Recursions;
    runFunction(F, &Call, Arrival(General->Entry));
    --Recursions;
  }
  LaneValue Result = functionOf(widthOf(Call.getType()), Inputs, After.Lanes);
  if (Call.getType()->isIntegerTy() || Call.getType()->isFloatingPointTy())
    Result.Objects.clear();
  return {After, {finish(std::move(Result), After.Lanes)}};
}

std::optional<Interpreter::Arrival>
Interpreter::invokeGeneral(const Function &F, const CallBase &Call,
                           const Arrival &Entry) {
  // Calls are of one kind if their pointers agree, and which values are
  // uniform.
  Arrival Own{
      {Entry.At.Lanes, Entry.At.Memory.reachableFrom(Entry.Carried, Table)},
      {}};
  std::vector<unsigned> Kind;
  for (const ValueRef &Argument : Entry.Carried) {
    Own.Carried.push_back(renew(Argument));
    Kind.push_back(Argument ? Argument->ways(Entry.At.Lanes) : 0);
    if (Argument)
      append_range(Kind, Argument->Objects);
  }
  for (ObjectId Id : Own.At.Memory.objects()) {
    std::vector<Cell> Cells = Own.At.Memory.cells(Id);
    for (Cell &C : Cells)
      C.Value = renew(C.Value);
    Own.At.Memory.write(Id, {0, ~0ULL}, Cells);
  }

  auto [Found, IsNew] = Callees[&F].General.try_emplace(Kind);
  GeneralCall &General = Found->second;
  if (IsNew)
    General = {Own, std::nullopt, ++Searches};
  if (IsNew || widenArrival(General.Entry, Own, General.Search))
    General.Exit = runFunction(F, &Call, General.Entry);
  if (!General.Exit)
    return std::nullopt;

  const LocalMemory &Left = General.Exit->At.Memory;
  Arrival Result{Entry.At, {renew(General.Exit->Carried.front())}};
  for (ObjectId Id : Own.At.Memory.objects()) {
    if (Left.sharesObject(Id, General.Entry.At.Memory))
      continue;
    std::vector<Cell> Cells = Left.cells(Id);
    for (Cell &C : Cells)
      C.Value = renew(C.Value);
    Result.At.Memory.write(Id, {0, ~0ULL}, Cells);
  }
  return Result;
}

std::optional<Interpreter::Arrival> Interpreter::invoke(const Function &F,
                                                        const CallBase &Call,
                                                        const Arrival &Entry) {
  Callee &Known = Callees[&F];
  if (Known.Activations)
    return invokeRecursive(F, Call, Entry);
  if (++Known.Runs > MaxContexts)
    return invokeGeneral(F, Call, Entry);
  std::optional<Arrival> Exit = runFunction(F, &Call, Entry);
  // The lanes that come back are together again.
  if (Exit)
    Exit->At.Lanes.Limit = Entry.At.Lanes.Limit;
  return Exit;
}

ValueRef Interpreter::call(const CallBase &Call) {
  SmallVector<const Function *> Targets = P.possibleCallees(Call);
  Choice Pick;
  if (Call.isIndirectCall()) {
    ValueRef Pointer = operand(Call.getCalledOperand());
    Pick.dependOn(*Pointer, Now.Lanes,
                  because(Cause::Branch, Call, Pointer->Why));
    if (!Pointer->Objects.empty() &&
        !is_contained(Pointer->Objects, Objects::Elsewhere))
      erase_if(Targets, [&](const Function *F) {
        return !is_contained(Pointer->Objects, Table.idOf(*F));
      });
  }
  if (Targets.empty() || any_of(Targets, [&](const Function *F) {
        return F->isDeclaration() ||
               F->getFunctionType() != Call.getFunctionType();
      }))
    return callPrimitive(Call);

  Arrival Entry{Now, {}};
  for (const Value *Argument : Call.args())
    Entry.Carried.push_back(guardedValue(Argument, Now.Lanes));
  SmallVector<Arrival, 1> Exits;
  // Running one target changes the lanes, so all are asked first.
  SmallVector<std::pair<Arrival, bool>, 1> Entries;
  for (const Function *F : Targets) {
    Arrival &Own =
        Entries.emplace_back(Entry, hidesSpace(Call, *F, Call)).first;
    for (auto [Arg, Value] : zip(F->args(), Own.Carried))
      if (Arg.getType()->isPointerTy() && Value && !isGeneric(*Value) &&
          hidesSpace(Call, *F, Arg))
        Value = madeGeneric(Value);
  }
  for (auto [F, Own] : zip_equal(Targets, Entries)) {
    if (std::optional<Arrival> Exit = invoke(*F, Call, Own.first)) {
      if (Own.second)
        Exit->Carried.front() = madeGeneric(Exit->Carried.front());
      Exits.push_back(std::move(*Exit));
    }
  }
  if (Exits.empty()) {
    Now.Lanes.Mask = 0;
    return nullptr;
  }
  Arrival Exit = mergeArrivals(Exits, Pick);
  Now = std::move(Exit.At);
  return Exit.Carried.front();
}

} // namespace cmem::lanes
