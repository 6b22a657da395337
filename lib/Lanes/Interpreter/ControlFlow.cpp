//===- ControlFlow.cpp - The shape of one function ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ControlFlow.h"
#include "Lanes/Limits.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include <map>

using namespace llvm;

namespace cmem::lanes {

/// How many `&&` or `||` are looked through.
constexpr unsigned MaxGuardDepth = 4;

static const BranchInst *conditionalBranchOf(const BasicBlock *Block) {
  const auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
  return Branch && Branch->isConditional() &&
                 Branch->getSuccessor(0) != Branch->getSuccessor(1)
             ? Branch
             : nullptr;
}

ControlFlow::ControlFlow(const Function &F)
    : Dominators(const_cast<Function &>(F)), Loops(Dominators) {
  for (const BasicBlock *Block :
       ReversePostOrderTraversal<const Function *>(&F)) {
    Rank.try_emplace(Block, Rank.size());
    const Loop *L = loopOf(Block);
    Members[L].push_back(Block);
    if (L && L->getHeader() == Block)
      Members[L->getParentLoop()].push_back(Block);
    if (const BranchInst *Branch = conditionalBranchOf(Block))
      for (unsigned Side : {0, 1})
        addGuards(Branch->getCondition(), Side == 0, Block,
                  Branch->getSuccessor(Side), 0);
  }
  flatten(nullptr);
}

void ControlFlow::flatten(const Loop *L) {
  for (const BasicBlock *Block : blocksOf(L)) {
    if (loopOf(Block) != L) {
      flatten(loopOf(Block));
      continue;
    }
    Position[Block] = Order.size();
    Order.push_back(Block);
  }
}

void ControlFlow::addGuards(const Value *Condition, bool Holds,
                            const BasicBlock *From, const BasicBlock *To,
                            unsigned Depth) {
  auto Add = [&](CmpInst::Predicate P, const Value *A, const Value *B) {
    if (isa<Constant>(A) || !A->getType()->isIntegerTy())
      return;
    Guards[A].push_back({From, To, P, A, B});
    if (isa<ZExtInst, SExtInst>(A))
      Guards[cast<CastInst>(A)->getOperand(0)].push_back({From, To, P, A, B});
  };
  Add(CmpInst::ICMP_EQ, Condition,
      ConstantInt::getBool(Condition->getContext(), Holds));
  if (const auto *Compare = dyn_cast<ICmpInst>(Condition)) {
    CmpInst::Predicate P =
        Holds ? Compare->getPredicate() : Compare->getInversePredicate();
    Add(P, Compare->getOperand(0), Compare->getOperand(1));
    Add(CmpInst::getSwappedPredicate(P), Compare->getOperand(1),
        Compare->getOperand(0));
    return;
  }
  // Clang spells `a && b` as a phi that is false on every edge but one.
  const auto *Phi = dyn_cast<PHINode>(Condition);
  if (!Phi || Phi->getParent() != From || Depth == MaxGuardDepth ||
      Loops.isLoopHeader(From))
    return;
  auto CanHold = [&](const Use &In) {
    return In != ConstantInt::getBool(Phi->getContext(), !Holds);
  };
  if (count_if(Phi->incoming_values(), CanHold) != 1)
    return;
  const Use &Decisive = *find_if(Phi->incoming_values(), CanHold);
  addGuards(Decisive, Holds, From, To, Depth + 1);
  const BasicBlock *Block = Phi->getIncomingBlock(Decisive);
  for (; Depth < MaxGuardDepth && Block->getSinglePredecessor(); ++Depth) {
    const BasicBlock *Before = Block->getSinglePredecessor();
    if (loopOf(Before) != loopOf(From))
      break;
    if (const BranchInst *Branch = conditionalBranchOf(Before))
      addGuards(Branch->getCondition(), Branch->getSuccessor(0) == Block, From,
                To, MaxGuardDepth);
    Block = Before;
  }
}

SmallVector<const Guard *> ControlFlow::guardsOf(const Value *V,
                                                 const BasicBlock *Block,
                                                 const BasicBlock *Next) const {
  SmallVector<const Guard *> Holding;
  auto Found = Guards.find(V);
  if (Found == Guards.end())
    return Holding;
  auto Try = [&](const Guard &G) {
    if ((G.From == Block && G.To == Next) ||
        (G.To->getSinglePredecessor() && Dominators.dominates(G.To, Block)))
      Holding.push_back(&G);
  };
  ArrayRef<Guard> First = ArrayRef(Found->second).take_front(MaxGuards);
  ArrayRef<Guard> Rest = ArrayRef(Found->second).drop_front(First.size());
  for_each(First, Try);
  const DomTreeNode *Above = Rest.empty() ? nullptr : Dominators[Block];
  for (unsigned Count = 0; Above && Count < MaxGuards;
       ++Count, Above = Above->getIDom())
    for (const Guard *G = partition_point(
             Rest,
             [&](const Guard &Each) {
               return Rank.lookup(Each.From) < Rank.lookup(Above->getBlock());
             });
         G != Rest.end() && G->From == Above->getBlock(); ++G)
      Try(*G);
  sort(Holding);
  return Holding;
}

const JoinPoints &ControlFlow::joinPointsOf(const BasicBlock *Branch) {
  auto [Entry, IsNew] = KnownJoinPoints.try_emplace(Branch);
  if (IsNew)
    Entry->second = findJoinPoints(Branch);
  return Entry->second;
}

/// Gives each side of the branch a label and sends the labels along forward
/// edges. A block that two labels reach is a join, and starts a label of its
/// own. At the latch of a loop around the branch, an exit that bears another
/// label than the latch is taken by some lanes while others go round again.
JoinPoints ControlFlow::findJoinPoints(const BasicBlock *Branch) const {
  struct Edge {
    const BasicBlock *From;
    unsigned Label;
  };
  JoinPoints Result;
  // The labelled edges into each block that is still to come, by position.
  std::map<unsigned, SmallVector<Edge, 2>> Pending;
  unsigned Labels = 0;

  auto GoRound = [&](const Loop &L, unsigned LatchLabel) {
    SmallVector<Loop::Edge> Exits;
    L.getExitEdges(Exits);
    for (auto [From, To] : Exits) {

      SmallVector<Edge, 2> &Edges = Pending[Position.lookup(To)];
      const BasicBlock *Source = From;
      Edge *Found =
          find_if(Edges, [&](const Edge &E) { return E.From == Source; });
      if (Found == Edges.end()) {
        Edges.push_back({From, LatchLabel});
      } else if (Found->Label != LatchLabel) {
        Found->Label = ++Labels;
        Result.RaggedExits.push_back(From);
        Result.Joins.push_back(To);
      }
    }
  };
  auto Leave = [&](const BasicBlock *Block, function_ref<unsigned()> Label) {
    std::optional<unsigned> LatchLabel;
    for (const BasicBlock *Next : successors(Block)) {
      if (Position.lookup(Next) > Position.lookup(Block))
        Pending[Position.lookup(Next)].push_back({Block, Label()});
      else if (loopOf(Next)->contains(Branch))
        LatchLabel = Label();
    }
    if (LatchLabel)
      GoRound(*loopOf(Block), *LatchLabel);
  };

  Leave(Branch, [&] { return ++Labels; });
  while (!Pending.empty()) {
    auto [At, Edges] = *Pending.begin();
    Pending.erase(Pending.begin());
    unsigned Label = Edges.front().Label;
    if (any_of(Edges, [&](const Edge &E) { return E.Label != Label; })) {
      Result.Joins.push_back(Order[At]);
      Label = ++Labels;
    }
    // All lanes are together again.
    if (Pending.empty())
      break;
    Leave(Order[At], [&] { return Label; });
  }
  sort(Result.Joins);
  Result.Joins.erase(unique(Result.Joins), Result.Joins.end());
  return Result;
}

} // namespace cmem::lanes
