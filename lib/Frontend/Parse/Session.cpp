//===- Session.cpp - What scanning and parsing share ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SessionImpl.h"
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
      Cached(
          makeIntrusiveRefCnt<dependencies::DependencyScanningWorkerFilesystem>(
              SharedFiles, Dialect)),
      Recorded(makeIntrusiveRefCnt<RecordingFileSystem>(Cached)) {
  auto Builtin = makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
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
  // These would mislead the toolkit's headers, so only this tool, which hides
  // them there, can define them.
  if (U.Command.Mode.Rules == Compiler::Nvcc)
    llvm::append_values(Args, "-D__NVCC__", "-D__CUDACC_VER_BUILD__=0",
                        "-D__CUDACC_VER_MAJOR__=" + llvm::utostr(U.Kit.Major),
                        "-D__CUDACC_VER_MINOR__=" + llvm::utostr(U.Kit.Minor));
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
    Dialect->addToolkit(U.Kit.Root);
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
  }
  auto Invocation = std::make_shared<CompilerInvocation>(*Shared);
  FrontendInputFile &Input = Invocation->getFrontendOpts().Inputs.front();
  Input = FrontendInputFile(U.Spelling, Input.getKind());
  // A relative name is looked for first where the command runs.
  for (std::string &Name : Invocation->getPreprocessorOpts().Includes)
    if (std::string Path = absolutePath(Name, U.Directory);
        !StringRef(Name).starts_with("__clang") && Files->exists(Path))
      Name = Path;
  auto Compiler = std::make_unique<CompilerInstance>(std::move(Invocation));
  Compiler->setVirtualFileSystem(Files);
  Compiler->createDiagnostics(&Diagnostics, /*ShouldOwnClient=*/false);
  Compiler->createFileManager();
  return Compiler;
}

void Session::precompile(const Unit &U, const Target *For,
                         StringRef Directory) {
  Unit Empty = U;
  Empty.Spelling = builtinPath(EmptySource);
  DiagnosticConsumer Silent;
  // Without the result, each unit reads the headers and reports their errors.
  auto Compiler =
      llvm::expectedToOptional(Self->createCompiler(Empty, For, Silent));
  if (!Compiler)
    return;
  CompilerInstance &CI = **Compiler;
  llvm::erase_if(CI.getPreprocessorOpts().Includes, std::not_fn(isPrelude));
  CI.getLangOpts().PCHInstantiateTemplates = true;
  CI.getFrontendOpts().OutputFile =
      (Directory + "/" + preludeKey(U, For) + ".pch").str();
  CI.getFrontendOpts().ProgramAction = frontend::GeneratePCH;
  GeneratePCHAction Action;
  CI.ExecuteAction(Action);
}

bool isPrelude(StringRef Include) {
  return Include.starts_with("__clang_cuda") ||
         Include.starts_with(BuiltinDirectory);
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

std::string Session::takeManifest() {
  std::vector<std::string> Lines;
  RecordingFileSystem &Seen = *Self->Recorded;
  for (StringRef Path : Seen.Opened.keys())
    if (StringRef Digest = Self->Dialect->digestOf(Path); !Digest.empty())
      Lines.push_back((Digest + " " + Path + "\n").str());
  for (StringRef Path : Seen.Missing.keys())
    if (!Path.ends_with(".pch"))
      Lines.push_back((" " + Path + "\n").str());
  Seen.Opened.clear();
  Seen.Missing.clear();
  llvm::sort(Lines);
  return llvm::join(Lines, "");
}

} // namespace cmem
