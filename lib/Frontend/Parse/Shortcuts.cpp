//===- Shortcuts.cpp - Library code that need not be parsed ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Shortcuts.h"
#include "Frontend/Device/UseGraph.h"
#include "Frontend/Host/CudaApi.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace cmem {

bool isDispensable(const FunctionDecl *F) {
  // A number may become a block's extent, and such bodies are cheap.
  QualType Result = F->getReturnType().getNonReferenceType();
  return !F->isDependentContext() && !isOnDevice(F) &&
         (F->isInlined() || F->getLexicalDeclContext()->isRecord()) &&
         !Result->isIntegralOrEnumerationType();
}

Shortcuts::Shortcuts(CompilerInstance &Compiler, const IncludeStack &Stack)
    : Compiler(Compiler), Stack(Stack) {}

/// The toolkit and the C++ library name nothing of the user's, wherever they
/// are included.
bool Shortcuts::isInHarmlessFile() const {
  if (!Stack.isOutside())
    return false;
  return !HasBegun || Stack.owner() == Owner::Toolkit ||
         (Stack.owner() == Owner::Platform &&
          Stack.open().back().Ref->getName().contains("/c++/"));
}

void Shortcuts::onToken(const Token &T) {
  if (T.isOneOf(tok::kw_template, tok::eof))
    Compiler.getLangOpts().DelayedTemplateParsing =
        T.isNot(tok::eof) && isInHarmlessFile();
  if (HasBegun)
    return;
  bool FollowsTwo = Parentheses >= 2;
  Parentheses = T.is(tok::l_paren) ? Parentheses + 1 : 0;
  bool Begins = T.is(tok::lesslessless), IsConstant = false;
  bool IsSkipping = LastSkipped && !LastSkipped->hasSkippedBody();
  if (T.is(tok::identifier)) {
    StringRef Name = T.getIdentifierInfo()->getName();
    IsConstant = FollowsTwo && Name == "constant";
    Begins = IsConstant || (FollowsTwo && Name == "global") ||
             (Name.starts_with("cuda") && findCudaFunction(Name));
    if (IsSkipping)
      InSkipped.insert(T.getIdentifierInfo());
  }
  if (!Begins)
    return;
  const SourceManager &Sources = Compiler.getSourceManager();
  SourceLocation Loc = Sources.getExpansionLoc(T.getLocation());
  if (!IsConstant &&
      Stack.Owners.of(Sources.getFilename(Loc),
                      Sources.isInSystemHeader(Loc)) == Owner::Toolkit)
    return;
  HasBegun = true;
  TooFar |= IsSkipping;
}

/// \p F may read a constant or launch, and was declared in time for a skipped
/// body to call it.
void Shortcuts::checkCallers(const FunctionDecl *F) {
  const FunctionDecl *First = F->getFirstDecl();
  if (First == F || isOnDevice(F) ||
      F->getTemplateSpecializationKind() == TSK_ExplicitSpecialization)
    return;
  const SourceManager &Sources = Compiler.getSourceManager();
  if (Stack.isOutside(First->getLocation())) {
    TooFar |= !Stack.isOutside(F->getLocation());
    return;
  }
  const NamedDecl *Named = F;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(F))
    Named = Method->getParent();
  TooFar |= LastSkipped && InSkipped.contains(Named->getIdentifier()) &&
            Sources.isBeforeInTranslationUnit(First->getLocation(),
                                              LastSkipped->getLocation());
}

bool Shortcuts::skips(const FunctionDecl *F) {
  if (HasBegun)
    checkCallers(F);
  // Clang asks about instantiations too.
  if (!isInHarmlessFile() || F->isTemplateInstantiation() ||
      !isDispensable(F) || !Stack.isOutside(F->getLocation()) ||
      (HasBegun && !isStock(F)))
    return false;
  if (!HasBegun)
    LastSkipped = F;
  return true;
}

