//===- Precompile.cpp - Precompiled headers -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/FileOwner.h"
#include "SessionImpl.h"
#include "Shortcuts.h"
#include "cmem/Frontend/NvccLayout.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTWriter.h"

using namespace clang;

namespace cmem {

std::unique_ptr<CompilerInstance>
Session::Impl::createPrecompiler(const Unit &U, const Target *For,
                                 ArrayRef<std::string> Headers,
                                 DiagnosticConsumer &Diagnostics) {
  Unit Empty = U;
  Empty.Spelling = mountSource(Headers);
  auto Compiler =
      llvm::expectedToOptional(createCompiler(Empty, For, Diagnostics));
  if (!Compiler)
    return nullptr;
  llvm::erase_if((*Compiler)->getPreprocessorOpts().Includes,
                 std::not_fn(isPrelude));
  (*Compiler)->getLangOpts().CompilingPCH = true;
  return std::move(*Compiler);
}

void Session::Impl::usePrelude(CompilerInstance &Compiler,
                               const Prelude &Made) {
  std::string Path = mountSource(Made.Headers) + Made.Key + ".pch";
  if (!Builtin->exists(Path))
    Builtin->addFile(Path, 0, llvm::MemoryBuffer::getMemBuffer(Made.Bytes));
  PreprocessorOptions &Options = Compiler.getPreprocessorOpts();
  llvm::erase_if(Options.Includes, isPrelude);
  Options.ImplicitPCHInclude = Path;
  // It was made in this run, with these flags.
  Options.DisablePCHOrModuleValidation = DisableValidationForModuleKind::All;
}

namespace {

class PreludeWriter : public PCHGenerator {
public:
  using PCHGenerator::PCHGenerator;

  void HandleTagDeclDefinition(TagDecl *D) override {
    if (Layout)
      Layout->adjust(*D);
  }

  bool shouldSkipFunctionBody(Decl *D) override {
    const FunctionDecl *F = D->getAsFunction();
    return F && !F->isTemplateInstantiation() && isDispensable(F);
  }

  void InitializeSema(Sema &S) override {
    Actions = &S;
    PCHGenerator::InitializeSema(S);
  }

  void HandleTranslationUnit(ASTContext &AST) override {
    // Each unit would load all these functions, in search of deferred errors.
    // A precompiled header stores none.
    Actions->DeclsToCheckForDeferredDiags.clear();
    PCHGenerator::HandleTranslationUnit(AST);
  }

  std::optional<NvccLayout> Layout;

private:
  Sema *Actions = nullptr;
};

/// Keeps the result in memory, so that a killed run leaves no file behind.
class PrecompileAction : public ASTFrontendAction {
public:
  explicit PrecompileAction(const Unit &U) : U(U) {}

  const Unit &U;
  std::shared_ptr<PCHBuffer> Result = std::make_shared<PCHBuffer>();

  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    Session::Impl::prepare(CI.getPreprocessor(), U);
    auto Writer = std::make_unique<PreludeWriter>(
        CI.getPreprocessor(), CI.getModuleCache(), "", "", Result,
        CI.getCodeGenOpts(), ArrayRef<std::shared_ptr<ModuleFileExtension>>());
    if (U.Command.Mode.Rules == Compiler::Nvcc)
      Writer->Layout.emplace(CI.getTarget());
    return Writer;
  }
};

} // namespace

/// The steps that read an AST take what was precompiled to hold no constant and
/// none of the user's code. The scan has seen to that for a library.
static bool readOnlyStockHeaders(CompilerInstance &CI, bool OrLibraries) {
  FileOwner Files(CI.getHeaderSearchOpts());
  const SourceManager &Sources = CI.getSourceManager();
  return llvm::all_of(
      llvm::make_range(Sources.fileinfo_begin(), Sources.fileinfo_end()),
      [&](const auto &File) {
        StringRef Name = File.first.getName();
        return isStock(Files.of(Name)) ||
               (OrLibraries &&
                Sources.isInSystemHeader(Sources.getLocForStartOfFile(
                    Sources.translateFile(File.first))));
      });
}

std::string Session::precompile(const Unit &U, const Target *For,
                                ArrayRef<std::string> Headers) {
  DiagnosticConsumer Silent;
  // Without the result, each unit reads the headers and reports their errors.
  auto Compiler = Self->createPrecompiler(U, For, Headers, Silent);
  if (!Compiler)
    return "";
  CompilerInstance &CI = *Compiler;
  CI.getLangOpts().PCHInstantiateTemplates = true;
  CI.getFrontendOpts().SkipFunctionBodies = !Headers.empty();
  PrecompileAction Action(U);
  if (!CI.ExecuteAction(Action) || !Action.Result->IsComplete ||
      !readOnlyStockHeaders(CI, !Headers.empty()))
    return "";
  return {Action.Result->Data.begin(), Action.Result->Data.end()};
}

const Prelude *findPrelude(ArrayRef<Prelude> Preludes, StringRef Key,
                           ArrayRef<SharedHeader> Shareable) {
  const Prelude *Best = nullptr;
  for (const Prelude &Each : Preludes)
    if (Each.Key == Key &&
        (!Best || Each.Headers.size() > Best->Headers.size()) &&
        llvm::all_of(Each.Headers, [&](StringRef Name) {
          return llvm::any_of(Shareable,
                              [&](const auto &H) { return H.Name == Name; });
        }))
      Best = &Each;
  return Best;
}

} // namespace cmem
