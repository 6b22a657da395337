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
#include <set>

using namespace clang;

namespace cmem {
namespace {

/// Also sees the names in types, such as `decltype(table)`.
class OtherMentions : public ConstDynamicRecursiveASTVisitor {
public:
  OtherMentions(ParsedUnit &Unit,
                const llvm::DenseSet<SourceLocation> &Harmless, DeclSet &Found)
      : Unit(Unit), Harmless(Harmless), Found(Found) {}

  bool TraverseDecl(const Decl *D) override {
    return !D || !Unit.Where.isUsers(D->getLocation()) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }
  bool VisitDeclRefExpr(const DeclRefExpr *Name) override {
    if (Unit.isConstant(namedBy(Name)) &&
        !Harmless.contains(Name->getExprLoc()))
      Found.insert(namedBy(Name));
    return true;
  }

private:
  ParsedUnit &Unit;
  const llvm::DenseSet<SourceLocation> &Harmless;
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
  if (const Stmt *Outer = Unit.Graph.findUpwards(
          U.Mention, UseGraph::Ancestor::Declaring, [](const Stmt *S) {
            const auto *Declare = dyn_cast<DeclStmt>(S);
            return isa<UnaryExprOrTypeTraitExpr>(S) ||
                   (Declare && llvm::any_of(Declare->decls(), [](Decl *D) {
                      const auto *V = dyn_cast<VarDecl>(D);
                      return V && keepsExactType(V->getType());
                    }));
          }))
    return isa<UnaryExprOrTypeTraitExpr>(Outer);
  if (keepsExactType(Within->getType()) || !isOnDevice(Within))
    return false;
  AccessPath Path = accessPathOf(U.Mention, {}, Unit.Graph, Unit.AST);
  // Only a cast in C's style may drop the const.
  for (const Stmt *S = U.Mention; S != Path.Last;)
    if (const auto *Cast =
            dyn_cast<CXXNamedCastExpr>(S = Unit.Graph.parentOf(S))) {
      QualType To = Cast->getTypeAsWritten()->getPointeeType();
      if (!isa<CXXConstCastExpr>(Cast) && !To.isNull() &&
          !To.isConstant(Unit.AST))
        return false;
    }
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

/// The names that the user's files spell where the parser never saw them: in
/// skipped code, a string, or a macro's argument that was dropped.
static llvm::StringSet<> findUnparsedNames(ParsedUnit &Unit,
                                           const llvm::StringSet<> &Names) {
  const SourceManager &Sources = Unit.Where.sources();
  std::set<Location> Parsed;
  for (const SourceWatch::Name &Token : Unit.Watch.Names)
    if (Names.contains(Token.Identifier->getName()))
      Parsed.insert(Unit.Where.locate(Sources.getSpellingLoc(Token.Loc)));
  llvm::StringSet<> Found;
  for (FileID File : Unit.Watch.UserFiles) {
    StringRef Text = Sources.getBufferData(File);
    if (llvm::none_of(Names.keys(),
                      [&](StringRef Name) { return Text.contains(Name); }))
      continue;
    for (const RawToken &T : Unit.Where.tokensOf(File))
      if (StringRef Name = T.Text.trim('"');
          Names.contains(Name) &&
          !Parsed.count(Unit.Where.locate(
              Sources.getComposedLoc(File, T.Text.begin() - Text.begin()))))
        Found.insert(Name);
  }
  return Found;
}

DeclSet findMutableConstants(ParsedUnit &Unit, const DeclSet &Code) {
  DeclSet Found;
  // A mention in a template is judged by its instantiations, and needs one.
  llvm::DenseSet<SourceLocation> Harmless;
  for (const ValueDecl *D : Code) {
    for (const Use &U : Unit.Graph[D].Uses) {
      if (!Unit.isConstant(U.Target) || D->isTemplated())
        continue;
      if (isHarmless(Unit, D, U))
        Harmless.insert(U.Mention->getExprLoc());
      else
        Found.insert(U.Target);
    }
  }
  OtherMentions Search(Unit, Harmless, Found);
  for (const Decl *D : Unit.AST.getTranslationUnitDecl()->noload_decls())
    if (!D->isFromASTFile())
      Search.TraverseDecl(D);

  llvm::StringSet<> Names;
  for (const ValueDecl *D : Unit.Constants)
    Names.insert(D->getName());
  llvm::StringSet<> Unparsed = findUnparsedNames(Unit, Names);
  const SourceManager &Sources = Unit.Where.sources();
  for (const ValueDecl *D : Unit.Constants)
    // The const takes the keyword's place, which must be before the name.
    if (Unparsed.contains(D->getName()) ||
        llvm::any_of(D->redecls(), [&](const Decl *Each) {
          const auto *Keyword = Each->getAttr<CUDAConstantAttr>();
          return Keyword && !Keyword->isImplicit() &&
                 Sources.isBeforeInTranslationUnit(Each->getLocation(),
                                                   Keyword->getLocation());
        }))
      Found.insert(D);
  return Found;
}

} // namespace cmem
