//===- Counts.cpp - How many bytes a symbol call copies -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Counts.h"
#include "CudaApi.h"
#include "Frontend/Device/Conditions.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace clang;

namespace cmem {

static bool isSame(const Expr *A, const Expr *B, const ASTContext &AST) {
  llvm::FoldingSetNodeID First, Second;
  A->IgnoreParenCasts()->Profile(First, AST, /*Canonical=*/true);
  B->IgnoreParenCasts()->Profile(Second, AST, /*Canonical=*/true);
  return First == Second;
}

/// Whether \p Within never changes what \p E names.
static bool isSteady(ParsedUnit &Unit, const ValueDecl *Within, const Expr *E) {
  E = E->IgnoreParenCasts();
  return !isa<DeclRefExpr, MemberExpr>(E) ||
         llvm::all_of(
             Unit.Graph.withParents(Within).Mentions, [&](const Expr *Each) {
               return namedBy(Each) != namedBy(E) ||
                      accessPathOf(Each, {}, Unit.Graph, Unit.AST).What ==
                          AccessPath::Load;
             });
}

/// The sum or product \p E, when its part \p Key is \p Number.
static std::optional<int64_t> valueAt(ParsedUnit &Unit, const ValueDecl *Within,
                                      const Expr *E, const Expr *Key,
                                      int64_t Number, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 8;
  E = E->IgnoreParenCasts();
  if (std::optional<int64_t> Constant = constantOf(E, Unit.AST))
    return Constant;
  if (Depth == MaxDepth || !isSteady(Unit, Within, E))
    return std::nullopt;
  if (isSame(E, Key, Unit.AST))
    return Number;
  auto Part = [&](const Expr *Own) {
    return valueAt(Unit, Within, Own, Key, Number, Depth + 1);
  };
  if (const auto *V =
          isa<DeclRefExpr>(E) ? dyn_cast<VarDecl>(namedBy(E)) : nullptr)
    return V->isLocalVarDecl() && V->getInit() ? Part(V->getInit())
                                               : std::nullopt;
  const auto *Op = dyn_cast<BinaryOperator>(E);
  if (!Op || (Op->getOpcode() != BO_Mul && Op->getOpcode() != BO_Add))
    return std::nullopt;
  std::optional<int64_t> Left = Part(Op->getLHS()), Right = Part(Op->getRHS());
  return !Left || !Right             ? std::nullopt
         : Op->getOpcode() == BO_Mul ? llvm::checkedMul(*Left, *Right)
                                     : llvm::checkedAdd(*Left, *Right);
}

/// Sets SymbolCall::Allowed from the tightest `n <= 128` on the way to the
/// call.
static void findGuard(ParsedUnit &Unit, const SymbolSite &Site,
                      const Expr *Count, SymbolCall &Into) {
  Unit.Graph.withParents(Site.Within);
  for (auto [Test, Holds] :
       conditionsOf(Site.Call, Unit.Graph, /*WithExits=*/true)) {
    const auto *Compare = dyn_cast<BinaryOperator>(Test);
    if (!Compare || !Compare->isRelationalOp())
      continue;
    BinaryOperatorKind Op =
        Holds ? Compare->getOpcode()
              : BinaryOperator::negateComparisonOp(Compare->getOpcode());
    bool IsLess = Op == BO_LT || Op == BO_LE;
    const Expr *Key = IsLess ? Compare->getLHS() : Compare->getRHS();
    std::optional<int64_t> Bound =
        constantOf(IsLess ? Compare->getRHS() : Compare->getLHS(), Unit.AST);
    if (!Bound || *Bound <= 0)
      continue;
    std::optional<int64_t> Bytes = valueAt(
        Unit, Site.Within, Count, Key, *Bound - (Op == BO_LT || Op == BO_GT));
    if (Bytes > 0 && (!Into.Allowed || uint64_t(*Bytes) < *Into.Allowed)) {
      Into.Allowed = *Bytes;
      Into.Guard = Unit.Where.locate(Test->getBeginLoc());
    }
  }
}

bool findCount(ParsedUnit &Unit, HostValues &Values, const SymbolSite &Site,
               SymbolCall &Into) {
  const Expr *Count = argumentNamed(Site.Call, "count");
  bool Runs = false;
  for (const HostValues::Frame *In :
       Site.Entered ? SmallVector<const HostValues::Frame *>{Site.Entered}
                    : Values.framesOf(Site.Within)) {
    // The least that \p E may be; with \p IsSure, only if it can be nothing
    // else.
    auto Least = [&](const Expr *E, bool IsSure) -> std::optional<int64_t> {
      std::optional<int64_t> Found;
      for (const known::Value &Each : Values.evaluate(E, *In)) {
        std::optional<int64_t> N = known::numberAt(Each);
        if (!N || (IsSure && Found))
          return std::nullopt;
        Found = std::min<uint64_t>(*N, Found.value_or(*N));
      }
      return Found;
    };
    auto Sure = [&](const Expr *E) {
      std::optional<int64_t> N = Least(E, /*IsSure=*/true);
      Unit.Graph.withParents(Site.Within);
      return N;
    };
    Unit.Graph.withParents(Site.Within);
    if (isInDeadBranch(Site.Call, Unit.Graph, Unit.AST, Sure))
      continue;
    std::optional<uint64_t> Own = Least(Count, /*IsSure=*/false);
    if (!std::exchange(Runs, true) || Own > Into.Count) {
      Into.Count = Own;
      Into.Offset = Least(argumentNamed(Site.Call, "offset"), /*IsSure=*/false);
    }
  }
  if (Runs && Count && !Into.Count)
    findGuard(Unit, Site, Count, Into);
  return Runs;
}

} // namespace cmem
