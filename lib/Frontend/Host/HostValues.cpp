//===- HostValues.cpp - Numbers that host code is sure to compute ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostValues.h"

using namespace clang;
using namespace cmem::known;

namespace cmem {

Candidates HostValues::construct(const CXXConstructExpr *Construct,
                                 const Frame &In) {
  const CXXConstructorDecl *Constructor = Construct->getConstructor();
  if (Constructor->isCopyOrMoveConstructor() && Constructor->isTrivial())
    return evaluate(Construct->getArg(0), In);
  if (!isStandard(Constructor))
    Unit.need(Constructor);
  Constructor = cast_or_null<CXXConstructorDecl>(Constructor->getDefinition());
  if (!Constructor || !Constructor->hasTrivialBody())
    return unknown();
  Frame Inner{Constructor->getCanonicalDecl(),
              {Construct->getArgs(), Construct->getNumArgs()},
              &In};
  Candidates Result = unknown();
  for (const CXXCtorInitializer *Init : Constructor->inits())
    if (const FieldDecl *Field = Init->getMember())
      if (std::optional<int64_t> Offset = offsetOf(Field, AST))
        Result = withPart(Result, *Offset, sizeOf(Field->getType(), AST),
                          evaluate(Init->getInit(), Inner));
  return Result;
}

static void collectReturns(const Stmt *S, SmallVector<const Expr *> &Results) {
  if (const auto *Return = dyn_cast_or_null<ReturnStmt>(S))
    Results.push_back(Return->getRetValue());
  else if (S && !isa<Expr>(S))
    for (const Stmt *Child : S->children())
      collectReturns(Child, Results);
}

Candidates HostValues::evaluateCall(const CallExpr *Call, const Frame &In) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (!Callee || (Method && Method->isVirtual()))
    return unknown();
  if (!isStandard(Callee) &&
      Unit.originOf(Callee->getLocation()) != Origin::Toolkit)
    Unit.need(Callee);
  StringRef Name = Callee->getIdentifier() ? Callee->getName() : "";
  bool IsUsers = Unit.Followed.contains(Callee->getCanonicalDecl());
  if (!IsUsers && (Name == "min" || Name == "max") && Call->getNumArgs() == 2)
    return combine(evaluate(Call->getArg(0), In), evaluate(Call->getArg(1), In),
                   [&](int64_t A, int64_t B) {
                     return Name == "min" ? std::min(A, B) : std::max(A, B);
                   });
  if (!IsUsers)
    return isStandard(Callee) && (Name == "move" || Name == "forward") &&
                   Call->getNumArgs() == 1
               ? evaluate(Call->getArg(0), In)
               : unknown();
  SmallVector<const Expr *> Returned;
  collectReturns(Callee->getBody(), Returned);
  Candidates Result;
  for (const Expr *E : Returned)
    add(Result, evaluate(E, {Callee->getCanonicalDecl(), argumentsOf(Call), &In,
                             objectOf(Call)}));
  return Result.empty() ? unknown() : Result;
}

static const Expr *lookThrough(const Expr *E) {
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return Cast->getType()->isFloatingType() ||
                   Cast->getCastKind() == CK_DerivedToBase ||
                   Cast->getCastKind() == CK_IntegralToBoolean
               ? nullptr
               : Cast->getSubExpr();
  if (const auto *Op = dyn_cast<UnaryOperator>(E))
    return Op->getOpcode() == UO_AddrOf || Op->getOpcode() == UO_Deref
               ? Op->getSubExpr()
               : nullptr;
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return Default->getExpr();
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(E))
    return Default->getExpr();
  return isa<ParenExpr, FullExpr, MaterializeTemporaryExpr,
             CXXBindTemporaryExpr, SubstNonTypeTemplateParmExpr>(E)
             ? cast<Expr>(*E->child_begin())
             : nullptr;
}