/// In a namespace of the toolkit or of the C++ library. A global type such as
/// float3 can have operators of the user's.
bool Shortcuts::isStock(const Decl *D) const {
  const SourceManager &Sources = Compiler.getSourceManager();
  SourceLocation Loc = Sources.getExpansionLoc(D->getLocation());
  return Loc.isValid() && Sources.isInSystemHeader(Loc) &&
         !D->getDeclContext()
              ->getEnclosingNamespaceContext()
              ->isTranslationUnit() &&
         (isStandard(D) ||
          Stack.Owners.of(Sources.getFilename(Loc)) == Owner::Toolkit);
}

bool Shortcuts::involvesUser(const TemplateArgument &Argument) {
  switch (Argument.getKind()) {
  case TemplateArgument::Null:
  case TemplateArgument::NullPtr:
  case TemplateArgument::Integral:
    return false;
  case TemplateArgument::Pack:
    return llvm::any_of(Argument.pack_elements(),
                        [&](const auto &Each) { return involvesUser(Each); });
  case TemplateArgument::Type: {
    QualType T = Argument.getAsType().getCanonicalType();
    if (T->isPointerOrReferenceType())
      return involvesUser(T->getPointeeType());
    if (T->isArrayType())
      return involvesUser(QualType(T->getBaseElementTypeUnsafe(), 0));
    const TagDecl *Tag = T->getAsTagDecl();
    return Tag ? involvesUser(Tag) : !T->isBuiltinType();
  }
  case TemplateArgument::Template: {
    const TemplateDecl *Template = Argument.getAsTemplate().getAsTemplateDecl();
    return !Template || !isStock(Template);
  }
  default:
    return true;
  }
}

bool Shortcuts::involvesUser(const Decl *D) {
  if (auto Found = Involves.find(D); Found != Involves.end())
    return Found->second;
  const TemplateArgumentList *Arguments = nullptr;
  if (const auto *F = dyn_cast<FunctionDecl>(D))
    Arguments = F->getTemplateSpecializationArgs();
  else if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(D))
    Arguments = &Class->getTemplateArgs();
  const DeclContext *Owner = D->getDeclContext()->getRedeclContext();
  bool Result =
      !isStock(D) ||
      (!Owner->isFileContext() && involvesUser(cast<Decl>(Owner))) ||
      (Arguments && llvm::any_of(Arguments->asArray(), [&](const auto &Each) {
         return involvesUser(Each);
       }));
  return Involves[D] = Result;
}

void Shortcuts::holdBack() {
  Sema &Actions = Compiler.getSema();
  // While it instantiates, Clang is working through the list.
  if (Actions.inTemplateInstantiation())
    return;
  auto &Pending = Actions.PendingInstantiations;
  Pending.erase(
      std::remove_if(Pending.begin() + std::min(Examined, Pending.size()),
                     Pending.end(),
                     [&](const auto &Entry) {
                       const auto *F = dyn_cast<FunctionDecl>(Entry.first);
                       if (!F || F->isDefined() || involvesUser(F))
                         return false;
                       Held.try_emplace(F->getCanonicalDecl(), Entry.second);
                       return true;
                     }),
      Pending.end());
  Examined = Pending.size();
}

bool Shortcuts::putOff(const FunctionDecl *F) const {
  return !F->hasBody() &&
         (Held.contains(F->getCanonicalDecl()) ||
          llvm::any_of(F->redecls(), [](const FunctionDecl *Each) {
            return Each->hasSkippedBody() && isOnHost(Each);
          }));
}

bool Shortcuts::supply(const FunctionDecl *F) {
  auto Found = Held.find(F->getCanonicalDecl());
  if (Found == Held.end())
    return F->hasBody();
  SourceLocation Point = Found->second;
  Held.erase(Found);
  Sema &Actions = Compiler.getSema();
  // Clang has closed the unit, and a template's body may not be parsed yet.
  Actions.TUScope = Actions.getCurScope();
  Actions.InstantiateFunctionDefinition(Point, const_cast<FunctionDecl *>(F),
                                        /*Recursive=*/true);
  Actions.PerformPendingInstantiations();
  return true;
}

} // namespace cmem
