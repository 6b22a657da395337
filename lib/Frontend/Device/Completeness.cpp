//===- Completeness.cpp - Whether an error can hide something -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// After an error Clang drops statements and declarations without a word. So
/// this takes each token that names something of interest and asks whether the
/// AST still has a node there.
///
//===----------------------------------------------------------------------===//

#include "Frontend/ParsedUnit.h"
#include "cmem/Support/Wording.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/DiagnosticSema.h"

using namespace clang;

namespace cmem {
namespace {

/// Collects the places at which the AST has a sound name.
class Survivors : public ConstDynamicRecursiveASTVisitor {
public:
  explicit Survivors(Places &Where) : Where(Where) {}

  bool TraverseDecl(const Decl *D) override {
    return !D || D->isInvalidDecl() || D->isFromASTFile() ||
           (!isa<TranslationUnitDecl>(D) && !Where.isUsers(D->getLocation())) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }
  bool TraverseRecoveryExpr(const RecoveryExpr *) override { return true; }
  bool VisitDecl(const Decl *D) override {
    for (const Attr *A : D->attrs())
      add(A->getLocation());
    const auto *F = dyn_cast<FunctionDecl>(D);
    F = F ? F : dyn_cast_or_null<FunctionDecl>(D->getDeclContext());
    if (!isa<TemplateDecl>(D))
      OpensSkippedBody[D->getLocation()] = F && F->hasSkippedBody();
    // An explicit instantiation has no node of its own.
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(D))
      for (const FunctionDecl *Each : Template->specializations())
        if (isTemplateExplicitInstantiationOrSpecialization(
                Each->getTemplateSpecializationKind()))
          add(Each->getPointOfInstantiation());
    return add(D->getLocation());
  }
  bool VisitExpr(const Expr *E) override {
    if (const auto *Member = dyn_cast<CXXDependentScopeMemberExpr>(E))
      add(Member->getMemberLoc());
    if (const auto *Name = dyn_cast<DeclRefExpr>(E))
      add(Name->getLocation());
    if (const auto *Name = dyn_cast<OverloadExpr>(E))
      add(Name->getNameLoc());
    if (const auto *Name = dyn_cast<DependentScopeDeclRefExpr>(E))
      add(Name->getLocation());
    return add(E->getExprLoc());
  }
  bool VisitTypeLoc(TypeLoc T) override {
    add(T.getBeginLoc());
    return add(T.getEndLoc());
  }

  llvm::DenseSet<SourceLocation> Found;
  /// By the name of each declaration. The host side skips device functions.
  llvm::DenseMap<SourceLocation, bool> OpensSkippedBody;

private:
  bool add(SourceLocation Loc) {
    Found.insert(Loc);
    return true;
  }
  Places &Where;
};

class CompletenessCheck {
public:
  explicit CompletenessCheck(ParsedUnit &Unit) : Unit(Unit) {}
  std::optional<std::string> run();

private:
  using Problem = SourceWatch::Problem;

  void findWhatMatters();
  const Problem *errorIn(const ValueDecl *D) const;
  std::string blame(const Problem *Cause, const Twine &Loss);

  ParsedUnit &Unit;
  std::vector<const Problem *> Errors;
  /// Functions that lead to a constant or a kernel.
  DeclSet Leading;
  llvm::DenseSet<const IdentifierInfo *> Names;
  /// A constant is read by an operator or a lambda, which no token names.
  bool HasNamelessReader = false;
};

} // namespace

/// These are about where code may run, and leave the AST whole.
static bool leavesAstWhole(unsigned ID) {
  return llvm::is_contained<unsigned>(
      {diag::err_ref_bad_target, diag::err_cuda_device_exceptions,
       diag::err_va_arg_in_device, diag::err_target_unsupported_type,
       diag::err_cuda_vla, diag::err_capture_bad_target},
      ID);
}

