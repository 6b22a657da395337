//===- Holders.cpp - A local that keeps an address ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Holders.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace cmem {
namespace {

struct PointerPlace {
  const VarDecl *Local = nullptr;
  /// Null if the local is the pointer.
  const ValueDecl *Member = nullptr;
  /// The statement that sets it, and what an assignment names.
  const Stmt *Setter = nullptr;
  const Expr *Target = nullptr;
};

} // namespace

static PointerPlace placeOf(const AccessPath &Path, const UseGraph &Graph) {
  if (const auto *Assign = dyn_cast<BinaryOperator>(Path.User);
      Assign && Assign->getOpcode() == BO_Assign) {
    const auto *Member = dyn_cast<MemberExpr>(Assign->getLHS());
    const auto *Name = dyn_cast<DeclRefExpr>(
        Member && !Member->isArrow() ? Member->getBase() : Assign->getLHS());
    return {Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr,
            Member ? Member->getMemberDecl() : nullptr, Assign,
            Assign->getLHS()};
  }
  const auto *List = dyn_cast<InitListExpr>(Path.User);
  const auto *Declare = dyn_cast_or_null<DeclStmt>(Graph.parentOf(Path.User));
  const CXXRecordDecl *Class =
      List ? List->getType()->getAsCXXRecordDecl() : nullptr;
  if (!Class || Class->isUnion() || Class->getNumBases() || !Declare ||
      !Declare->isSingleDecl())
    return {};
  for (auto [Field, Init] : llvm::zip(Class->fields(), List->inits()))
    if (Init == Path.Last && !Field->isUnnamedBitField())
      return {dyn_cast<VarDecl>(Declare->getSingleDecl()), Field, Declare};
  return {};
}

/// Whether \p S is in a statement that follows \p Setter in its block.
static bool follows(const Stmt *S, const Stmt *Setter, const UseGraph &Graph) {
  const auto *Block = dyn_cast_or_null<CompoundStmt>(Graph.parentOf(Setter));
  while (S && Graph.parentOf(S) != Block)
    S = Graph.parentOf(S);
  return S && Block &&
         llvm::find(Block->body(), S) > llvm::find(Block->body(), Setter);
}

Holder holderOf(const AccessPath &Path, const ValueDecl *Within,
                UseGraph &Graph, const ASTContext &AST) {
  if (Path.What != AccessPath::Escape || Path.Held.What != Handle::Pointer ||
      !Path.User)
    return {};
  PointerPlace Place = placeOf(Path, Graph);
  if (!Place.Local || !Place.Local->hasLocalStorage() ||
      Place.Local->getType()->isReferenceType())
    return {};
  Holder Found;
  for (const Expr *Mention : Graph.withParents(Within).Mentions) {
    if (namedBy(Mention) != Place.Local)
      continue;
    const Stmt *Parent = Graph.parentOf(Mention);
    while (isa_and_nonnull<ImplicitCastExpr>(Parent))
      Parent = Graph.parentOf(Parent);
    const auto *Member = dyn_cast_or_null<MemberExpr>(Parent);
    if (Place.Member && Member && isa<FieldDecl>(namedBy(Member))) {
      if (Member->getMemberDecl() != Place.Member)
        continue;
      Mention = Member;
    }
    AccessPath Use = accessPathOf(Mention, {}, Graph, AST);
    if (Mention == Place.Target || Use.What == AccessPath::Ignored)
      continue;
    if (Use.What != AccessPath::Load)
      return {};
    if (!follows(Mention, Place.Setter, Graph))
      continue;
    if (Mention->getType()->isPointerType())
      Found.Pointers.push_back(Mention);
    else if (const auto *Launch =
                 dyn_cast_or_null<CUDAKernelCallExpr>(Graph.parentOf(Use.User)))
      Found.Launches.push_back(Launch);
  }
  return Found;
}

} // namespace cmem
