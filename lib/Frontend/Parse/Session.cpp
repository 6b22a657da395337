//===- Session.cpp - What scanning and parsing share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/FileOwner.h"
#include "Frontend/Parse/NvccMacros.h"
#include "SessionImpl.h"
#include "cmem/Build/Macros.h"
#include "cmem/Frontend/Arguments.h"
#include "cmem/Support/Files.h"
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/PreprocessorOptions.h"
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
      Builtin(makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>()) {
  auto Add = [&](StringRef Name, StringRef Contents) {
    Builtin->addFile(builtinPath(Name), 0,
                     llvm::MemoryBuffer::getMemBuffer(Contents));
  };
  for (const BuiltinHeader &Header : builtinHeaders())
    Add(Header.Name, Header.Contents);
  Add(EmptySource, "");
  auto Both = makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(Dialect);
  Both->pushOverlay(Builtin);
  Cached =
      makeIntrusiveRefCnt<dependencies::DependencyScanningWorkerFilesystem>(
          SharedFiles, Both);
  Files = makeIntrusiveRefCnt<RecordingFileSystem>(Cached);
}

std::string Session::Impl::mountSource(ArrayRef<std::string> Headers) {
  std::string Text;
  for (const std::string &Name : Headers)
    Text += "#include <" + Name + ">\n";
  std::string Path = builtinPath(digest(Text)) + ".cu";
  Builtin->addFile(Path, 0, llvm::MemoryBuffer::getMemBufferCopy(Text));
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
  RecordingFileSystem &Seen = *Self->Files;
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
