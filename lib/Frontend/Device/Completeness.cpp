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
#include "llvm/ADT/StringSet.h"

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
      OpensSkippedBody[D->getLocation()] =
          F && (F->hasSkippedBody() || F->isLateTemplateParsed());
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
  CompletenessCheck(ParsedUnit &Unit, bool Parameters)
      : Unit(Unit), Parameters(Parameters) {}
  std::vector<Gap> run();

private:
  using Problem = SourceWatch::Problem;

  void findWhatMatters();
  const Problem *nearest(SourceLocation Loc) const;
  SmallVector<const Problem *, 1> errorsIn(const ValueDecl *D) const;
  const Problem *rootOf(const Problem *E) const;
  void blame(const Problem *Cause, const Twine &Loss);
  void checkTypes();
  void checkDeviceCode();
  void checkParameters();
  void checkTokens();

  ParsedUnit &Unit;
  bool Parameters;
  std::vector<Gap> Gaps;
  llvm::StringSet<> Blamed;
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

/// The error on \p Loc's line, or else the last before it, or else the first.
const SourceWatch::Problem *
CompletenessCheck::nearest(SourceLocation Loc) const {
  const Problem *Cause = Errors.front();
  Location Lost = Unit.Where.locate(Loc);
  unsigned Best = 0;
  for (const Problem *E : Errors)
    if (Location At = Unit.Where.locate(E->Loc);
        At.File == Lost.File && At.Line <= Lost.Line && At.Line > Best)
      std::tie(Cause, Best) = std::pair(E, At.Line);
  return Cause;
}

SmallVector<const SourceWatch::Problem *, 1>
CompletenessCheck::errorsIn(const ValueDecl *D) const {
  const Definition &Code = Unit.Graph[D];
  auto Inside = llvm::filter_to_vector<1>(Errors, [&](const Problem *E) {
    return Code.D && Unit.Where.isWithin(E->Loc, Code.D->getSourceRange());
  });
  if (!Inside.empty() || !Code.HasErrors)
    return Inside;
  // Clang is silent about the uses of a declaration that it has refused.
  for (const Expr *Mention : Code.Mentions)
    if (namedBy(Mention)->isInvalidDecl())
      return {nearest(namedBy(Mention)->getLocation())};
  return {nearest(D->getLocation())};
}

/// Clang drops a broken alias or template, and then does not know its name.
const SourceWatch::Problem *CompletenessCheck::rootOf(const Problem *E) const {
  Places &Where = Unit.Where;
  const SourceManager &Sources = Where.sources();
  StringRef Name = StringRef(E->Message).split('\'').second.split('\'').first;
  for (const Problem *Earlier : Errors) {
    if (Earlier == E || Name.empty())
      break;
    if (Earlier->Loc.isInvalid() ||
        StringRef(Earlier->Message).contains(quote(Name)))
      continue;
    SourceRange Statement = Where.statementAround({Earlier->Loc, Earlier->Loc});
    ArrayRef<RawToken> Tokens =
        Where.tokensOf(Sources.getFileID(Statement.getBegin()));
    for (size_t At = Where.tokenAt(Statement.getBegin()) + 1;
         At < std::min(Where.tokenAt(Statement.getEnd()), Tokens.size()); ++At)
      if (Tokens[At].Text == Name &&
          llvm::is_contained({"using", "struct", "class"}, Tokens[At - 1].Text))
        return rootOf(Earlier);
  }
  return E;
}

void CompletenessCheck::blame(const Problem *Cause, const Twine &Loss) {
  Cause = rootOf(Cause);
  Gap Found =
      gapAt(Gap::Partial, Unit.Where.locate(Cause->Loc), Cause->Message);
  Found.Message += ("; this " + Loss).str();
  if (Blamed.insert(Found.Subject).second)
    Gaps.push_back(std::move(Found));
}

void CompletenessCheck::checkTypes() {
  for (const ValueDecl *D : Unit.Constants)
    for (const Problem *E : findErrorsInType(Unit, cast<VarDecl>(D), Errors)) {
      blame(E, "may change the size of " + quote(Unit.nameOf(D)));
      Unit.Unsized.insert(D);
    }
  // A library's declarations are not searched for lost tokens.
  for (SourceLocation Loc : Unit.LibraryQualifiers)
    for (const Problem *E : Errors)
      if (Unit.Where.isWithin(E->Loc, Unit.Where.statementAround({Loc, Loc})))
        blame(E, "may hide a __constant__ variable");
}

void CompletenessCheck::checkDeviceCode() {
  for (const ValueDecl *Root : Leading)
    if (isOnDevice(Root))
      for (const ValueDecl *D : Unit.Graph.deviceClosure(Root))
        for (const Problem *E : errorsIn(D))
          blame(E, "hides a part of " + quote(Unit.nameOf(Root)));
  // Under -rdc, any device function may compute an index for another unit.
  for (const ValueDecl *D : Unit.Graph.definitions())
    if (Unit.Mode.Relocatable && isOnDevice(D))
      for (const Problem *E : errorsIn(D))
        blame(E, "hides a part of " + quote(Unit.nameOf(D)));
}

