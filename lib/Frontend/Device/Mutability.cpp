//===- Mutability.cpp - Which variables could be const --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A variable can be const only if each mention of it is known to mean the same
/// afterwards. So this lists the harmless mentions, and then looks for any
/// other.
///
//===----------------------------------------------------------------------===//

#include "AccessPath.h"
#include "Frontend/ParsedUnit.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"

using namespace clang;

namespace cmem {
namespace {

/// Also sees the names in types, such as `decltype(table)`.
class OtherMentions : public ConstDynamicRecursiveASTVisitor {
public:
  OtherMentions(ParsedUnit &Unit, const llvm::DenseSet<const Expr *> &Judged,
                DeclSet &Found)
      : Unit(Unit), Judged(Judged), Found(Found) {}

  bool TraverseDecl(const Decl *D) override {
    return !D || !Unit.Where.isUsers(D->getLocation()) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Name) override {
    if (Unit.isConstant(namedBy(Name)) && !Judged.contains(Name))
      Found.insert(namedBy(Name));
    return true;
  }

private:
  ParsedUnit &Unit;
  const llvm::DenseSet<const Expr *> &Judged;
  DeclSet &Found;
};

/// Likewise, for one parameter.
class MentionsOf : public ConstDynamicRecursiveASTVisitor {
public:
  explicit MentionsOf(const ParmVarDecl *P) : P(P) {}

  bool VisitDeclRefExpr(const DeclRefExpr *Name) override {
    if (Name->getDecl() == P)
      Found.push_back(Name);
    return true;
  }

  SmallVector<const Expr *> Found;

private:
  const ParmVarDecl *P;
};

} // namespace

static bool keepsExactType(QualType T) {
  const AutoType *Deduced = T->getContainedAutoType();
  return Deduced && Deduced->isDecltypeAuto();
}

static bool isHarmless(ParsedUnit &Unit, const ValueDecl *Within,
                       const Use &U) {
  const Stmt *Parent = Unit.Graph.parentOf(U.Mention);
  for (const Stmt *S = Parent; S; S = Unit.Graph.parentOf(S)) {
    if (isa<UnaryExprOrTypeTraitExpr>(S))
      return true;
    if (const auto *Declare = dyn_cast<DeclStmt>(S))
      for (const Decl *D : Declare->decls())
        if (const auto *V = dyn_cast<VarDecl>(D);
            V && keepsExactType(V->getType()))
          return false;
  }
  if (keepsExactType(Within->getType()) || !isOnDevice(Within))
    return false;
  AccessPath Path = accessPathOf(U.Mention, {}, Unit.Graph, Unit.AST);
  return Path.What == AccessPath::Load || Path.What == AccessPath::Ignored ||
         Path.Held.IsConstView;
}

bool canBeConst(ParsedUnit &Unit, const FunctionDecl *F, const ParmVarDecl *P) {
  MentionsOf All(P);
  All.TraverseDecl(F);
  const auto *Kernel = F->getCanonicalDecl();
  llvm::DenseSet<const Expr *> InBody(llvm::from_range,
                                      Unit.Graph.withParents(Kernel).Mentions);
  return llvm::all_of(All.Found, [&](const Expr *Mention) {
    return InBody.contains(Mention) &&
           isHarmless(Unit, F, {P, Mention, /*IsEvaluated=*/true});
  });
}

DeclSet findMutableConstants(ParsedUnit &Unit, const DeclSet &Code) {
  DeclSet Found;
  llvm::DenseSet<const Expr *> Judged;
  for (const ValueDecl *D : Code) {
    for (const Use &U : Unit.Graph[D].Uses) {
      if (!Unit.isConstant(U.Target))
        continue;
      Judged.insert(U.Mention);
      // A template's instantiations speak for it.
      if (!D->isTemplated() && !isHarmless(Unit, D, U))
        Found.insert(U.Target);
    }
  }
  OtherMentions Search(Unit, Judged, Found);
  for (const Decl *D : Unit.AST.getTranslationUnitDecl()->noload_decls())
    if (!D->isFromASTFile())
      Search.TraverseDecl(D);
  return Found;
}

} // namespace cmem
