//===- Session.cpp - What scanning and parsing share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/FileOwner.h"
#include "Frontend/Parse/NvccMacros.h"
#include "SessionImpl.h"
#include "Shortcuts.h"
#include "cmem/Build/Macros.h"
#include "cmem/Frontend/Arguments.h"
#include "cmem/Frontend/NvccLayout.h"
#include "cmem/Support/Files.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "clang/Sema/Sema.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using llvm::makeIntrusiveRefCnt;

namespace cmem {

constexpr StringRef EmptySource = "empty.cu";

static std::string builtinPath(StringRef Name) {
  return (BuiltinDirectory + "/" + Name).str();
}

Session::Session() : Self(std::make_unique<Impl>()) {}
Session::~Session() = default;

Session::Impl::Impl()
    : Dialect(makeIntrusiveRefCnt<DialectFileSystem>()),
      Cached(
          makeIntrusiveRefCnt<dependencies::DependencyScanningWorkerFilesystem>(
              SharedFiles, Dialect)),
      Recorded(makeIntrusiveRefCnt<RecordingFileSystem>(Cached)),
      Builtin(makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>()) {
  auto Add = [&](StringRef Name, StringRef Contents) {
    Builtin->addFile(builtinPath(Name), 0,
                     llvm::MemoryBuffer::getMemBuffer(Contents));
  };
  for (const BuiltinHeader &Header : builtinHeaders())
    Add(Header.Name, Header.Contents);
  Add(EmptySource, "");
  auto Overlay = makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(Recorded);
  Overlay->pushOverlay(Builtin);
  Files = Overlay;
}

std::string Session::Impl::mountSource(ArrayRef<std::string> Headers) {
  std::string Text;
  for (const std::string &Name : Headers)
    Text += "#include <" + Name + ">\n";
  std::string Path = builtinPath(digest(Text)) + ".cu";
  Builtin->addFile(Path, 0, llvm::MemoryBuffer::getMemBufferCopy(Text));
  return Path;
}

std::string Session::Impl::mountPrelude(const Prelude &Made) {
  std::string Path = mountSource(Made.Headers) + Made.Key + ".pch";
  if (!Builtin->exists(Path))
    Builtin->addFile(Path, 0, llvm::MemoryBuffer::getMemBuffer(Made.Bytes));
  return Path;
}

const std::string &Session::Impl::realPathOf(StringRef Name) {
  auto [Found, IsNew] = RealPaths.try_emplace(Name);
  if (IsNew)
    Found->second = canonicalPath(Name);
  return Found->second;
}

IncludeStack &Session::Impl::prepare(Preprocessor &PP, const Unit &U) {
  IncludeStack &Stack = IncludeStack::watch(PP, U.File);
  if (U.Command.Mode.Rules == Compiler::Nvcc)
    defineNvccMacros(PP, Stack, U.Kit.Major, U.Kit.Minor);
  adoptInferredDirectories(PP);
  return Stack;
}

static std::vector<std::string> driverArguments(const Unit &U,
                                                const Target *For) {
  std::vector<std::string> Args = {"clang++",
                                   "-fsyntax-only",
                                   For ? "--cuda-device-only"
                                       : "--cuda-host-only",
                                   "-resource-dir=" + resourceDirectory(),
                                   "-Wno-everything",
                                   "-ferror-limit=0",
                                   "-fno-caret-diagnostics",
                                   "-fbracket-depth=2048"};
  llvm::append_range(Args,
                     clangArguments(U, For ? *For : U.Command.Targets.back(),
                                    BuiltinDirectory));
  Args.push_back(builtinPath(EmptySource));
  return Args;
}

std::string Session::preludeKey(const Unit &U, const Target *For) {
  return digest(llvm::join(driverArguments(U, For), "\n"));
}

Expected<std::unique_ptr<CompilerInstance>>
Session::Impl::createCompiler(const Unit &U, const Target *For,
                              DiagnosticConsumer &Diagnostics) {
  std::shared_ptr<CompilerInvocation> &Shared = Invocations[preludeKey(U, For)];
  if (!Shared) {
    std::vector<std::string> Args = driverArguments(U, For);
    TextDiagnosticBuffer Messages;
    DiagnosticOptions Options;
    CreateInvocationOptions How;
    How.Diags =
        CompilerInstance::createDiagnostics(*Dialect, Options, &Messages,
                                            /*ShouldOwnClient=*/false);
    Shared = createInvocation(
        llvm::map_to_vector(Args,
                            [](const std::string &A) { return A.c_str(); }),
        How);
    if (Messages.getNumErrors() || !Shared) {
      Shared = nullptr;
      return makeError("Clang refuses the flags: " +
                       (Messages.getNumErrors() ? Messages.err_begin()->second
                                                : "they compile nothing"));
    }
    Shared->getFrontendOpts().DisableFree = false;
    // __TIME__ must not make two targets differ.
    Shared->getPreprocessorOpts().SourceDateEpoch = 0;
  }
  Latest = Shared;
  auto Invocation = std::make_shared<CompilerInvocation>(*Shared);
  FrontendInputFile &Input = Invocation->getFrontendOpts().Inputs.front();
  Input = FrontendInputFile(U.Spelling, Input.getKind());
  // A relative name is looked for first where the command runs.
  for (std::string &Name : Invocation->getPreprocessorOpts().Includes)
    if (std::string Path = absolutePath(Name, U.Directory);
        !isPrelude(Name) && Files->exists(Path))
      Name = Path;
  auto Compiler = std::make_unique<CompilerInstance>(std::move(Invocation));
  if (std::string Headers = gccHeadersOf(U.Command);
      !Headers.empty() && llvm::any_of(U.Command.Parser, [](StringRef Flag) {
        return Flag.starts_with(showMacro("__GNUG__"));
      }))
    Compiler->setVirtualFileSystem(
        makeIntrusiveRefCnt<GccFileSystem>(Files, std::move(Headers)));
  else
    Compiler->setVirtualFileSystem(Files);
  Compiler->createDiagnostics(&Diagnostics, /*ShouldOwnClient=*/false);
  Compiler->createFileManager();
  return Compiler;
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
  Unit Empty = U;
  Empty.Spelling = Self->mountSource(Headers);
  DiagnosticConsumer Silent;
  // Without the result, each unit reads the headers and reports their errors.
  auto Compiler =
      llvm::expectedToOptional(Self->createCompiler(Empty, For, Silent));
  if (!Compiler)
    return "";
  CompilerInstance &CI = **Compiler;
  llvm::erase_if(CI.getPreprocessorOpts().Includes, std::not_fn(isPrelude));
  CI.getLangOpts().PCHInstantiateTemplates = true;
  CI.getLangOpts().CompilingPCH = true;
  CI.getFrontendOpts().SkipFunctionBodies = !Headers.empty();
  PrecompileAction Action(U);
  if (!CI.ExecuteAction(Action) || !Action.Result->IsComplete ||
      !readOnlyStockHeaders(CI, !Headers.empty()))
    return "";
  return {Action.Result->Data.begin(), Action.Result->Data.end()};
}

bool isPrelude(StringRef Include) {
  return Include.starts_with("__clang_cuda") || Include == PreludeName;
}

namespace {

class ListMacrosAction : public PreprocessOnlyAction {
public:
  explicit ListMacrosAction(const Unit &U) : U(U) {}
  std::vector<std::string> Lines;

protected:
  void ExecuteAction() override {
    Preprocessor &PP = getCompilerInstance().getPreprocessor();
    Session::Impl::prepare(PP, U);
    PreprocessOnlyAction::ExecuteAction();
    for (const IdentifierInfo *Name : llvm::make_first_range(PP.macros())) {
      const MacroInfo *Macro = PP.getMacroInfo(Name);
      if (!Macro || Macro->isBuiltinMacro())
        continue;
      std::string &Line =
          Lines.emplace_back("#define " + Name->getName().str());
      Line += Macro->isFunctionLike() ? "()" : "";
      for (const Token &T : Macro->tokens())
        Line += " " + PP.getSpelling(T);
    }
  }

private:
  const Unit &U;
};

} // namespace

Expected<std::vector<std::string>> Session::listMacros(const Unit &U) {
  TextDiagnosticBuffer Messages;
  auto Compiler = Self->createCompiler(U, &U.Command.Targets.back(), Messages);
  if (!Compiler)
    return Compiler.takeError();
  ListMacrosAction Action(U);
  (*Compiler)->ExecuteAction(Action);
  if (Messages.getNumErrors())
    return makeError(Messages.err_begin()->second);
  llvm::sort(Action.Lines);
  return std::move(Action.Lines);
}

std::string Session::toolchainKey(const Unit &U) {
  DiagnosticConsumer Silent;
  auto Compiler = Self->createCompiler(U, nullptr, Silent);
  if (!Compiler)
    return toString(Compiler.takeError());
  std::string Key;
  for (const auto &Entry : (*Compiler)->getHeaderSearchOpts().UserEntries)
    Key += Entry.Path + "\n";
  return Key;
}

Manifest Session::takeManifest() {
  RecordingFileSystem &Seen = *Self->Recorded;
  Manifest Result;
  // A unit whose file is unreadable got no compiler, and depends on that file.
  FileOwner Files(Self->Latest ? Self->Latest->getHeaderSearchOpts()
                               : clang::HeaderSearchOptions());
  auto Paths = llvm::to_vector(
      llvm::concat<StringRef>(Seen.Opened.keys(), Seen.Missing.keys()));
  llvm::sort(Paths);
  for (StringRef Path : Paths) {
    StringRef Digest =
        Seen.Opened.contains(Path) ? Self->Dialect->digestOf(Path) : "";
    if (Digest.empty() && !Seen.Missing.contains(Path))
      continue;
    bool IsMachines = Files.of(Path) == Owner::Toolkit ||
                      (Files.of(Path) == Owner::Platform &&
                       !Self->Texts.lookup(Path).SpeaksCuda);
    // The path of a user's file is a part of the result.
    Result.add(Digest, Path,
               IsMachines || Digest.empty() ? Path : Self->realPathOf(Path),
               IsMachines);
  }
  Seen.Opened.clear();
  Seen.Missing.clear();
  return Result;
}

} // namespace cmem
