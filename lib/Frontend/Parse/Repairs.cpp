//===- Repairs.cpp - Parsing again where only nvcc agrees -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Repairs.h"
#include "Dialect.h"
#include "Frontend/Device/UseGraph.h"
#include "Frontend/Parse/NvccMacros.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Scope.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"
#include "llvm/ADT/StringSwitch.h"

using namespace clang;

namespace cmem {

constexpr StringRef SharedKeyword = "__shared__";
/// A patched token is overwritten with this macro, so that every offset stays.
constexpr StringRef PatchMark = "$";

namespace {

/// Defines what the mark expands to, anew at each place.
class PatchExpander : public PPCallbacks {
public:
  using ByFile = std::map<std::string, std::map<size_t, Repairs::Patch>>;

  PatchExpander(Preprocessor &PP, ByFile Patches)
      : PP(PP), Patches(std::move(Patches)) {
    PP.appendDefMacroDirective(PP.getIdentifierInfo(PatchMark),
                               makeMacro(PP, Body));
  }

  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    if (Name.getIdentifierInfo()->getName() != PatchMark)
      return;
    const SourceManager &Sources = PP.getSourceManager();
    SourceLocation Loc = Sources.getSpellingLoc(Name.getLocation());
    const auto &InFile = Patches[Sources.getFilename(Loc).str()];
    auto Found = InFile.find(Sources.getFileOffset(Loc));
    PP.appendDefMacroDirective(PP.getIdentifierInfo(Body),
                               makeMacro(PP, Found == InFile.end()
                                                 ? PatchMark
                                                 : Found->second.Tokens));
  }

private:
  static constexpr StringRef Body = "__cmem_patch";
  Preprocessor &PP;
  ByFile Patches;
};

} // namespace

void Repairs::patch(const SourceManager &Sources, SourceLocation Loc,
                    size_t Length, const Twine &Tokens) {
  auto [File, Offset] = Sources.getDecomposedLoc(Loc);
  if (OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(File);
      Ref && Length && !Sources.isInSystemHeader(Loc))
    Progress |= Patches[Ref->getName().str()]
                    .try_emplace(Offset, Patch{Length, Tokens.str()})
                    .second;
}

static StringRef wordAt(const SourceManager &Sources, SourceLocation Loc) {
  auto [File, Offset] = Sources.getDecomposedLoc(Loc);
  return Sources.getBufferData(File).substr(Offset).take_while(
      [](char C) { return isAsciiIdentifierContinue(C); });
}

/// The names that mean one type in every library. Empty for any other.
static StringRef typeOfAlias(StringRef Name) {
  return llvm::StringSwitch<StringRef>(Name)
      .Cases({"uchar", "uint8_t", "uint8", "BYTE", "GLubyte"},
             "(unsigned char)0")
      .Cases({"schar", "int8"}, "(signed char)0")
      .Cases({"uint16_t", "uint16"}, "(unsigned short)0")
      .Cases({"uint32_t", "uint32", "UINT", "GLuint"}, "0U")
      .Cases({"int32", "GLint"}, "0")
      .Cases({"uint64_t", "uint64", "uintptr_t"}, "0UL")
      .Case("int64", "0L")
      .Default("");
}

