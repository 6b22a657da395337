//===- AccessPath.cpp - What becomes of a variable's name -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AccessPath.h"

using namespace clang;

namespace cmem {

uint64_t sizeOf(QualType T, const ASTContext &AST) {
  if (T->isDependentType() || T->isIncompleteType() || T->containsErrors() ||
      !T->isObjectType() || !T->isConstantSizeType())
    return 0;
  const RecordDecl *Record = T->getBaseElementTypeUnsafe()->getAsRecordDecl();
  return Record && Record->isInvalidDecl()
             ? 0
             : AST.getTypeSizeInChars(T).getQuantity();
}

bool holdsArray(QualType T) {
  const CXXRecordDecl *Record = T->getAsCXXRecordDecl();
  if (!Record || !Record->hasDefinition())
    return T->isArrayType();
  return llvm::any_of(Record->fields(),
                      [](auto *F) { return holdsArray(F->getType()); }) ||
         llvm::any_of(Record->bases(),
                      [](const auto &B) { return holdsArray(B.getType()); });
}

std::optional<int64_t> constantOf(const Expr *E, const ASTContext &AST) {
  Expr::EvalResult Result;
  if (E->isValueDependent() || !E->getType()->isIntegralOrEnumerationType() ||
      !E->EvaluateAsInt(Result, AST))
    return std::nullopt;
  return Result.Val.getInt().tryExtValue();
}

std::optional<int64_t> offsetOf(const ValueDecl *Member,
                                const ASTContext &AST) {
  const auto *Field = dyn_cast<FieldDecl>(Member);
  if (!Field || Field->isBitField() || Field->getParent()->isInvalidDecl() ||
      Field->getParent()->isDependentContext())
    return std::nullopt;
  return AST.getFieldOffset(Field) / AST.getCharWidth();
}

namespace {

class Climber {
public:
  Climber(const Expr *Mention, Handle Held, const UseGraph &Graph,
          const ASTContext &AST)
      : Graph(Graph), AST(AST) {
    F.Held = Held;
    F.Last = Mention;
  }
  /// Returns whether \p Parent has the handle too. If not, the path ends.
  bool step(const Stmt *Parent);

  AccessPath F;

private:
  bool end(AccessPath::Kind What) {
    F.What = What;
    return false;
  }
  bool convert(Handle::Kind From, Handle::Kind To) {
    if (F.Held.What != From)
      return end(AccessPath::Escape);
    F.Held.What = To;
    return true;
  }
  bool write() {
    return end(F.Held.What == Handle::Object ? AccessPath::Store
                                             : AccessPath::Escape);
  }
  void move(std::optional<int64_t> Bytes);
  void moveBy(const Expr *Elements, int Sign);
  bool stepCast(const CastExpr &Cast);
  bool stepBinary(const BinaryOperator &Op);
  bool stepCall(const CallExpr &Call);

