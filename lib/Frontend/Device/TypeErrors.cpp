//===- TypeErrors.cpp - Errors that can change a variable's size ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Clang recovers from an unknown name with `int`, or by dropping a member, a
/// bound or an attribute. So this finds each declaration that a size rests on,
/// and takes any error in the text of one to have changed it.
///
//===----------------------------------------------------------------------===//

#include "Frontend/ParsedUnit.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/DiagnosticLex.h"

using namespace clang;

namespace cmem {
namespace {

class Dependencies : public ConstDynamicRecursiveASTVisitor {
public:
  explicit Dependencies(const VarDecl *Root);

  /// A pointer has one size, whatever it points to.
  bool TraversePointerTypeLoc(PointerTypeLoc, bool) override { return true; }
  bool TraversePointerType(const PointerType *, bool) override { return true; }

  bool VisitTypedefType(const TypedefType *T) override {
    return add(T->getDecl());
  }
  bool VisitUsingType(const UsingType *T) override {
    return add(T->getDecl()->getTargetDecl());
  }
  bool VisitTagType(const TagType *T) override { return addType({T, 0}); }
  bool VisitTemplateSpecializationType(
      const TemplateSpecializationType *T) override {
    add(T->getTemplateName().getAsTemplateDecl());
    if (T->isTypeAlias())
      TraverseType(T->getAliasedType());
    return addType({T, 0});
  }
  bool VisitExpr(const Expr *E) override {
    if (isa<DeclRefExpr, MemberExpr>(E))
      add(namedBy(E));
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(E))
      add(Construct->getConstructor());
    return addType(E->getType());
  }

  llvm::SetVector<const Decl *> Found;
  /// The bodies of their classes' methods, which give no size.
  SmallVector<SourceRange> Bodies;

private:
  bool add(const Decl *D) {
    if (D)
      Found.insert(D);
    return true;
  }
  bool addType(QualType T) {
    const TagDecl *Tag =
        T.isNull() ? nullptr : T->getBaseElementTypeUnsafe()->getAsTagDecl();
    return add(Tag ? Tag->getDefinitionOrSelf() : nullptr);
  }
  void expand(const Decl *D, bool IsRoot);
  void expandRecord(const CXXRecordDecl *Record);
  void addBodies(const DeclContext *Class);
};

} // namespace

Dependencies::Dependencies(const VarDecl *Root) {
  Found.insert_range(Root->redecls());
  size_t Roots = Found.size();
  for (size_t Next = 0; Next < Found.size(); ++Next)
    expand(Found[Next], Next < Roots);
}

void Dependencies::addBodies(const DeclContext *Class) {
  for (const Decl *Member : Class->decls()) {
    if (const auto *Friend = dyn_cast<FriendDecl>(Member))
      Member = Friend->getFriendDecl();
    const FunctionDecl *F = Member ? Member->getAsFunction() : nullptr;
    if (F && F->doesThisDeclarationHaveABody())
      Bodies.push_back(F->getSourceRange());
    if (const auto *Inner = dyn_cast_or_null<CXXRecordDecl>(Member))
      addBodies(Inner);
  }
}

void Dependencies::expandRecord(const CXXRecordDecl *Record) {
  const CXXRecordDecl *Pattern = Record->getTemplateInstantiationPattern();
  addBodies(Pattern ? Pattern : Record);
  add(Pattern);
  if (const auto *Special = dyn_cast<ClassTemplateSpecializationDecl>(Record))
    add(Special->getSpecializedTemplate());
  if (!Record->hasDefinition())
    return;
  for (const CXXBaseSpecifier &Base : Record->bases())
    TraverseTypeLoc(Base.getTypeSourceInfo()->getTypeLoc());
  for (const FieldDecl *Field : Record->fields())
    add(Field);
}

