//===- Rounds.cpp - How many rounds a loop makes --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The guesses are small, so that doubt about a loop does not hide a read
/// beside it. docs/cost.md lists them.
///
//===----------------------------------------------------------------------===//

#include "Estimator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include <cmath>

using namespace llvm;

namespace cmem::lanes {

/// A counter with a bound from run time; any loop in a long one, or with no
/// counter; and one that strides over the grid.
constexpr double CountedGuess = 32, OtherGuess = 8, GridStrideGuess = 4;
constexpr double LongLoop = 16;

static Value *withoutCasts(Value *V) {
  while (isa<CastInst, FreezeInst>(V))
    V = cast<Instruction>(V)->getOperand(0);
  return V;
}

std::optional<Counter> counterOf(PHINode &Phi, const Loop &L) {
  Value *Start = nullptr, *Again = nullptr;
  for (auto [From, Incoming] : zip(Phi.blocks(), Phi.incoming_values())) {
    Value *&Side = L.contains(From) ? Again : Start;
    if (Side && Side != Incoming)
      return std::nullopt;
    Side = Incoming;
  }
  if (!Start || !Again)
    return std::nullopt;
  auto *Next = dyn_cast<Instruction>(withoutCasts(Again));
  if (!isa_and_nonnull<BinaryOperator, GetElementPtrInst>(Next) ||
      Next->getNumOperands() != 2)
    return std::nullopt;
  for (unsigned Side = 0; Side <= unsigned(Next->isCommutative()); ++Side)
    if (withoutCasts(Next->getOperand(Side)) == &Phi)
      return Counter{Start, Next->getOperand(1 - Side), Next};
  return std::nullopt;
}

/// How far apart two values are.
static std::optional<Quantity> distance(Value *From, Value *To,
                                        const CallValues &Values) {
  To = withoutCasts(To);
  if (auto *Least = dyn_cast<MinMaxIntrinsic>(To)) {
    std::optional<Quantity> A = distance(From, Least->getLHS(), Values),
                            B = distance(From, Least->getRHS(), Values);
    return !Least->isMin() ? std::nullopt : A && (!B || A->isNumber()) ? A : B;
  }
  // From `base` to `base + 16`.
  for (auto [Near, Far] :
       {std::pair(withoutCasts(From), To), std::pair(To, withoutCasts(From))})
    if (auto *Sum = dyn_cast<AddOperator>(Far))
      for (unsigned Side : {0, 1})
        if (withoutCasts(Sum->getOperand(Side)) == Near)
          return Values.of(Sum->getOperand(1 - Side)).Size;

  Trend A = Values.of(From), B = Values.of(To);
  // The first thread, or the first round, says nothing of such a bound.
  auto Moves = [](const Trend &T) {
    return T.Varies || T.IsPosition || T.IsCounter;
  };
  if (!A.Size || !B.Size || Moves(B))
    return std::nullopt;
  if (A.Size->isNumber() && B.Size->isNumber()) {
    double Apart = B.Size->Scale - A.Size->Scale;
    return Apart <= 0 && Moves(A) ? std::nullopt
                                  : std::optional(Quantity{Apart});
  }
  return A.Size->isNumber()   ? B.Size
         : B.Size->isNumber() ? A.Size
                              : std::nullopt;
}

/// For a counter that is multiplied or divided by \p Factor in each round.
static std::optional<Quantity>
geometricRounds(const Trend &Start, const Trend &Bound, double Factor) {
  if (!Start.Exact || !Bound.Exact || !Start.Size || !Bound.Size || Factor < 2)
    return std::nullopt;
  double Ratio =
      std::max(Start.Size->Scale, 0.5) / std::max(Bound.Size->Scale, 0.5);
  return Quantity{std::round(std::abs(std::log2(Ratio)) / std::log2(Factor))};
}

/// Adds what one exit test says. Its operand \p Side may be a counter.
static void countByTest(const Loop &L, ICmpInst &Test, unsigned Side,
                        bool StaysIfTrue, const CallValues &Values,
                        Region &Into) {
  Value *Tested = withoutCasts(Test.getOperand(Side)),
        *Bound = Test.getOperand(1 - Side);
  // The counter, or the counter after a step, or plus something.
  auto *Phi = dyn_cast<PHINode>(Tested);
  if (auto *Sum = dyn_cast<BinaryOperator>(Tested))
    Phi = dyn_cast<PHINode>(withoutCasts(Sum->getOperand(0)));
  std::optional<Counter> Count = Phi && Phi->getParent() == L.getHeader()
                                     ? counterOf(*Phi, L)
                                     : std::nullopt;
  if (!Count)
    return;

  std::optional<Quantity> Step = Values.of(Count->Step).Size, Rounds;
  if (Tested != Phi && Tested != Count->Next && !isa<AddOperator>(Tested))
    Step.reset();
  if (isa<AddOperator, SubOperator, GetElementPtrInst>(Count->Next)) {
    Into.Guess = Step && Step->GridPower > 0 ? GridStrideGuess : CountedGuess;
    std::optional<Quantity> Apart = distance(Count->Start, Bound, Values);
    if (Step && Apart && !isa<GetElementPtrInst>(Count->Next)) {
      Apart->Scale = std::abs(Apart->Scale);
      Step->Scale = std::abs(Step->Scale);
      if (Apart->isNumber() &&
          CmpInst::isNonStrictPredicate(
              StaysIfTrue ? Test.getPredicate() : Test.getInversePredicate()))
        ++Apart->Scale;
      Rounds = product(*Apart, *Step, -1);
    }
  } else if (Step && Step->isNumber()) {
    Rounds = geometricRounds(Values.of(Count->Start), Values.of(Bound),
                             Count->Next->isShift() ? std::exp2(Step->Scale)
                                                    : Step->Scale);
  }
  if (Rounds && Rounds->isNumber())
    Rounds->Scale = std::ceil(Rounds->Scale);
  // Of several exits, the first to be reached counts.
  auto Rank = [](const Quantity &Q) {
    return std::pair(!Q.isNumber(), Q.Scale);
  };
  if (Rounds && (!Into.Rounds || Rank(*Rounds) < Rank(*Into.Rounds)))
    Into.Rounds = Rounds;
}

void countRounds(const Loop &L, const CallValues &Values, double Outer,
                 Region &Into) {
  Into.Guess = OtherGuess;
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  bool MayBreak = false;
  for (BasicBlock *Block : Exiting) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    if (!Branch || !Branch->isConditional())
      continue;
    // `a && b` in a loop's head arrives as a phi, whose first test is a branch.
    SmallVector<std::pair<Value *, bool>, 2> Tests = {
        {Branch->getCondition(), L.contains(Branch->getSuccessor(0))}};
    if (auto *Both = dyn_cast<PHINode>(Branch->getCondition());
        Both && Tests[0].second) {
      MayBreak = true;
      for (auto [From, Incoming] : zip(Both->blocks(), Both->incoming_values()))
        if (auto *Early = dyn_cast<BranchInst>(From->getTerminator()))
          Tests.emplace_back(Early->isConditional() ? Early->getCondition()
                                                    : Incoming.get(),
                             true);
    }
    for (auto [Condition, StaysIfTrue] : Tests)
      if (auto *Test = dyn_cast<ICmpInst>(Condition))
        for (unsigned Side : {0, 1})
          countByTest(L, *Test, Side, StaysIfTrue, Values, Into);
  }
  if (Outer >= LongLoop)
    Into.Guess = std::min(Into.Guess, OtherGuess);
  // With another way out, a large count is only a limit that is seldom met.
  if ((MayBreak || Exiting.size() > 1) && Into.Rounds &&
      Into.Rounds->isNumber() && Into.Rounds->Scale > CountedGuess) {
    Into.Rounds.reset();
    Into.Guess = CountedGuess;
  }
}

} // namespace cmem::lanes
