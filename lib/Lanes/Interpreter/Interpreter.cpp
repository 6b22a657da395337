//===- Interpreter.cpp - Blocks, branches and loops -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"
#include "Lanes/Domain/Arithmetic.h"
#include "Lanes/Limits.h"

using namespace llvm;

namespace cmem::lanes {

void Interpreter::run(const Function &Root,
                      ArrayRef<std::optional<int64_t>> KnownArguments) {
  Now.Lanes = {W.Lanes};
  Arrival Entry{Now, {}};
  bool IsKernel = Root.getCallingConv() == CallingConv::PTX_Kernel;
  if (KnownArguments.size() != Root.arg_size())
    KnownArguments = {};
  for (const Argument &Arg : Root.args()) {
    unsigned Width = widthOf(Arg.getType());
    std::optional<int64_t> Known;
    if (!KnownArguments.empty() && Arg.getType()->isIntegerTy(Width))
      Known = KnownArguments[Arg.getArgNo()];
    LaneValue Value = !IsKernel ? *unseenValue(Width, nullptr)
                      : Known   ? *constantValue(Width, *Known)
                                : *uniformValue(Width);
    Value.Traits |= FromRunTime | (Known < 0 && Known ? FromNegation : 0);
    if (!Arg.getType()->isIntegerTy())
      Value.Objects = {Objects::Elsewhere};
    ValueRef Passed = finish(std::move(Value), Now.Lanes);
    if (IsKernel && Arg.hasByValAttr()) {
      Extent Whole{0, Table[Table.idOf(Arg)].Bytes};
      Entry.At.Memory.write(Table.idOf(Arg), Whole,
                            Cell{Whole, 1, reinterpret(Passed, 8, false)});
      Passed = Table.addressOf(Arg);
    }
    Entry.Carried.push_back(Passed);
  }
  runFunction(Root, nullptr, Entry);
  Seen.Steps += Steps;
}

const DILocation *Interpreter::here(const Instruction &I) {
  const DILocation *Where = P.userFrame(I.getDebugLoc());
  for (Frame *F = Top; !Where && F && F->Site; F = F->Caller)
    Where = P.userFrame(F->Site->getDebugLoc());
  return Where;
}

const Cause *Interpreter::because(Cause::Kind What, const Instruction &I,
                                  const Cause *Earlier) {
  return &Causes.emplace_back(Cause{What, here(I), Earlier});
}

void Interpreter::runBlocks(ArrayRef<const BasicBlock *> Blocks,
                            const Loop *L) {
  for (const BasicBlock *Block : Blocks) {
    if (const Loop *Inner = Top->Flow.loopOf(Block); Inner != L)
      runLoop(*Inner);
    else if (std::optional<Arrival> Entry = gather(Block))
      runBlock(*Block, *Entry);
  }
}

void Interpreter::define(const Instruction &I, ValueRef Value) {
  if (Options.Trace)
    Options.Trace(I, Value, Now.Lanes);
  Top->Defined[&I] = std::move(Value);
}

void Interpreter::runBlock(const BasicBlock &Block, const Arrival &Entry) {
  assert(Entry.At.Lanes.Mask && "a block runs only if a lane arrives");
  Steps += Block.size();
  Seen.HitCap |= Steps > MaxStepsPerWarp;
  Current = &Block;
  Now = Entry.At;
  for (auto [Phi, Value] : zip(Block.phis(), Entry.Carried))
    define(Phi, afterChoice(Phi, Value));
  for (const Instruction &I :
       make_range(Block.getFirstNonPHIIt(), Block.end())) {
    // A call may never return.
    if (Seen.HitCap || !Now.Lanes.Mask)
      return;
    if (const auto *Branch = dyn_cast<BranchInst>(&I)) {
      branch(*Branch);
    } else if (const auto *Return = dyn_cast<ReturnInst>(&I)) {
      const Value *Result = Return->getReturnValue();
      Top->Returned = {Now,
                       {Result ? guardedValue(Result, Now.Lanes) : nullptr}};
    } else if (!I.isTerminator()) {
      define(I, evaluate(I));
    }
  }
}

void Interpreter::follow(const BasicBlock *To, Active Lanes) {
  Arrival Edge{{Lanes, Now.Memory}, {}, Current};
  for (const PHINode &Phi : To->phis())
    Edge.Carried.push_back(
        guardedValue(Phi.getIncomingValueForBlock(Current), Lanes, To));
  Top->Junctions[To].Arrivals.push_back(std::move(Edge));
}

void Interpreter::branch(const BranchInst &Branch) {
  if (Branch.isUnconditional() ||
      Branch.getSuccessor(0) == Branch.getSuccessor(1))
    return follow(Branch.getSuccessor(0), Now.Lanes);

  ValueRef Condition = operand(Branch.getCondition());
  const auto *Compare = dyn_cast<ICmpInst>(Branch.getCondition());
  Values Compared = Compare ? operands(Compare->operands()) : Values();
  unsigned Taken = 0;
  for (unsigned Side : {0, 1}) {
    Active Lanes = Now.Lanes;
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      if (Condition->isKnown(Lane) && Condition->Offset[Lane] == Side)
        Lanes.Mask &= ~(1U << Lane);
    if (!Lanes.Mask)
      continue;
    if (Compare && isScalar(Compare->getOperand(0)->getType())) {
      CmpInst::Predicate Holds =
          Side ? Compare->getInversePredicate() : Compare->getPredicate();
      Lanes.Limit = lanesThatSatisfy(Holds, *Compared[0], *Compared[1], Lanes);
      Lanes.Limit = lanesThatSatisfy(CmpInst::getSwappedPredicate(Holds),
                                     *Compared[1], *Compared[0], Lanes);
    }
    follow(Branch.getSuccessor(Side), Lanes);
    ++Taken;
  }

  const Loop *L = Top->Flow.loopOf(Current);
  if (L && L->isLoopExiting(Current)) {
    LoopState &Known = Top->Loops[L];
    Known.Traits |= Condition->Traits & FromRunTime;
    Known.IsBounded |= Compare && !L->isLoopInvariant(Compare) &&
                       all_of(Compared, [&](const ValueRef &V) {
                         return V->isKnownIn(Now.Lanes.Mask) ||
                                !V->Range.isSizeLargerThan(WarpSize);
                       });
  }
  Top->KnowsMoreThanCompiler |= Taken < 2 && Condition->Traits & FromRunTime;
  if (Taken < 2 || Condition->ways(Now.Lanes) == 1)
    return;
  const JoinPoints &Ahead = Top->Flow.joinPointsOf(Current);
  const Instruction *Test = Compare ? cast<Instruction>(Compare) : &Branch;
  const Cause *Why =
      because(Ahead.RaggedExits.empty() ? Cause::Branch : Cause::LoopExit,
              *Test, Condition->Why);
  for (const BasicBlock *Join : Ahead.Joins)
    Top->Junctions[Join].Pick.dependOn(*Condition, Now.Lanes, Why);
  for (const BasicBlock *Exiting : Ahead.RaggedExits)
    Top->Leaving[Exiting].dependOn(*Condition, Now.Lanes, Why);
}

Interpreter::Arrival Interpreter::mergeArrivals(ArrayRef<Arrival> Arrivals,
                                                const Choice &Pick) {
  assert(!Arrivals.empty() && "nothing to merge");
  Arrival Result = Arrivals.front();
  Active &Lanes = Result.At.Lanes;
  for (const Arrival &Next : drop_begin(Arrivals)) {
    Result.At.Memory.combine(
        Next.At.Memory, [&](const ValueRef &A, const ValueRef &B) {
          return merge({{A, Lanes}, {B, Next.At.Lanes}}, Pick);
        });
    Lanes.Mask |= Next.At.Lanes.Mask;
    Lanes.Limit = Pick.isDivergent()
                      ? std::min(Lanes.Limit + Next.At.Lanes.Limit, WarpSize)
                      : std::max(Lanes.Limit, Next.At.Lanes.Limit);
  }
  for (auto [Index, Value] : enumerate(Result.Carried)) {
    SmallVector<Alternative> Alternatives;
    for (const Arrival &Each : Arrivals)
      Alternatives.push_back({Each.Carried[Index], Each.At.Lanes});
    Value = merge(Alternatives, Pick);
  }
  return Result;
}

std::optional<Interpreter::Arrival>
Interpreter::gather(const BasicBlock *Block) {
  auto Node = Top->Junctions.extract(Block);
  if (!Node || Node.mapped().Arrivals.empty())
    return std::nullopt;
  Junction &J = Node.mapped();
  for (const Arrival &Each : J.Arrivals)
    if (Top->Flow.loopOf(Each.From) != Top->Flow.loopOf(Block))
      Top->Leaving.erase(Each.From);
  if (J.Arrivals.size() == 1)
    return std::move(J.Arrivals.front());
  J.Pick.Traits |= FromRunTime;
  return mergeArrivals(J.Arrivals, J.Pick);
}

bool Interpreter::widenArrival(Arrival &Old, const Arrival &New,
                               unsigned Search) {
  Active Before = Old.At.Lanes;
  auto Widen = [&](const ValueRef &A, const ValueRef &B) {
    return widen({A, Before}, {B, New.At.Lanes}, Search);
  };
  bool Changed = Old.At.Memory.combine(New.At.Memory, Widen);
  for (auto [Value, Next] : zip(Old.Carried, New.Carried)) {
    ValueRef Wider = Widen(Value, Next);
    Changed |= Wider != Value;
    Value = Wider;
  }
  Old.At.Lanes = {Before.Mask | New.At.Lanes.Mask,
                  std::max(Before.Limit, New.At.Lanes.Limit)};
  return Changed || !(Old.At.Lanes == Before);
}

/// Runs the body once. Returns what comes round to the header.
std::optional<Interpreter::Arrival> Interpreter::iterate(const Loop &L,
                                                         const Arrival &Head) {
  Top->Loops[&L].IsBounded = false;
  runBlock(*L.getHeader(), Head);
  runBlocks(Top->Flow.blocksOf(&L).drop_front(), &L);
  std::optional<Arrival> Next = gather(L.getHeader());
  if (!Next)
    return Next;
  // What an iteration changes is a counter, in a register or in memory.
  auto Count = [Traits = Top->Loops[&L].Traits](const ValueRef &Value,
                                                const ValueRef &Before) {
    return Value && Value != Before && (Value->Traits & Traits) != Traits
               ? renew(Value, Traits)
               : Value;
  };
  for (auto [Value, Before] : zip(Next->Carried, Head.Carried))
    Value = Count(Value, Before);
  Next->At.Memory.combine(Head.At.Memory, Count);
  return Next;
}

void Interpreter::runLoop(const Loop &L) {
  std::optional<Arrival> Entry = gather(L.getHeader());
  if (!Entry)
    return;
  Arrival Head = *Entry;
  LoopState &Known = Top->Loops[&L];
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  auto ArrivalsAt = [&](const BasicBlock *Exit) -> auto & {
    return Top->Junctions[Exit].Arrivals;
  };
  auto MayPeel = [&] { return Options.Peel && Steps < MaxPeelingSteps; };
  unsigned Search = ++Searches;
  if (Known.Settled && !MayPeel())
    widenArrival(Head, *Known.Settled, Search);

  // How many arrivals each exit had before the latest iteration.
  SmallVector<size_t> Earlier(Exits.size());
  std::optional<Arrival> Next;
  for (unsigned Peeled = 0;; ++Peeled) {
    for (auto [Exit, Count] : zip(Exits, Earlier))
      Count = ArrivalsAt(Exit).size();
    Next = iterate(L, Head);
    if (!Next)
      return;
    if (!MayPeel() || !Known.IsBounded || Peeled == MaxPeeledIterations)
      break;
    Head = *Next;
  }

  for (unsigned Round = 0; Next && widenArrival(Head, *Next, Search); ++Round) {
    Seen.HitCap |= Round == MaxRounds;
    // The wider iteration covers the exits of the narrower.
    for (auto [Exit, Count] : zip(Exits, Earlier))
      ArrivalsAt(Exit).truncate(Count);
    Next = iterate(L, Head);
  }
  Known.Settled = {{Head.At.Lanes, {}}, Head.Carried};

  // These arrivals stand for all remaining iterations, and lanes that left in
  // different ones bring different numbers.
  for (auto [Exit, Count] : zip(Exits, Earlier)) {
    for (Arrival &Left : drop_begin(ArrivalsAt(Exit), Count)) {
      Choice When = Top->Leaving.lookup(Left.From);
      if (!When.isDivergent())
        continue;
      When.Outcomes = WarpSize;
      for (auto [Phi, Value] : zip(Exit->phis(), Left.Carried))
        if (!L.isLoopInvariant(Phi.getIncomingValueForBlock(Left.From)))
          Value = scatter(Value, When, Left.At.Lanes);
      Left.At.Memory.combine(Entry->At.Memory, [&](const ValueRef &Value,
                                                   const ValueRef &Before) {
        return Value == Before ? Value : scatter(Value, When, Left.At.Lanes);
      });
    }
  }
}

} // namespace cmem::lanes
