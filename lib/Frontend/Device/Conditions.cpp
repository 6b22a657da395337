//===- Conditions.cpp - When a statement runs -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Conditions.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cmem {

/// Whether control cannot pass the end of \p S.
static bool leaves(const Stmt *S) {
  if (const auto *Block = dyn_cast_or_null<CompoundStmt>(S))
    return !Block->body_empty() && leaves(Block->body_back());
  if (const auto *E = dyn_cast_or_null<Expr>(S)) {
    const auto *Call =
        dyn_cast<CallExpr>(E = E->IgnoreImplicit()->IgnoreParenCasts());
    return isa<CXXThrowExpr>(E) || (Call && Call->getDirectCallee() &&
                                    Call->getDirectCallee()->isNoReturn());
  }
  return isa_and_nonnull<ReturnStmt, ContinueStmt, BreakStmt>(S);
}

static void addCondition(const Expr *Test, bool Holds,
                         SmallVector<Condition> &Into) {
  if (!Test)
    return;
  Test = Test->IgnoreParenCasts();
  const auto *Not = dyn_cast<UnaryOperator>(Test);
  const auto *Both = dyn_cast<BinaryOperator>(Test);
  if (Not && Not->getOpcode() == UO_LNot)
    return addCondition(Not->getSubExpr(), !Holds, Into);
  if (!Both || Both->getOpcode() != (Holds ? BO_LAnd : BO_LOr))
    return Into.push_back({Test, Holds});
  addCondition(Both->getLHS(), Holds, Into);
  addCondition(Both->getRHS(), Holds, Into);
}

/// What holds after \p S, if that is an early exit or an assertion.
static void addExit(const Stmt *S, SmallVector<Condition> &Into) {
  if (const auto *If = dyn_cast<IfStmt>(S); If && leaves(If->getThen()))
    addCondition(If->getCond(), false, Into);
  const auto *E = dyn_cast<Expr>(S);
  if (const auto *Assertion =
          E ? dyn_cast<ConditionalOperator>(E->IgnoreParens()) : nullptr;
      Assertion && leaves(Assertion->getFalseExpr()))
    addCondition(Assertion->getCond(), true, Into);
}

/// Adds the conditions under which the parent of \p S runs it.
static void addStep(const Stmt *S, const UseGraph &Graph, bool WithExits,
                    SmallVector<Condition> &Into) {
  const Stmt *Parent = Graph.parentOf(S);
  if (const auto *If = dyn_cast_or_null<IfStmt>(Parent);
      If && (S == If->getThen() || S == If->getElse()))
    addCondition(If->getCond(), S == If->getThen(), Into);
  if (const auto *Choice = dyn_cast_or_null<ConditionalOperator>(Parent);
      Choice && S != Choice->getCond())
    addCondition(Choice->getCond(), S == Choice->getTrueExpr(), Into);
  if (const auto *Both = dyn_cast_or_null<BinaryOperator>(Parent);
      Both && Both->isLogicalOp() && S == Both->getRHS())
    addCondition(Both->getLHS(), Both->getOpcode() == BO_LAnd, Into);
  if (!WithExits || !isa_and_nonnull<CompoundStmt>(Parent))
    return;
  size_t Before = Into.size();
  for (const Stmt *Earlier : Parent->children()) {
    // A label is another way in.
    if (isa<SwitchCase, LabelStmt>(Earlier))
      Into.truncate(Before);
    if (Earlier == S)
      break;
    addExit(Earlier, Into);
  }
}

SmallVector<Condition> conditionsOf(const Stmt *S, const UseGraph &Graph,
                                    bool WithExits) {
  // Leaving out a condition only lets more code count as running.
  constexpr size_t MaxConditions = 64;
  auto MayBeConditional = [&](const Stmt *Child) {
    const auto *Binary =
        dyn_cast_or_null<BinaryOperator>(Graph.parentOf(Child));
    return !Binary || Binary->isLogicalOp();
  };
  SmallVector<Condition> Found;
  for (; S && (WithExits || Found.size() < MaxConditions);
       S = Graph.parentOf(S)) {
    S = Graph.findUpwards(S, UseGraph::Ancestor::Conditional, MayBeConditional);
    addStep(S, Graph, WithExits, Found);
  }
  return Found;
}

/// Whether \p Switch, given \p Number, never comes to its statement \p Own.
static bool skipsCase(const SwitchStmt &Switch, int64_t Number, const Stmt *Own,
                      const ASTContext &AST) {
  const SwitchCase *Taken = nullptr;
  for (const SwitchCase *Each = Switch.getSwitchCaseList(); Each;
       Each = Each->getNextSwitchCase()) {
    const auto *Case = dyn_cast<CaseStmt>(Each);
    if (Case && Case->caseStmtIsGNURange())
      return false;
    if (Case ? constantOf(Case->getLHS(), AST) == Number : !Taken)
      Taken = Each;
  }
  bool Runs = false;
  for (const Stmt *Child : Switch.getBody()->children()) {
    const Stmt *Inner = Child;
    for (; isa<SwitchCase>(Inner);
         Inner = cast<SwitchCase>(Inner)->getSubStmt())
      Runs |= Inner == Taken;
    if (Child == Own)
      return !Runs;
    Runs &= !leaves(Inner);
  }
  return false;
}

bool isInDeadBranch(
    const Stmt *S, const UseGraph &Graph, const ASTContext &AST,
    function_ref<std::optional<int64_t>(const Expr *)> ValueOf) {
  auto Evaluate = [&](const Expr *E) {
    return ValueOf ? ValueOf(E) : constantOf(E, AST);
  };
  auto IsSkipped = [&](const Stmt *Child) {
    SmallVector<Condition> Own;
    addStep(Child, Graph, /*WithExits=*/bool(ValueOf), Own);
    for (auto [Test, Holds] : Own)
      if (std::optional<int64_t> Value = Evaluate(Test);
          Value && bool(*Value) != Holds)
        return true;
    const auto *Body = dyn_cast_or_null<CompoundStmt>(Graph.parentOf(Child));
    const auto *Switch = dyn_cast_or_null<SwitchStmt>(Graph.parentOf(Body));
    if (!Switch || Switch->getBody() != Body)
      return false;
    std::optional<int64_t> Number = Evaluate(Switch->getCond());
    return Number && skipsCase(*Switch, *Number, Child, AST);
  };
  if (!ValueOf)
    return Graph.findUpwards(S, UseGraph::Ancestor::Dead, IsSkipped);
  while (S && !IsSkipped(S))
    S = Graph.parentOf(S);
  return S;
}

} // namespace cmem