Candidates HostValues::compute(const Expr *E, const Frame &In) {
  if (std::optional<int64_t> N = constantOf(E, AST))
    return number(*N);
  int64_t Bytes = sizeOf(E->getType(), AST);
  if (const Expr *Inner = lookThrough(E)) {
    Candidates Result = evaluate(Inner, In);
    if (E->getType()->isIntegerType() && Bytes < 8)
      for (Value &V : Result)
        if (!llvm::isUIntN(8 * Bytes - 1, numberAt(V).value_or(0)))
          V.clear();
    return Result;
  }
  if (isa<DeclRefExpr, MemberExpr>(E)) {
    const ValueDecl *D = namedBy(E);
    const auto *Member = dyn_cast<MemberExpr>(E);
    if (isa<FunctionDecl>(D))
      return {Value{{0, E}}};
    if (const auto *V = dyn_cast<VarDecl>(D); V && V->hasLocalStorage())
      return variableAt(cast<VarDecl>(cast<DeclRefExpr>(E)->getDecl()), E, In);
    std::optional<int64_t> Offset = offsetOf(D, AST);
    if (Member && Offset) {
      if (!isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()))
        return partOf(evaluate(Member->getBase(), In), *Offset, Bytes);
      if (std::optional<Candidates> Own = ownField(cast<FieldDecl>(D), In))
        return *Own;
    }
    return anyValueOf(D);
  }
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E)) {
    QualType Array = Subscript->getBase()->IgnoreParenImpCasts()->getType();
    Candidates Whole = evaluate(Subscript->getBase(), In), Result;
    int64_t Length =
        Array->isArrayType() && Bytes ? sizeOf(Array, AST) / Bytes : 0;
    for (const Value &Index : evaluate(Subscript->getIdx(), In))
      for (int64_t I = 0; I < Length && Length <= int64_t(MaxCandidates); ++I)
        if (numberAt(Index).value_or(I) == I)
          add(Result, partOf(Whole, I * Bytes, Bytes));
    return Result.empty() ? unknown() : Result;
  }
  if (const auto *List = dyn_cast<InitListExpr>(E)) {
    if (List->isTransparent() ||
        (E->getType()->isScalarType() && List->getNumInits()))
      return evaluate(List->getInit(0), In);
    const CXXRecordDecl *Record = E->getType()->getAsCXXRecordDecl();
    if (Record && (Record->getNumBases() || Record->isUnion()))
      return unknown();
    Candidates Result = unknown();
    for (auto [Index, Init] :
         llvm::enumerate(List->inits().take_front(MaxCandidates))) {
      int64_t Size = sizeOf(Init->getType(), AST);
      std::optional<int64_t> Offset =
          Record ? offsetOf(*std::next(Record->field_begin(), Index), AST)
                 : Index * Size;
      if (!Offset)
        break;
      Result = withPart(Result, *Offset, Size, evaluate(Init, In));
    }
    return Result;
  }
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    Candidates Result;
    for (const Value &Condition : evaluate(Choice->getCond(), In)) {
      if (numberAt(Condition).value_or(1))
        add(Result, evaluate(Choice->getTrueExpr(), In));
      if (!numberAt(Condition).value_or(0))
        add(Result, evaluate(Choice->getFalseExpr(), In));
    }
    return Result;
  }
  if (const auto *Op = dyn_cast<BinaryOperator>(E)) {
    if (Op->getOpcode() == BO_Assign || Op->isCommaOp())
      return evaluate(Op->getRHS(), In);
    if (Op->getLHS()->getType()->isIntegerType())
      return arithmetic(Op->getOpcode(), evaluate(Op->getLHS(), In),
                        evaluate(Op->getRHS(), In));
  }
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(E))
    return construct(Construct, In);
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return evaluateCall(Call, In);
  return unknown();
}

Candidates HostValues::evaluate(const Expr *E, const Frame &In) {
  if (Open.empty())
    Steps = 0;
  if (!E || E->containsErrors() || E->isValueDependent() || ++Steps > MaxSteps)
    return unknown();
  // Marks an evaluation as under way, so that the steps add up.
  Open.emplace_back(nullptr, nullptr);
  Candidates Result = compute(E, In);
  Open.pop_back();
  return Result;
}

} // namespace cmem
