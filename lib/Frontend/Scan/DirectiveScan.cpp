//===- DirectiveScan.cpp - One run of the preprocessor --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DirectiveScan.h"
#include "Frontend/Places.h"
#include "cmem/Frontend/RawTokens.h"
#include "cmem/Support/Files.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cmem {

static TextFacts examine(StringRef Text, bool IsSystem) {
  TextFacts Facts;
  if (IsSystem && !Text.contains("__constant__"))
    return Facts;
  StringRef Previous, BeforeThat;
  forEachRawToken(Text, [&](const RawToken &T) {
    bool IsTest =
        T.Directive.starts_with("if") || T.Directive.starts_with("elif");
    // The toolkit defines the keyword, and portable code defines it away.
    bool IsOwnMacro = IsTest || Previous == "define" || Previous == "undef";
    Facts.HasConstant |= (T.Text == "__constant__" && !IsOwnMacro) ||
                         (T.Text == "constant" && Previous == "(" && !IsSystem);
    // A variable that is named by a string may be another unit's.
    Facts.HasConstant |= T.What == RawToken::String && !IsSystem &&
                         BeforeThat.starts_with("cudaMemcpyToSymbol");
    BeforeThat = std::exchange(Previous, T.Text);
    if (IsSystem)
      return;
    Facts.HasKernel |= T.Text == "__global__";
    Facts.HasLaunch |= T.Text == "<<<" || T.Text.starts_with("cudaLaunch");
    Facts.HasPaste |= T.Text == "##";
    Facts.HasErrorDirective |= T.Directive == "error";
    Facts.NamesPoisson |= T.Text.starts_with("curand_poisson") ||
                          T.Text.starts_with("__cr_lgamma");
    if (T.Text.starts_with("__CUDA_ARCH") || T.Text.starts_with("NV_IF_") ||
        T.Text == "NV_DISPATCH_TARGET" || T.Text == "CUB_PTX_ARCH") {
      Facts.TestsArchitecture = true;
      // The scanner drops an #ifdef with only code in it, and so its outcome.
      bool IsDropped = T.Directive.ends_with("def");
      Facts.TestsSide |= IsDropped;
      Facts.ComputesWithArchitecture |=
          !IsTest || (IsDropped && T.Text != "__CUDA_ARCH__");
    }
  });
  return Facts;
}

const TextFacts &factsOf(Session::Impl &Shared, StringRef Name, StringRef Text,
                         bool IsSystem) {
  auto [Entry, IsNew] =
      Shared.Texts.try_emplace(((IsSystem ? "s" : "u") + Name).str());
  TextFacts &Facts = Entry->second;
  if (IsNew) {
    Facts = examine(Text, IsSystem);
    if (!IsSystem || Facts.HasConstant)
      Facts.Path = canonicalPath(Name);
  }
  return Facts;
}

namespace {

class ScanCallbacks : public PPCallbacks {
public:
  ScanCallbacks(const SourceManager &Sources, DirectiveScan &Result)
      : Sources(Sources), Result(Result) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    if (OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(File);
        Ref && Reason == LexedFileChangeReason::EnterFile)
      Result.Files.try_emplace(Ref->getName().str(), SrcMgr::isSystem(Kind),
                               Sources.getBufferData(File));
  }
  void InclusionDirective(SourceLocation Hash, const Token &, StringRef Name,
                          bool IsAngled, CharSourceRange,
                          OptionalFileEntryRef File, StringRef, StringRef,
                          const Module *, bool,
                          SrcMgr::CharacteristicKind) override {
    if (File || !Result.MissingHeader.empty())
      return;
    Result.MissingHeader = Name;
    Result.MissingIsAngled = IsAngled;
    Result.Includer = Sources.getFilename(Hash);
  }
  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    if (!Sources.isInSystemHeader(Range.getBegin()))
      Result.Decisions +=
          (Sources.getFilename(Range.getBegin()) + ":" +
           Twine(Sources.getFileOffset(Range.getBegin())) + "-" +
           Twine(Sources.getFileOffset(Range.getEnd())) + "\n")
              .str();
  }

private:
  const SourceManager &Sources;
  DirectiveScan &Result;
};

class FirstError : public DiagnosticConsumer {
public:
  explicit FirstError(DirectiveScan &Result) : Result(Result) {}
  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error || !Result.Failure.empty())
      return;
    // Clang goes on with the header beside the includer; nvcc does not.
    if (Info.getID() == diag::err_pp_file_not_found_angled_include_not_fatal) {
      Result.MissingHeader = Info.getArgStdStr(0);
      Result.MissingIsAngled = true;
      Result.Includer = Info.getSourceManager().getFilename(
          Info.getSourceManager().getFileLoc(Info.getLocation()));
    }
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    Result.Failure = describeProblem(
        Info.hasSourceManager()
            ? Places(Info.getSourceManager()).locate(Info.getLocation())
            : Location(),
        Message);
  }

private:
  DirectiveScan &Result;
};

class DirectivesFromCache : public DependencyDirectivesGetter {
public:
  DirectivesFromCache(Session::Impl &Shared, Preprocessor &PP)
      : Shared(Shared), PP(PP) {}
  std::unique_ptr<DependencyDirectivesGetter> cloneFor(FileManager &) override {
    return std::make_unique<DirectivesFromCache>(Shared, PP);
  }
  std::optional<ArrayRef<dependency_directives_scan::Directive>>
  operator()(FileEntryRef File) override {
    // The directive scanner drops #error, so such a file is read in full.
    if (!SrcMgr::isSystem(PP.getHeaderSearchInfo().getFileDirFlavor(File)))
      if (auto Text = PP.getSourceManager().getMemoryBufferForFileOrNone(File);
          Text &&
          factsOf(Shared, File.getName(), Text->getBuffer(), /*IsSystem=*/false)
              .HasErrorDirective)
        return std::nullopt;
    return Shared.Cached->getDirectiveTokens(File.getName());
  }

private:
  Session::Impl &Shared;
  Preprocessor &PP;
};

class ScanAction : public PreprocessOnlyAction {
public:
  ScanAction(Session::Impl &Shared, DirectiveScan &Result)
      : Shared(Shared), Result(Result) {}

protected:
  bool BeginSourceFileAction(CompilerInstance &CI) override {
    CI.getPreprocessor().setDependencyDirectivesGetter(
        Directives.emplace(Shared, CI.getPreprocessor()));
    CI.getPreprocessor().addPPCallbacks(
        std::make_unique<ScanCallbacks>(CI.getSourceManager(), Result));
    return true;
  }

private:
  Session::Impl &Shared;
  std::optional<DirectivesFromCache> Directives;
  DirectiveScan &Result;
};

} // namespace

DirectiveScan scanDirectives(Session::Impl &Shared, const Unit &U,
                             const Target *For) {
  DirectiveScan Result;
  FirstError Diagnostics(Result);
  auto Compiler = Shared.createCompiler(U, For, Diagnostics);
  if (!Compiler) {
    Result.Failure = toString(Compiler.takeError());
    return Result;
  }
  ScanAction Action(Shared, Result);
  (*Compiler)->ExecuteAction(Action);
  return Result;
}

} // namespace cmem
