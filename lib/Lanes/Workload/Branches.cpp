//===- Branches.cpp - How many warps take each side of a branch -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Estimator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace cmem::lanes {

/// A border of the grid is at most this wide.
constexpr double MaxBorder = 32;

static bool isSmall(const Trend &T) {
  return T.Exact && T.Size && std::abs(T.Size->Scale) <= MaxBorder;
}

/// Whether few warps have `Left Holds Right`.
static bool isRare(CmpInst::Predicate Holds, Value *Left, Value *Right,
                   const CallValues &Values) {
  Trend Own = Values.of(Left), Other = Values.of(Right);
  if (Other.Varies || Other.IsPosition || Other.IsCounter)
    return false;
  // A remainder comes round again and again.
  const APInt *Period = nullptr;
  if (match(Left, m_CombineOr(m_IRem(m_Value(), m_APInt(Period)),
                              m_And(m_Value(), m_APInt(Period)))) &&
      Period->ult(Own.Varies ? 8 * MaxBorder : MaxBorder - 1))
    return false;
  if (Holds == CmpInst::ICMP_EQ)
    return Own.IsPosition || (Own.IsCounter && !Own.IsLiteral && !Own.Varies);
  if (!Own.IsPosition)
    return false;
  if (ICmpInst::isLT(Holds) || ICmpInst::isLE(Holds))
    return isSmall(Other);
  // `x >= n - 4`.
  Value *Margin = nullptr;
  return Holds != CmpInst::ICMP_NE &&
         match(Right, m_Sub(m_Value(), m_Value(Margin))) &&
         isSmall(Values.of(Margin));
}

static bool isRareEdge(BranchInst &Branch, unsigned Side,
                       const CallValues &Values) {
  auto *Test = Branch.isConditional()
                   ? dyn_cast<ICmpInst>(Branch.getCondition())
                   : nullptr;
  if (!Test)
    return false;
  auto Holds = Side ? Test->getInversePredicate() : Test->getPredicate();
  Value *Left = Test->getOperand(0), *Right = Test->getOperand(1);
  if (isRare(Holds, Left, Right, Values) ||
      isRare(CmpInst::getSwappedPredicate(Holds), Right, Left, Values))
    return true;
  // In `x < 4 || x >= 252`, the second test is for the other border.
  BasicBlock *Before = Branch.getParent()->getSinglePredecessor();
  auto *First =
      Before ? dyn_cast<BranchInst>(Before->getTerminator()) : nullptr;
  if (!First || !First->isConditional() || Holds == CmpInst::ICMP_NE ||
      !Values.of(Left).IsPosition)
    return false;
  unsigned Direct = First->getSuccessor(0) == Branch.getParent();
  return First->getSuccessor(Direct) == Branch.getSuccessor(Side) &&
         isRareEdge(*First, Direct, Values);
}

/// The instruction that ends the straight code from \p Block on, if nothing
/// before it does any work.
static const Instruction *idleEnd(const BasicBlock *Block) {
  for (unsigned Hops = 0; Block && Hops < 4; ++Hops) {
    if (&*Block->getFirstNonPHIIt() != Block->getTerminator())
      return nullptr;
    if (succ_empty(Block))
      return Block->getTerminator();
    Block = Block->getSingleSuccessor();
  }
  return nullptr;
}

void addSettings(const BasicBlock &Block, const FunctionShape &Shape,
                 const CallValues &Values, Mode &Into) {
  for (const DomTreeNode *Node = Shape.Dominators.getNode(&Block); Node;
       Node = Node->getIDom()) {
    BasicBlock *To = Node->getBlock(), *From = To->getSinglePredecessor();
    Instruction *End = From ? From->getTerminator() : nullptr;
    if (!End || End->getNumSuccessors() < 2)
      continue;
    Value *Condition = End->getOperand(0);
    if (Trend Known = Values.of(Condition); !Known.IsSetting || Known.Exact)
      continue;
    auto *Switch = dyn_cast<SwitchInst>(End);
    ConstantInt *Taken = Switch
                             ? Switch->findCaseDest(To)
                             : ConstantInt::getBool(To->getContext(),
                                                    End->getSuccessor(0) == To);
    if (!Taken)
      continue;
    Into[Condition] = Taken;
    // `mode == 0` also settles a later `mode == 1`.
    if (auto *Test = dyn_cast<ICmpInst>(Condition);
        Test && Test->isEquality() && isa<ConstantInt>(Test->getOperand(1)) &&
        Taken->isOne() == Test->isTrueWhenEqual())
      Into[Test->getOperand(0)] = cast<Constant>(Test->getOperand(1));
  }
}

SmallVector<double, 2> branchShares(BasicBlock &Block, const Loop *L,
                                    const CallValues &Values, bool IsPrologue) {
  Instruction *End = Block.getTerminator();
  unsigned Ways = End->getNumSuccessors();
  if (Ways < 2)
    return SmallVector<double, 2>(Ways, 1);
  Trend Condition = Values.of(End->getOperand(0));
  SmallVector<double, 2> Shares(Ways, 0);
  auto *Branch = dyn_cast<BranchInst>(End);
  if (auto *Known = dyn_cast_or_null<ConstantInt>(Condition.Exact)) {
    auto *Switch = dyn_cast<SwitchInst>(End);
    Shares[Switch ? Switch->findCaseValue(Known)->getSuccessorIndex()
                  : Known->isZero()] = 1;
    return Shares;
  }

  // A failed assertion does not count, and a loop's exits are in its rounds.
  auto IsOrdinary = [&](const BasicBlock *To) {
    return !isa<UnreachableInst>(To->getTerminator()) &&
           (!L || L->contains(To));
  };
  double Ordinary = count_if(successors(&Block), IsOrdinary);
  for (auto [Share, To] : zip(Shares, successors(&Block)))
    Share = !IsOrdinary(To)    ? !isa<UnreachableInst>(To->getTerminator())
            : Condition.Varies ? std::min(1.0, 2 / Ordinary)
                               : 1 / Ordinary;
  if (!Branch || Ordinary < 2)
    return Shares;
  for (unsigned Side : {0, 1}) {
    // Warps that leave at once take no time beside those that stay.
    if (IsPrologue &&
        isa_and_nonnull<ReturnInst>(idleEnd(Branch->getSuccessor(1 - Side))))
      return {1, 1};
  }
  for (unsigned Side : {0, 1})
    if (isRareEdge(*Branch, Side, Values)) {
      Shares = {1, 1};
      Shares[Side] = RareShare;
    }
  return Shares;
}

} // namespace cmem::lanes