  const UseGraph &Graph;
  const ASTContext &AST;
};

} // namespace

void Climber::move(std::optional<int64_t> Bytes) {
  Handle &H = F.Held;
  if (H.Offset && !Bytes) {
    QualType Array = F.Last->IgnoreParenImpCasts()->getType();
    H.ArrayOffset = Array->isConstantArrayType() ? *H.Offset : 0;
    if (Array->isConstantArrayType())
      H.ArrayBytes = sizeOf(Array, AST);
  }
  H.Offset =
      H.Offset && Bytes ? std::optional(*H.Offset + *Bytes) : std::nullopt;
}

void Climber::moveBy(const Expr *Elements, int Sign) {
  std::optional<int64_t> Count = constantOf(Elements, AST);
  QualType Element = F.Last->getType()->getPointeeType();
  move(Count && !Element.isNull()
           ? std::optional<int64_t>(Sign * *Count * sizeOf(Element, AST))
           : std::nullopt);
}

bool Climber::stepCast(const CastExpr &Cast) {
  switch (Cast.getCastKind()) {
  case CK_ArrayToPointerDecay:
    return convert(Handle::Object, Handle::Pointer);
  case CK_LValueToRValue:
  case CK_LValueToRValueBitCast:
    return F.Held.What == Handle::Object
               ? end(AccessPath::Load)
               : convert(Handle::PointerObject, Handle::Pointer);
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
    move(std::nullopt);
    return true;
  case CK_NoOp:
  case CK_BitCast:
  case CK_LValueBitCast: {
    QualType To = Cast.getType();
    if (F.Held.What == Handle::Pointer)
      To = To->getPointeeType();
    F.Held.IsConstView = !To.isNull() && To.isConstant(AST);
    return true;
  }
  case CK_ToVoid:
  case CK_PointerToBoolean:
    return end(AccessPath::Ignored);
  default:
    return end(AccessPath::Escape);
  }
}

bool Climber::stepBinary(const BinaryOperator &Op) {
  bool IsLeft = Op.getLHS() == F.Last;
  if (Op.isAssignmentOp())
    return IsLeft ? write() : end(AccessPath::Escape);
  if (Op.isCommaOp() && !IsLeft)
    return true;
  if (Op.isPtrMemOp() && IsLeft) {
    if (Op.getOpcode() == BO_PtrMemI &&
        !convert(Handle::Pointer, Handle::Object))
      return false;
    move(std::nullopt);
    return !Op.getRHS()->getType()->isMemberFunctionPointerType() ||
           end(AccessPath::Escape);
  }
  // Only an operation that is known to drop the handle may be ignored.
  if (!Op.isAdditiveOp() || !Op.getType()->isPointerType())
    return end(Op.isCommaOp() || Op.isComparisonOp() || Op.isLogicalOp() ||
                       (Op.isAdditiveOp() && !Op.isTypeDependent())
                   ? AccessPath::Ignored
                   : AccessPath::Escape);
  moveBy(IsLeft ? Op.getRHS() : Op.getLHS(), Op.getOpcode() == BO_Sub ? -1 : 1);
  return true;
}

bool Climber::stepCall(const CallExpr &Call) {
  ArrayRef<const Expr *> Args(Call.getArgs(), Call.getNumArgs());
  F.Index = llvm::find(Args, F.Last) - Args.begin();
  if (F.Index == Args.size())
    return end(AccessPath::Escape);
  const FunctionDecl *Callee = Call.getDirectCallee();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  // A member operator has its object as the first argument.
  unsigned Hidden = Method && isa<CXXOperatorCallExpr>(Call);
  if (Hidden && Method->isTrivial() && F.Held.What == Handle::Object)
    return end(F.Index ? AccessPath::Load : AccessPath::Store);
  if (Callee && Callee->getDefinition())
    Callee = Callee->getDefinition();
  if (Callee && F.Index >= Hidden && F.Index - Hidden < Callee->getNumParams())
    F.Receiver = Callee->getParamDecl(F.Index - Hidden);
  return end(AccessPath::Argument);
}

bool Climber::step(const Stmt *Parent) {
  F.User = Parent;
  if (!Parent)
    return end(AccessPath::Escape);
  if (isa<ParenExpr, FullExpr, CXXDefaultArgExpr, SubstNonTypeTemplateParmExpr,
          ConditionalOperator>(Parent))
    return true;
  if (isa<MaterializeTemporaryExpr>(Parent))
    return convert(Handle::Pointer, Handle::PointerObject);
  if (const auto *Cast = dyn_cast<CastExpr>(Parent))
    return stepCast(*Cast);
  if (const auto *Op = dyn_cast<BinaryOperator>(Parent))
    return stepBinary(*Op);
  if (const auto *Call = dyn_cast<CallExpr>(Parent))
    return stepCall(*Call);
  if (const auto *Op = dyn_cast<UnaryOperator>(Parent)) {
    if (Op->getOpcode() == UO_AddrOf)
      return convert(Handle::Object, Handle::Pointer);
    if (Op->getOpcode() == UO_Deref)
      return convert(Handle::Pointer, Handle::Object);
    return Op->isIncrementDecrementOp() ? write() : end(AccessPath::Escape);
  }
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(Parent)) {
    moveBy(Subscript->getIdx(), 1);
    return convert(Handle::Pointer, Handle::Object);
  }
  if (const auto *Member = dyn_cast<MemberExpr>(Parent)) {
    if (Member->isArrow() && !convert(Handle::Pointer, Handle::Object))
      return false;
    if (!isa<FieldDecl>(Member->getMemberDecl()))
      return end(AccessPath::Escape);
    move(offsetOf(Member->getMemberDecl(), AST));
    return true;
  }
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(Parent)) {
    const CXXConstructorDecl *Constructor = Construct->getConstructor();
    return end(Constructor->isCopyOrMoveConstructor() &&
                       Constructor->isTrivial() && F.Held.What == Handle::Object
                   ? AccessPath::Load
                   : AccessPath::Escape);
  }
  if (const auto *Declare = dyn_cast<DeclStmt>(Parent))
    for (const Decl *D : Declare->decls())
      if (const auto *V = dyn_cast<VarDecl>(D); V && V->getInit() == F.Last)
        F.Receiver = V;
  // The last statement of `({ ... })` is its value.
  const auto *Block = dyn_cast<CompoundStmt>(Parent);
  bool IsDropped =
      isa<ForStmt>(Parent) ||
      (Block && !(Block->body_back() == F.Last &&
                  isa_and_nonnull<StmtExpr>(Graph.parentOf(Block))));
  return end(F.Receiver  ? AccessPath::Bound
             : IsDropped ? AccessPath::Ignored
                         : AccessPath::Escape);
}

AccessPath accessPathOf(const Expr *Mention, Handle Held, const UseGraph &Graph,
                        const ASTContext &AST) {
  Climber C(Mention, Held, Graph, AST);
  while (C.step(Graph.parentOf(C.F.Last)))
    C.F.Last = cast<Expr>(C.F.User);
  return C.F;
}

} // namespace cmem
