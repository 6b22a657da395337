//===- Terms.cpp - Expressions of host code as terms ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Terms.h"
#include "Frontend/Device/AccessPath.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/RecordLayout.h"

using namespace clang;

namespace cmem::flow {

/// A summary is JSON, whose nesting has a limit.
constexpr unsigned MaxDepth = 24;
/// The slots of variables follow those of any function's parameters.
constexpr unsigned FirstFreeSlot = 1024;

Term plus(Term Left, Term Right) {
  if (Right.What == Term::Literal && !Right.Number)
    return Left;
  return apply("+", {std::move(Left), std::move(Right)});
}

bool isStream(QualType T) {
  const CXXRecordDecl *To = T->getPointeeCXXRecordDecl();
  return To && To->getIdentifier() && To->getName() == "CUstream_st";
}

bool isMemberOf(const FunctionDecl *F, ArrayRef<StringRef> Classes) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(F);
  return Method && isStandard(F) && Method->getParent()->getIdentifier() &&
         llvm::is_contained(Classes, Method->getParent()->getName());
}

std::pair<const Expr *, ArrayRef<const Expr *>>
splitArguments(const CallExpr *Call) {
  ArrayRef<const Expr *> All(Call->getArgs(), Call->getNumArgs());
  if (const auto *OfMember = dyn_cast<CXXMemberCallExpr>(Call))
    return {OfMember->getImplicitObjectArgument(), All};
  if (isa<CXXOperatorCallExpr>(Call) &&
      isa_and_nonnull<CXXMethodDecl>(Call->getDirectCallee()))
    return {All.front(), All.drop_front()};
  return {nullptr, All};
}

Term Terms::bytesOf(QualType T) const {
  return literal(T->isReferenceType() ? sizeof(void *) : sizeOf(T, AST));
}

Term Terms::slot(const FunctionDecl *Owner, const void *Key) {
  unsigned Number =
      Slots.try_emplace(Key, FirstFreeSlot + Slots.size()).first->second;
  return {Term::Local, Number, Owner == Current ? "" : Unit.symbolOf(Owner)};
}

Term Terms::slotOf(const Expr *E) { return slot(Current, E); }

/// A lambda's `this` and captures are taken from the function around it.
Term Terms::self() {
  const FunctionDecl *Owner = Current;
  while (Owner && isLambdaCallOperator(Owner))
    Owner = dyn_cast<FunctionDecl>(Owner->getParent()->getParent());
  if (!Owner)
    return {};
  return load({Term::Local, 0, Owner == Current ? "" : Unit.symbolOf(Owner)});
}

Term Terms::addressOf(const ValueDecl *D) {
  const auto *V = dyn_cast<VarDecl>(D);
  if (isa<FunctionDecl>(D))
    Named.insert(cast<ValueDecl>(D->getCanonicalDecl()));
  if (isa<FunctionDecl>(D) || (V && V->hasGlobalStorage()))
    return {Term::Global, !D->isExternallyVisible(), Unit.symbolOf(D)};
  const auto *Owner = V ? dyn_cast<FunctionDecl>(V->getDeclContext()) : nullptr;
  if (!Owner || Owner->isDependentContext())
    return {};
  Term Address = slot(Owner, V);
  if (const auto *Parameter = dyn_cast<ParmVarDecl>(V))
    Address.Number = Parameter->getFunctionScopeIndex() + 1;
  return Address;
}

Term Terms::scaled(Term Count, QualType Pointer) const {
  if (!Pointer->isPointerType())
    return Count;
  int64_t Bytes = std::max<int64_t>(sizeOf(Pointer->getPointeeType(), AST), 1);
  return apply("*", {std::move(Count), literal(Bytes)});
}

static Term loadAs(QualType T, Term Address) {
  if (T->isRecordType() || T->isArrayType())
    return Address;
  Term Value = load(std::move(Address));
  if (isStream(T))
    Value.What = Term::LoadStream;
  return Value;
}

Term Terms::valueOf(const Expr *E) {
  return E->isGLValue() && !E->getType()->isFunctionType()
             ? loadAs(E->getType(), of(E))
             : of(E);
}

Term Terms::updated(const Expr *Target, StringRef Operator, Term By) {
  return apply(Operator,
               {load(of(Target)), scaled(std::move(By), Target->getType())});
}