void CompletenessCheck::checkParameters() {
  for (const ValueDecl *D : Unit.ListedKernels) {
    const auto *Kernel = cast<FunctionDecl>(Unit.Graph[D].D);
    std::string Name = quote(Unit.nameOf(Kernel));
    for (const ParmVarDecl *P : Kernel->parameters())
      for (const Problem *E : findErrorsInType(Unit, P, Errors))
        blame(E, "may change the parameters of " + Name);
    if (llvm::any_of(Kernel->parameters(), [](const ParmVarDecl *P) {
          return P->getType()->isRecordType();
        }))
      for (const ValueDecl *Part : Unit.Graph.deviceClosure(D))
        for (const Problem *E : errorsIn(Part))
          blame(E, "hides a part of " + Name);
  }
  Names.insert(&Unit.AST.Idents.get("global"));
}

void CompletenessCheck::checkTokens() {
  Survivors Sound(Unit.Where);
  Sound.TraverseDecl(Unit.AST.getTranslationUnitDecl());
  // A template's pattern is sound though an instantiation of it is not.
  SmallVector<std::pair<SourceRange, const Problem *>> Broken;
  for (const ValueDecl *D : Unit.Graph.patterns())
    for (const Problem *E : errorsIn(D))
      Broken.emplace_back(Unit.Graph[D].D->getSourceRange(), E);

  bool IsSkipped = false;
  for (const SourceWatch::Name &Token : Unit.Watch.Names) {
    IsSkipped = Sound.OpensSkippedBody.lookup_or(Token.Loc, IsSkipped);
    if (IsSkipped || !Names.contains(Token.Identifier) ||
        !Unit.Where.isUsers(Token.Loc))
      continue;
    SmallVector<const Problem *> Causes;
    for (auto [Range, E] : Broken)
      if (Unit.Where.isWithin(Token.Loc, Range))
        Causes.push_back(E);
    if (Causes.empty() && !Sound.Found.contains(Token.Loc)) {
      SourceRange Statement =
          Unit.Where.statementAround({Token.Loc, Token.Loc});
      Causes = llvm::filter_to_vector<6>(Errors, [&](const Problem *E) {
        return Unit.Where.isWithin(E->Loc, Statement);
      });
      if (Causes.empty())
        Causes = {nearest(Token.Loc)};
    }
    StringRef Name = Token.Identifier->getName();
    for (const Problem *Cause : Causes)
      blame(Cause, (Name == "constant" ? "hides a __constant__ variable"
                    : Name == "global" ? "hides a kernel"
                                       : "hides a use of " + quote(Name)) +
                       " on line " + Twine(Unit.Where.locate(Token.Loc).Line));
  }
}

std::vector<Gap> CompletenessCheck::run() {
  for (const Problem &E : Unit.Watch.Errors)
    if (!leavesAstWhole(E.ID))
      Errors.push_back(&E);
  auto Doubts = llvm::to_vector(llvm::make_pointer_range(Unit.Watch.Doubts));
  // Its own initialiser gives a variable no other size.
  for (const ValueDecl *D : Doubts.empty() ? DeclSet() : Unit.Constants) {
    for (const Problem *E : findErrorsInType(Unit, cast<VarDecl>(D), Doubts)) {
      if (*Unit.Where.sources().getCharacterData(E->Loc) == '=' &&
          Unit.Where.isWithin(E->Loc, D->getSourceRange()))
        continue;
      if (const Expr *Init = cast<VarDecl>(D)->getInit();
          Init && Unit.Where.isWithin(E->Loc, Init->getSourceRange()))
        continue;
      blame(E, "may change the size of " + quote(Unit.nameOf(D)));
      Unit.Unsized.insert(D);
    }
  }
  if (Errors.empty())
    return Gaps;
  if (Unit.AST.getDiagnostics().hasFatalErrorOccurred()) {
    blame(Errors.back(), "stopped the parse");
    return Gaps;
  }

  findWhatMatters();
  // To a host compiler, a constant's declaration gives no size.
  if (!Unit.Mode.HostOnly)
    checkTypes();
  checkDeviceCode();
  if (Parameters)
    checkParameters();
  checkTokens();
  if (HasNamelessReader)
    for (const Problem *E : Errors)
      blame(E, "may hide a call of a functor that reads a constant");
  return Gaps;
}

std::vector<Gap> findHarmfulErrors(ParsedUnit &Unit, bool Parameters) {
  return CompletenessCheck(Unit, Parameters).run();
}

} // namespace cmem