bool Repairs::learnFrom(const Diagnostic &Info) {
  if (!Info.hasSourceManager() || Info.getLocation().isInvalid())
    return false;
  const SourceManager &Sources = Info.getSourceManager();
  SawSideError |=
      llvm::is_contained<unsigned>({diag::err_ref_bad_target_global_initializer,
                                    diag::note_ovl_candidate_bad_target},
                                   Info.getID());
  if (Sources.isInSystemHeader(Info.getLocation()))
    return false;
  SourceLocation Loc = Sources.getSpellingLoc(Info.getLocation());
  auto [File, Offset] = Sources.getDecomposedLoc(Loc);
  StringRef Text = Sources.getBufferData(File);
  switch (Info.getID()) {
  case diag::note_ovl_candidate_bad_target:
  case diag::err_cuda_ovl_target:
  case diag::err_member_decl_does_not_match:
    force(wordAt(Sources, Loc.getLocWithOffset(Text[Offset] == '~')));
    break;
  case diag::err_shared_var_init:
    if (size_t At = Text.take_front(Offset).rfind(SharedKeyword);
        At != Text.npos)
      patch(Sources, Loc.getLocWithOffset(At - Offset), SharedKeyword.size(),
            "__attribute__((annotate(\"" + SharedAnnotation + "\")))");
    break;
  case diag::err_dynamic_var_init:
    // Its constructor may yet turn out empty, and changes no size in any case.
    Refused = Info.getLocation();
    break;
  case diag::err_unknown_typename:
  case diag::err_undeclared_var_use:
    if (StringRef Name = wordAt(Sources, Loc);
        LacksHeaders && !typeOfAlias(Name).empty())
      Progress |= Aliases.try_emplace(Name.str(), typeOfAlias(Name)).second;
    break;
  case diag::err_template_param_shadow:
    return true;
  case diag::err_typename_missing:
  case diag::err_typename_missing_template:
    patch(Sources, Loc, wordAt(Sources, Loc).size(),
          "typename " + wordAt(Sources, Loc));
    break;
  case diag::err_typecheck_ordered_comparison_of_pointer_and_zero:
    for (const CharSourceRange &Side : Info.getRanges())
      if (SourceLocation Zero = Sources.getFileLoc(Side.getBegin());
          Side.getBegin() == Side.getEnd() &&
          llvm::is_contained({"0", "NULL", "nullptr"}, wordAt(Sources, Zero)))
        patch(Sources, Zero, wordAt(Sources, Zero).size(), "(void *)0");
    break;
  default:
    break;
  }
  return false;
}

void Repairs::learnFrom(const DeclContext &Scope) {
  for (const Decl *D : Scope.noload_decls()) {
    const ASTContext &AST = D->getASTContext();
    if (D->isFromASTFile() || D->getLocation().isInvalid() ||
        AST.getSourceManager().isInSystemHeader(D->getLocation()))
      continue;
    if (const auto *Template = dyn_cast<TemplateDecl>(D))
      D = Template->getTemplatedDecl();
    const auto *F = dyn_cast_or_null<FunctionDecl>(D);
    if (const auto *Inner = dyn_cast_or_null<DeclContext>(D); Inner && !F)
      learnFrom(*Inner);
    if (!F || !F->doesThisDeclarationHaveABody() || isOnDevice(F))
      continue;
    // nvcc lets a device variable have an empty constructor of the host's.
    if (isa<CXXConstructorDecl, CXXDestructorDecl>(F) && SawSideError &&
        F->hasTrivialBody())
      force(cast<CXXRecordDecl>(F->getDeclContext())->getName());
    // Clang takes `__device__ int f(); int f() {}` for two functions.
    for (const Decl *Other :
         F->getDeclContext()->getRedeclContext()->lookup(F->getDeclName()))
      if (const auto *Twin = dyn_cast<FunctionDecl>(Other);
          Twin && F->getIdentifier() && isOnDevice(Twin) && !Twin->hasBody() &&
          !Twin->isImplicit() &&
          AST.hasSameType(Twin->getType(), F->getType()) &&
          !AST.getSourceManager().isInSystemHeader(Twin->getLocation()))
        force(F->getName());
  }
}

void Repairs::patchFiles(CompilerInstance &Compiler) const {
  for (const auto &[Path, InFile] : Patches) {
    auto Buffer = Compiler.getVirtualFileSystem().getBufferForFile(Path);
    if (!Buffer)
      continue;
    std::string Text = (*Buffer)->getBuffer().str();
    for (const auto &[At, Each] : InFile)
      Text.replace(At, Each.Length,
                   PatchMark.str() + std::string(Each.Length - 1, ' '));
    Compiler.getPreprocessorOpts().addRemappedFile(
        Path, llvm::MemoryBuffer::getMemBufferCopy(Text, Path).release());
  }
}

void Repairs::watch(Preprocessor &PP) const {
  for (const auto &[Name, Zero] : Aliases)
    PP.appendDefMacroDirective(
        PP.getIdentifierInfo(Name),
        makeMacro(PP, ("__typeof__(" + Zero + ")").str()));
  if (!Patches.empty())
    PP.addPPCallbacks(std::make_unique<PatchExpander>(PP, Patches));
}

/// With nvcc, the body of a loop or an `if` may declare a name of its head
/// again.
void Repairs::relaxScopes(const Token &T, Sema &Actions) {
  Scope *Head = Actions.getCurScope();
  if (T.is(tok::l_brace) && AfterParenthesis && Head && Head->isControlScope())
    Head->setFlags(Head->getFlags() & ~Scope::ControlScope);
  AfterParenthesis = T.is(tok::r_paren);
}