/// The entries of the initialised table that \p Element is taken from.
std::vector<Term> Terms::functionsIn(const Expr *Element) {
  while (const auto *Subscript =
             dyn_cast<ArraySubscriptExpr>(Element->IgnoreParenImpCasts()))
    Element = Subscript->getBase();
  const auto *Name = dyn_cast<DeclRefExpr>(Element->IgnoreParenImpCasts());
  const auto *Table = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
  std::vector<Term> Entries;
  SmallVector<const Stmt *> Pending;
  if (Table && Table->getType()->isArrayType())
    Pending.push_back(Table->getAnyInitializer());
  while (!Pending.empty()) {
    const Stmt *S = Pending.pop_back_val();
    if (const auto *Entry = dyn_cast_or_null<DeclRefExpr>(S);
        Entry && isa<FunctionDecl>(Entry->getDecl()))
      Entries.push_back(addressOf(Entry->getDecl()));
    else if (S)
      llvm::append_range(Pending, S->children());
  }
  return Entries;
}

Term Terms::ofCast(const CastExpr *Cast, unsigned Depth) {
  if (Cast->getCastKind() == CK_LValueToRValue &&
      Cast->getType()->isFunctionPointerType())
    if (Term Any = flow::apply("any", functionsIn(Cast->getSubExpr()));
        !Any.Parts.empty())
      return Any;
  Term Inner = of(Cast->getSubExpr(), Depth);
  switch (Cast->getCastKind()) {
  case CK_LValueToRValue:
    return loadAs(Cast->getType(), std::move(Inner));
  case CK_NullToPointer:
    return literal(0);
  case CK_IntegralToBoolean:
  case CK_PointerToBoolean:
    return apply("!=", {std::move(Inner), literal(0)});
  case CK_IntegralToFloating:
    return apply("float", {std::move(Inner)});
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase: {
    QualType From = Cast->getSubExpr()->getType();
    const CXXRecordDecl *Class = From->isPointerType()
                                     ? From->getPointeeCXXRecordDecl()
                                     : From->getAsCXXRecordDecl();
    int64_t Offset = 0;
    for (const CXXBaseSpecifier *Base : Cast->path()) {
      if (Base->isVirtual() || !Class || Class->isInvalidDecl())
        return {};
      const CXXRecordDecl *Next = Base->getType()->getAsCXXRecordDecl();
      Offset += AST.getASTRecordLayout(std::exchange(Class, Next))
                    .getBaseClassOffset(Next)
                    .getQuantity();
    }
    return plus(std::move(Inner), literal(Offset));
  }
  default:
    return Inner;
  }
}

Term Terms::ofUnary(const UnaryOperator *Op, unsigned Depth) {
  // The step that makes the change has come first.
  if (Op->isPostfix())
    return updated(Op->getSubExpr(), Op->isIncrementOp() ? "-" : "+",
                   literal(1));
  Term Inner = of(Op->getSubExpr(), Depth);
  switch (Op->getOpcode()) {
  case UO_LNot:
    return apply("==", {std::move(Inner), literal(0)});
  case UO_Minus:
    return apply("-", {literal(0), std::move(Inner)});
  case UO_Not:
    return apply("^", {std::move(Inner), literal(-1)});
  default:
    return Inner;
  }
}

Term Terms::ofBinary(const BinaryOperator *Op, unsigned Depth) {
  const Expr *Left = Op->getLHS(), *Right = Op->getRHS();
  if (Op->isAssignmentOp() || Op->isCommaOp())
    return of(Op->isCommaOp() ? Right : Left, Depth);
  if (Op->isAdditiveOp() && Op->getType()->isPointerType()) {
    if (Right->getType()->isPointerType())
      std::swap(Left, Right);
    return apply(Op->getOpcodeStr(),
                 {of(Left, Depth), scaled(of(Right, Depth), Op->getType())});
  }
  return apply(Op->getOpcodeStr(), {of(Left, Depth), of(Right, Depth)});
}

Term Terms::ofMember(const MemberExpr *Member, unsigned Depth) {
  const ValueDecl *D = Member->getMemberDecl();
  if (!isa<FieldDecl>(D))
    return addressOf(D);
  std::optional<int64_t> Offset = offsetOf(D, AST);
  Term Address =
      plus(of(Member->getBase(), Depth), Offset ? literal(*Offset) : Term());
  return D->getType()->isReferenceType() ? load(std::move(Address)) : Address;
}