void CompletenessCheck::findWhatMatters() {
  DeclSet Code = Unit.Graph.definitions();
  Code.insert_range(Unit.Graph.patterns());
  llvm::DenseMap<const ValueDecl *, SmallVector<const ValueDecl *>> Users;
  for (const ValueDecl *D : Code)
    for (const Use &U : Unit.Graph[D].Uses)
      Users[U.Target].push_back(D);
  Leading = Unit.Constants;
  for (size_t Next = 0; Next < Leading.size(); ++Next)
    for (const ValueDecl *User : Users.lookup(Leading[Next]))
      if (isOnDevice(User))
        Leading.insert(User);

  bool HasTemplateReader = false;
  for (const ValueDecl *D : Leading) {
    Names.insert(D->getIdentifier());
    HasNamelessReader |= !D->getIdentifier();
  }
  auto AddIfKernel = [&](const ValueDecl *D) {
    // A kernel that is defined elsewhere, or not yet instantiated, may read.
    if (isKernel(D) && (!Unit.Graph[D].D || D->isTemplated()))
      Names.insert(D->getIdentifier());
    HasTemplateReader |= isKernel(D) && D->isTemplated();
  };
  for (const ValueDecl *D : Code)
    AddIfKernel(D);
  for (const Decl *D : Unit.AST.getTranslationUnitDecl()->noload_decls())
    if (const auto *F = dyn_cast<FunctionDecl>(D))
      AddIfKernel(F);
  // Any template may be on the way to one that reads, or is, a constant.
  for (const Decl *D : Unit.Graph.landmarks()) {
    const auto *Template = dyn_cast<VarTemplateDecl>(D);
    if (Template && !isOnHost(Template->getTemplatedDecl())) {
      Names.insert(Template->getIdentifier());
      HasTemplateReader = true;
    }
  }
  if (HasTemplateReader || HasNamelessReader)
    for (const ValueDecl *D : Unit.Graph.patterns())
      Names.insert(D->getIdentifier());
  Names.insert(&Unit.AST.Idents.get("constant"));
}

const SourceWatch::Problem *
CompletenessCheck::errorIn(const ValueDecl *D) const {
  const Decl *Defined = Unit.Graph[D].D;
  const SourceManager &Sources = Unit.Where.sources();
  for (const Problem *E : Errors)
    if (Defined && E->Loc.isValid() && Defined->getSourceRange().isValid() &&
        Sources.isPointWithin(E->Loc, Defined->getBeginLoc(),
                              Defined->getEndLoc()))
      return E;
  return Unit.Graph[D].HasErrors ? Errors.front() : nullptr;
}

std::string CompletenessCheck::blame(const Problem *Cause, const Twine &Loss) {
  return describeProblem(Unit.Where.locate(Cause->Loc),
                         Cause->Message + "; this " + Loss);
}

std::optional<std::string> CompletenessCheck::run() {
  for (const Problem &E : Unit.Watch.Errors)
    if (!leavesAstWhole(E.ID))
      Errors.push_back(&E);
  if (Errors.empty())
    return std::nullopt;
  if (Unit.AST.getDiagnostics().hasFatalErrorOccurred())
    return blame(Errors.back(), "stopped the parse");
  findWhatMatters();
  if (HasNamelessReader)
    return blame(Errors.front(),
                 "may hide a call of a functor that reads a constant");

  for (const ValueDecl *Root : Leading)
    if (isOnDevice(Root))
      for (const ValueDecl *D : Unit.Graph.deviceClosure(Root))
        if (const Problem *E = errorIn(D))
          return blame(E, "hides a part of " + quote(Unit.nameOf(Root)));
  // Under -rdc, any device function may compute an index for another unit.
  for (const ValueDecl *D : Unit.Graph.definitions())
    if (const Problem *E =
            Unit.Mode.Relocatable && isOnDevice(D) ? errorIn(D) : nullptr)
      return blame(E, "hides a part of " + quote(Unit.nameOf(D)));

  Survivors Sound(Unit.Where);
  Sound.TraverseDecl(Unit.AST.getTranslationUnitDecl());
  const SourceManager &Sources = Unit.Where.sources();
  // A template's pattern is sound though an instantiation of it is not.
  SmallVector<SourceRange> Broken;
  for (const ValueDecl *D : Unit.Graph.patterns())
    if (errorIn(D))
      Broken.push_back(Unit.Graph[D].D->getSourceRange());
  bool IsSkipped = false;
  for (const SourceWatch::Name &Token : Unit.Watch.Names) {
    IsSkipped = Sound.OpensSkippedBody.lookup_or(Token.Loc, IsSkipped);
    if (IsSkipped || !Names.contains(Token.Identifier) ||
        !Unit.Where.isUsers(Token.Loc))
      continue;
    if (Sound.Found.contains(Token.Loc) &&
        llvm::none_of(Broken, [&](SourceRange R) {
          return Sources.isPointWithin(Token.Loc, R.getBegin(), R.getEnd());
        }))
      continue;
    // The error on the token's line, or else the last before it.
    const Problem *Cause = Errors.front();
    Location Lost = Unit.Where.locate(Token.Loc);
    for (const Problem *E : Errors)
      if (Location At = Unit.Where.locate(E->Loc);
          At.File == Lost.File && At.Line <= Lost.Line)
        Cause = E;
    StringRef Name = Token.Identifier->getName();
    return blame(Cause, (Name == "constant" ? "hides a __constant__ variable"
                                            : "hides a use of " + quote(Name)) +
                            " on line " + Twine(Lost.Line));
  }
  return std::nullopt;
}

std::optional<std::string> findHarmfulError(ParsedUnit &Unit) {
  return CompletenessCheck(Unit).run();
}

} // namespace cmem