/// nvcc's device pass lets a host function call a device function. Admitting
/// the call before Clang resolves it saves the second parse that `force` takes.
void Repairs::admitDeviceCall(const Token &T, Sema &Actions) {
  const IdentifierInfo *Name =
      std::exchange(Unqualified, T.is(tok::identifier) && !AfterQualifier
                                     ? T.getIdentifierInfo()
                                     : nullptr);
  AfterQualifier = T.isOneOf(tok::period, tok::arrow, tok::coloncolon);
  const auto *Caller = dyn_cast_or_null<FunctionDecl>(Actions.CurContext);
  if (!Name || T.isNot(tok::l_paren) || !Caller || isOnDevice(Caller) ||
      !Actions.getLangOpts().CUDAIsDevice || Caller->isCXXClassMember() ||
      Caller->isDependentContext() ||
      !Caller->getDeclContext()->isTranslationUnit())
    return;
  auto Found = llvm::to_vector(Actions.IdResolver.decls(Name));
  auto *Callee = Found.size() == 1 ? dyn_cast<FunctionDecl>(Found[0]) : nullptr;
  if (Callee && Callee->hasAttr<CUDADeviceAttr>() && !isOnHost(Callee) &&
      !Actions.getSourceManager().isInSystemHeader(Callee->getLocation()) &&
      llvm::all_of(Callee->parameters(), [](const ParmVarDecl *P) {
        // A class could bring another function of that name.
        return P->getType()->isBuiltinType();
      }))
    for (FunctionDecl *Each : Callee->redecls())
      Each->addAttr(CUDAHostAttr::CreateImplicit(Actions.Context));
}

/// To nvcc, `template class C<T>;` also covers members that are defined later.
static void instantiateLateMembers(const DeclContext &Scope, Sema &Actions) {
  for (Decl *D : Scope.noload_decls()) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(D) &&
        !Actions.getSourceManager().isInSystemHeader(D->getLocation()))
      instantiateLateMembers(*cast<DeclContext>(D), Actions);
    const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(D);
    if (!Class ||
        Class->getSpecializationKind() != TSK_ExplicitInstantiationDefinition)
      continue;
    for (CXXMethodDecl *Method : Class->methods())
      if (Method->getTemplateSpecializationKind() ==
              TSK_ImplicitInstantiation &&
          !Method->isDefined() &&
          Method->getTemplateInstantiationPattern()->isDefined()) {
        Method->setTemplateSpecializationKind(
            TSK_ExplicitInstantiationDefinition, Class->getLocation());
        Actions.PendingInstantiations.emplace_back(Method,
                                                   Class->getLocation());
      }
  }
}

/// Forces from `NAME(` until the parser has acted on the declarator, which it
/// has by the time it asks for the token after the next `;` or `{`.
void Repairs::onToken(const Token &T, Sema &Actions) {
  relaxScopes(T, Actions);
  admitDeviceCall(T, Actions);
  if (T.is(tok::eof) && !T.getEofData())
    instantiateLateMembers(*Actions.Context.getTranslationUnitDecl(), Actions);
  if (Refused.isValid())
    for (Decl *D : Actions.CurContext->noload_decls())
      if (isa<VarDecl>(D) && D->getLocation() == Refused) {
        D->setInvalidDecl(false);
        Revived.push_back(Refused);
      }
  Refused = {};
  if (Forced.empty())
    return;
  if (IsForcing && (AfterDeclarator || T.is(tok::eof))) {
    Actions.CUDA().PopForceHostDevice();
    IsForcing = false;
  }
  if (!IsForcing && AfterForcedName && T.is(tok::l_paren) &&
      !Actions.getSourceManager().isInSystemHeader(T.getLocation())) {
    Actions.CUDA().PushForceHostDevice();
    IsForcing = true;
  }
  AfterDeclarator = T.isOneOf(tok::semi, tok::l_brace);
  // An operator's symbol stands between its keyword and the parenthesis.
  const IdentifierInfo *Name =
      T.isAnnotation() ? nullptr : T.getIdentifierInfo();
  if (Name && Forced.contains(Name->getName())) {
    AfterForcedName = true;
    InOperator = T.is(tok::kw_operator);
  } else if (!InOperator || T.is(tok::l_paren)) {
    AfterForcedName = InOperator = false;
  }
}

} // namespace cmem