std::optional<Term> Terms::ofPureCall(const CallExpr *Call, unsigned Depth) {
  const FunctionDecl *F = Call->getDirectCallee();
  if (!F)
    return std::nullopt;
  StringRef Name = F->getIdentifier() ? F->getName() : "";
  auto [Object, Arguments] = splitArguments(Call);
  if (isStandard(F) && Arguments.size() == 1 &&
      llvm::is_contained({"move", "forward", "ref", "cref", "addressof"}, Name))
    return of(Arguments[0], Depth);
  if (Name == "omp_get_thread_num")
    return apply("thread", {});
  // An iterator is a pointer, and a vector starts with the one to its elements.
  if (Object && isMemberOf(F, {"vector"}) && Name == "begin")
    return of(Object, Depth);
  if (Object && isMemberOf(F, {"__normal_iterator"}) &&
      F->getOverloadedOperator() == OO_Star)
    return load(of(Object, Depth));
  if (Object && isMemberOf(F, {"vector", "array"})) {
    Term Elements = of(Object, Depth);
    if (isMemberOf(F, {"vector"}))
      Elements = load(std::move(Elements));
    if (Name == "data" || Name == "front" || Name == "begin")
      return Elements;
    if (Name == "size")
      return apply("size", {std::move(Elements)});
    if (Name == "at" || F->getOverloadedOperator() == OO_Subscript)
      return plus(std::move(Elements), apply("*", {of(Arguments[0], Depth),
                                                   bytesOf(Call->getType())}));
  }
  if (Unit.Where.isUsers(F->getLocation()) || Object || Arguments.empty() ||
      !Call->isPRValue() || !Call->getType()->isArithmeticType() ||
      Name.starts_with("cu") || Call->getType()->isEnumeralType() ||
      !F->getBuiltinID() || !llvm::all_of(Arguments, [](auto *E) {
        return E->getType()->isArithmeticType();
      }))
    return std::nullopt;
  Term Result = apply(Name, {});
  for (const Expr *Each : Arguments)
    Result.Parts.push_back(of(Each, Depth));
  return Result;
}

Term Terms::of(const Expr *E, unsigned Depth) {
  if (!E || ++Depth > MaxDepth || E->containsErrors() || E->isValueDependent())
    return {};
  E = E->IgnoreParens();
  if (std::optional<int64_t> N =
          E->isPRValue() ? constantOf(E, AST) : std::nullopt)
    return literal(*N);
  if (const auto *Real = dyn_cast<FloatingLiteral>(E))
    return apply("real", {literal(llvm::bit_cast<int64_t>(
                             Real->getValueAsApproximateDouble()))});
  if (const auto *Name = dyn_cast<DeclRefExpr>(E)) {
    const ValueDecl *D = Name->getDecl();
    // An object that is passed by value stays where the caller has it.
    bool IsIndirect = D->getType()->isReferenceType() ||
                      (isa<ParmVarDecl>(D) && D->getType()->isRecordType());
    return IsIndirect ? load(addressOf(D)) : addressOf(D);
  }
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return ofCast(Cast, Depth);
  if (const auto *Op = dyn_cast<UnaryOperator>(E))
    return ofUnary(Op, Depth);
  if (const auto *Op = dyn_cast<BinaryOperator>(E))
    return ofBinary(Op, Depth);
  if (const auto *Member = dyn_cast<MemberExpr>(E))
    return ofMember(Member, Depth);
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E))
    return plus(of(Subscript->getBase(), Depth),
                scaled(of(Subscript->getIdx(), Depth),
                       Subscript->getBase()->getType()));
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E))
    return apply("?", {of(Choice->getCond(), Depth),
                       of(Choice->getTrueExpr(), Depth),
                       of(Choice->getFalseExpr(), Depth)});
  if (const auto *Call = dyn_cast<CallExpr>(E)) {
    std::optional<Term> Pure = ofPureCall(Call, Depth);
    return Pure ? *Pure : load(slotOf(E));
  }
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(E))
    return Construct->getConstructor()->isCopyOrMoveConstructor() &&
                   Construct->getConstructor()->isTrivial()
               ? of(Construct->getArg(0), Depth)
               : slotOf(E);
  if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(E))
    return E->getType()->isScalarType() ? slotOf(E)
                                        : of(Temporary->getSubExpr(), Depth);
  if (const auto *List = dyn_cast<InitListExpr>(E))
    return !E->getType()->isScalarType() ? slotOf(E)
           : List->getNumInits()         ? of(List->getInit(0), Depth)
                                         : literal(0);
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return of(Default->getExpr(), Depth);
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(E))
    return of(Default->getExpr(), Depth);
  if (isa<FullExpr, CXXBindTemporaryExpr, SubstNonTypeTemplateParmExpr,
          CXXStdInitializerListExpr>(E))
    return of(cast<Expr>(*E->child_begin()), Depth);
  if (isa<CXXNewExpr>(E))
    return load(slotOf(E));
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(E))
    return literal(0);
  return isa<CXXThisExpr>(E) ? self() : Term();
}

} // namespace cmem::flow