void Dependencies::expand(const Decl *D, bool IsRoot) {
  for (const AlignedAttr *A : D->specific_attrs<AlignedAttr>())
    TraverseAttr(A);
  if (const auto *Template = dyn_cast<TemplateDecl>(D)) {
    for (const Decl *Parameter : *Template->getTemplateParameters())
      TraverseDecl(Parameter);
    add(Template->getTemplatedDecl());
  } else if (const auto *Record = dyn_cast<CXXRecordDecl>(D)) {
    expandRecord(Record);
  } else if (isa<EnumConstantDecl>(D)) {
    // One without a value follows from those before it.
    add(cast<Decl>(D->getDeclContext()));
  } else if (const auto *F = dyn_cast<FunctionDecl>(D)) {
    add(F->getDefinition());
    add(F->getPrimaryTemplate());
    TraverseType(F->getReturnType());
    if (F->isConstexpr())
      TraverseStmt(F->getBody());
  } else if (const auto *Declarator = dyn_cast<DeclaratorDecl>(D)) {
    if (const TypeSourceInfo *Written = Declarator->getTypeSourceInfo())
      TraverseTypeLoc(Written->getTypeLoc());
    addType(Declarator->getType());
    const auto *V = dyn_cast<VarDecl>(D);
    if (const auto *Field = dyn_cast<FieldDecl>(D))
      TraverseStmt(Field->getBitWidth());
    if (V && !IsRoot)
      TraverseStmt(V->getAnyInitializer());
    if (V)
      add(V->getDefinition());
    if (const auto *Special = dyn_cast<VarTemplateSpecializationDecl>(D))
      add(Special->getSpecializedTemplate());
  } else {
    TraverseDecl(D);
  }
}

/// Clang drops a broken specialisation, and takes the primary template.
static bool specializesAny(ParsedUnit &Unit, SourceLocation Error,
                           const Dependencies &Of) {
  Places &Where = Unit.Where;
  SourceRange Range = Where.statementAround({Error, Error});
  ArrayRef<RawToken> Tokens =
      Where.tokensOf(Where.sources().getFileID(Range.getBegin()))
          .drop_front(Where.tokenAt(Range.getBegin()))
          .drop_while([](const RawToken &T) { return !T.Directive.empty(); })
          .take_until(
              [](const RawToken &T) { return T.Text == ";" || T.Text == "{"; });
  if (Tokens.empty() || Tokens.front().Text != "template")
    return false;
  return llvm::any_of(Of.Found, [&](const Decl *D) {
    const auto *Template = dyn_cast<TemplateDecl>(D);
    return Template && Template->getIdentifier() &&
           llvm::any_of(Tokens, [&](const RawToken &T) {
             return T.Text == Template->getName();
           });
  });
}

std::vector<const SourceWatch::Problem *>
findErrorsInType(ParsedUnit &Unit, const VarDecl *V,
                 ArrayRef<const SourceWatch::Problem *> Errors) {
  Dependencies Of(V);
  Places &Where = Unit.Where;
  const SourceManager &Sources = Where.sources();
  auto FileOf = [&](SourceLocation Loc) {
    return Sources.getFileID(Sources.getExpansionLoc(Loc));
  };
  std::vector<const SourceWatch::Problem *> Found;
  for (const SourceWatch::Problem *E : Errors) {
    if (E->Loc.isInvalid() || E->ID == diag::err_pp_hash_error)
      continue;
    bool IsInMethod = llvm::any_of(
        Of.Bodies, [&](SourceRange R) { return Where.isWithin(E->Loc, R); });
    auto IsTouched = [&](const Decl *D) {
      const FunctionDecl *F = D->getAsFunction();
      SourceRange Range = D->getSourceRange();
      if (F)
        return F->isConstexpr() && Where.isWithin(E->Loc, Range);
      // A dropped attribute or bound is outside the declaration's own range.
      if (!isa<ParmVarDecl>(D) && FileOf(D->getLocation()) == FileOf(E->Loc))
        Range = Where.statementAround(Range);
      return !IsInMethod && Where.isWithin(E->Loc, Range);
    };
    if (llvm::any_of(Of.Found, IsTouched) || specializesAny(Unit, E->Loc, Of))
      Found.push_back(E);
  }
  return Found;
}

} // namespace cmem
