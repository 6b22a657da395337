//===- Repairs.cpp - Parsing again where only nvcc agrees -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Repairs.h"
#include "Dialect.h"
#include "Frontend/Device/UseGraph.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"

using namespace clang;

namespace cmem {

void Repairs::learnFrom(const Diagnostic &Info) {
  if (!Info.hasSourceManager() || Info.getLocation().isInvalid())
    return;
  const SourceManager &Sources = Info.getSourceManager();
  SawSideError |=
      llvm::is_contained<unsigned>({diag::err_ref_bad_target_global_initializer,
                                    diag::note_ovl_candidate_bad_target},
                                   Info.getID());
  if (Sources.isInSystemHeader(Info.getLocation()))
    return;
  auto [File, Offset] = Sources.getDecomposedSpellingLoc(Info.getLocation());
  StringRef Text = Sources.getBufferData(File);
  switch (Info.getID()) {
  case diag::note_ovl_candidate_bad_target:
  case diag::err_cuda_ovl_target:
  case diag::err_member_decl_does_not_match:
    force(Text.substr(Offset).ltrim('~').take_while(
        [](char C) { return isAsciiIdentifierContinue(C); }));
    break;
  case diag::err_shared_var_init:
    if (size_t At = Text.take_front(Offset).rfind("__shared__");
        At != Text.npos)
      if (OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(File))
        Progress |= SharedKeywords[Ref->getName().str()].insert(At).second;
    break;
  default:
    break;
  }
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
  for (const auto &[Path, Offsets] : SharedKeywords) {
    auto Buffer = Compiler.getVirtualFileSystem().getBufferForFile(Path);
    if (!Buffer)
      continue;
    std::string Text = (*Buffer)->getBuffer().str();
    for (size_t At : Offsets)
      Text.replace(At, SharedStandIn.size(), SharedStandIn);
    Compiler.getPreprocessorOpts().addRemappedFile(
        Path, llvm::MemoryBuffer::getMemBufferCopy(Text, Path).release());
  }
}

/// Forces from `NAME(` until the parser has acted on the declarator, which it
/// has by the time it asks for the token after the next `;` or `{`.
void Repairs::onToken(const Token &T, Sema &Actions) {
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
