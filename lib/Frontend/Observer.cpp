//===- Observer.cpp - A unit's record from someone else's parse -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Frontend/Observer.h"
#include "FileOwner.h"
#include "Frontend/Parse/NvccMacros.h"
#include "Host/CudaApi.h"
#include "Places.h"
#include "Scan/DirectiveScan.h"
#include "cmem/Build/Database.h"
#include "cmem/Frontend/Summarize.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace cmem {

struct Observer::State {
  std::optional<Compiler> Rules;
  std::optional<Translation> Original;
  SourceWatch Watch;
  SkippedCode Skipped;
  ExternalNames Names;
  bool LooksUp = false;
};

namespace {

/// Shows each error to a function, and then to its own consumer.
class ErrorTap : public DiagnosticConsumer {
public:
  ErrorTap(DiagnosticsEngine &Engine,
           std::function<void(const Diagnostic &)> See)
      : Next(*Engine.getClient()), Owned(Engine.takeClient()),
        See(std::move(See)) {}

  void BeginSourceFile(const LangOptions &Language,
                       const Preprocessor *PP) override {
    Next.BeginSourceFile(Language, PP);
  }
  void EndSourceFile() override { Next.EndSourceFile(); }
  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level >= DiagnosticsEngine::Error)
      See(Info);
    Next.HandleDiagnostic(Level, Info);
    NumErrors = Next.getNumErrors();
    NumWarnings = Next.getNumWarnings();
  }

private:
  DiagnosticConsumer &Next;
  std::unique_ptr<DiagnosticConsumer> Owned;
  std::function<void(const Diagnostic &)> See;
};

} // namespace

Observer::Observer(Preprocessor &PP, std::optional<Compiler> Rules)
    : Self(std::make_shared<State>()) {
  Self->Rules = Rules;
  for (const auto &[Definition, IsUndefined] : PP.getPreprocessorOpts().Macros)
    if (!Self->Original)
      Self->Original = Translation::fromMacro(Definition);
  if (Self->Original && Self->Original->Mode.Rules == Compiler::Nvcc)
    defineNvccMacros(PP, IncludeStack::watch(PP, ""), Self->Original->Major,
                     Self->Original->Minor);

  adoptInferredDirectories(PP);
  Self->Skipped.watch(PP);
  Self->Watch.attach(PP, [Own = Self, &PP](const Token &T) {
    if (T.isAnnotation() || T.is(tok::eof) ||
        PP.getSourceManager().isInSystemHeader(T.getLocation()))
      return;
    StringRef Text = spellingOf(T);
    Own->Names.add(Text, T.getIdentifierInfo());
    Own->Skipped.onToken(T, PP);
    if (Text.starts_with("cu"))
      if (const CudaFunction *Function = findCudaFunction(Text))
        Own->LooksUp |= Function->What == CudaFunction::Lookup;
  });
  DiagnosticsEngine &Engine = PP.getDiagnostics();
  Engine.setClient(new ErrorTap(Engine, [Own = Self](const Diagnostic &Info) {
    Own->Watch.onError(Info);
  }));
}

Observer::~Observer() = default;

/// For a command that was Clang's own: the flags that its effects imply.
static Translation guessBuild(Preprocessor &PP, Compiler Rules) {
  std::vector<std::string> Arguments = {
      "-arch=" + PP.getTargetInfo().getTargetOpts().CPU,
      PP.getLangOpts().GPURelocatableDeviceCode ? "-dc" : "-dw",
      PP.isMacroDefined("__CUDACC_DEBUG__") ? "-G" : "-c",
      PP.isMacroDefined("__OPTIMIZE__") ? "-O2" : "-O0"};
  if (!PP.getLangOpts().CUDAIsDevice)
    Arguments.front() = "-arch=sm_52";
  Flags Command = llvm::expectedToOptional(parseFlags(Arguments, "/", Rules))
                      .value_or(Flags());
  return {Command.Mode,
          Command.Targets.empty() ? Target() : Command.Targets[0]};
}

UnitRecord Observer::finish(ASTContext &AST, bool Parameters,
                            std::vector<SourceFile> &Inputs) {
  Preprocessor &PP = *Self->Watch.PP;
  Translation Build = Self->Original.value_or(
      guessBuild(PP, Self->Rules.value_or(Compiler::Nvcc)));
  Build.Mode.Rules = Self->Rules.value_or(Build.Mode.Rules);
  const SourceManager &Sources = AST.getSourceManager();
  Places Where(Sources);

  UnitRecord Record;
  Record.Parameters = Parameters;
  Record.Stamp = Build.Stamp;
  Record.Scan.NeedsParse = true;
  Record.Scan.LooksUp = Self->LooksUp;
  Compilation &Own = Record.Scan.Outline;
  Own.File = Where.pathOf(Sources.getMainFileID());
  Own.Mode = Build.Mode;
  Own.Imports = Self->Names.imports();
  for (StringRef Name : Self->Names.Exported.keys())
    Own.Defines.push_back(Name.str());
  llvm::sort(Own.Defines);
  // One file may be built with several sets of macros.
  Record.Key = digest(Own.File + serialize(Own.Mode) + PP.getPredefines());

  SideContents Side = summarize(AST, Self->Watch, Build.Mode, Parameters);
  UnitContents &Parsed = Record.Parsed.emplace(UnitContents{
      {}, std::move(Side.Host), std::move(Side.Gaps), std::move(Side.Wanted)});
  if (Side.Device)
    Parsed.Passes.emplace_back(std::move(*Side.Device)).Targets = {Build.For};
  else
    Parsed.Gaps.push_back(
        gapAt(Gap::Partial, {},
              "clang-tidy parsed the host side; pass --cuda-device-only"));
  std::vector<SkippedLines> Skipped = Self->Skipped.finish(Parsed.Gaps);
  llvm::append_range(
      Parsed.Gaps, findSkippedUses(Skipped, llvm::StringSet<>(llvm::from_range,
                                                              Side.Constants)));

  FileOwner Whose(PP.getHeaderSearchInfo().getHeaderSearchOpts());
  std::map<std::string, std::string> Digests;
  for (FileID File : Self->Watch.UserFiles) {
    const std::string &Path = Where.pathOf(File);
    StringRef Text = Sources.getBufferData(File);
    if (Digests.try_emplace(Path, digest(Text)).second && mayTestTarget(Text) &&
        llvm::any_of(Skipped,
                     [&](const SkippedLines &L) { return L.File == Path; }))
      Parsed.Gaps.push_back(
          {Gap::HostSide,
           {Path},
           "clang-tidy read only the device's side of " + displayPath(Path)});
  }
  for (auto &[Path, Digest] : Digests)
    Own.Sources.push_back({Path, Digest});
  for (const auto &[File, Contents] :
       llvm::make_range(Sources.fileinfo_begin(), Sources.fileinfo_end())) {
    SmallString<256> Path(File.getName());
    Sources.getFileManager().makeAbsolutePath(Path);
    if (Whose.of(File.getName()) == Owner::Library)
      if (std::optional<StringRef> Text = Contents->getBufferDataIfLoaded())
        Inputs.push_back({Path.str().str(), digest(*Text)});
  }
  return Record;
}

} // namespace cmem
