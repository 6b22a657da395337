//===- Scan.cpp - What the preprocessor alone can tell --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Runs only the directives of a unit, which takes a fiftieth of a parse, and
/// looks at the text of the files that it includes.
///
//===----------------------------------------------------------------------===//

#include "Places.h"
#include "SessionImpl.h"
#include "cmem/Build/LinkSteps.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/RawTokens.h"
#include "cmem/Support/Wording.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/MapVector.h"

using namespace clang;

namespace cmem {

/// Headers that are looked for, one after another, for one unit.
constexpr unsigned MaxInferredDirectories = 64;

namespace {

/// One run of the preprocessor.
struct Trace {

  /// By name, with the system's flag and the text.
  llvm::MapVector<std::string, std::pair<bool, StringRef>,
                  llvm::StringMap<unsigned>>
      Files;
  /// The outcome of each condition in the user's files.
  std::string Decisions;
  std::string Failure;
  std::string MissingHeader, Includer;
  bool MissingIsAngled = false;
};

class Tracer : public PPCallbacks {
public:
  Tracer(const SourceManager &Sources, Trace &Result)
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
  Trace &Result;
};

class FirstError : public DiagnosticConsumer {
public:
  explicit FirstError(std::string &Text) : Text(Text) {}
  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error || !Text.empty())
      return;
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    Text = describeProblem(
        Info.hasSourceManager()
            ? Places(Info.getSourceManager()).locate(Info.getLocation())
            : Location(),
        Message);
  }

private:
  std::string &Text;
};

class DirectivesFromCache : public DependencyDirectivesGetter {
public:
  explicit DirectivesFromCache(Session::Impl &Shared) : Shared(Shared) {}
  std::unique_ptr<DependencyDirectivesGetter> cloneFor(FileManager &) override {
    return std::make_unique<DirectivesFromCache>(Shared);
  }
  std::optional<ArrayRef<dependency_directives_scan::Directive>>
  operator()(FileEntryRef File) override {
    return Shared.Cached->getDirectiveTokens(File.getName());
  }

private:
  Session::Impl &Shared;
};

class TraceAction : public PreprocessOnlyAction {
public:
  TraceAction(Session::Impl &Shared, Trace &Result)
      : Directives(Shared), Result(Result) {}

  bool BeginSourceFileAction(CompilerInstance &CI) override {
    CI.getPreprocessor().setDependencyDirectivesGetter(Directives);
    CI.getPreprocessor().addPPCallbacks(
        std::make_unique<Tracer>(CI.getSourceManager(), Result));
    return true;
  }

private:
  DirectivesFromCache Directives;
  Trace &Result;
};

} // namespace

/// The texts in the result belong to the session's cache of files.
static Trace trace(Session::Impl &Shared, const Unit &U, const Target *For) {
  Trace Result;
  FirstError Diagnostics(Result.Failure);
  auto Compiler = Shared.createCompiler(U, For, Diagnostics);
  if (!Compiler) {
    Result.Failure = toString(Compiler.takeError());
    return Result;
  }
  TraceAction Action(Shared, Result);
  (*Compiler)->ExecuteAction(Action);
  return Result;
}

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

/// Reads cuRAND's one table off its header: `__constant__ double NAME[] =
/// {...}` under two linkages. Nothing if the header has another form.
static std::optional<Variable> readCurandTable(StringRef Text, StringRef Path,
                                               const Unit &U) {
  std::vector<StringRef> Words;
  forEachRawToken(Text, [&](const RawToken &T) {
    if (T.Directive.empty() && T.Text != "#")
      Words.push_back(T.Text);
  });
  constexpr size_t Header = 8;
  auto First = llvm::find(Words, "__constant__");
  if (llvm::count(Words, "__constant__") != 2 || Words.end() - First < 17 ||
      First[-1] != "inline" || First[Header - 1] != "static" ||
      First[Header] != "__constant__" || First[Header + 1] != "double")
    return std::nullopt;
  auto Begin = First + 2 * Header - 1, End = std::find(Begin, Words.end(), "}");
  bool IsInline = U.Command.Mode.Relocatable &&
                  llvm::none_of(U.Command.Parser, [](StringRef Flag) {
                    return Flag.starts_with("-std=") &&
                           (Flag.ends_with("11") || Flag.ends_with("14"));
                  });
  StringRef Name = First[IsInline ? 2 : Header + 2];
  StringRef Before = Text.take_front(Name.begin() - Text.begin());
  Variable Table;
  Table.Name = Table.Identifier = Name;
  Table.Symbol =
      IsInline ? Name.str() : ("_ZL" + Twine(Name.size()) + Name).str();
  Table.Where = {Path.str(), unsigned(Before.count('\n') + 1),
                 unsigned(Before.size() - Before.rfind('\n'))};
  Table.Alignment = sizeof(double);
  Table.Bytes =
      sizeof(double) * (std::count(Begin, End, ",") + (End[-1] != ","));
  Table.Link = IsInline ? Linkage::Weak : Linkage::Local;
  Table.IsInitialized = Table.IsInSystemHeader = true;
  return Table;
}

namespace {

class Scanner {
public:
  Scanner(Session::Impl &Shared, const Unit &U) : Shared(Shared), U(U) {}
  ScanResult run(ArrayRef<std::string> InferenceFiles);

private:
  bool isReadable();
  Trace traceWithInference(ArrayRef<std::string> InferenceFiles);
  void absorb(const Trace &T);
  void dividePasses(const std::string &NewestDecisions);

  Session::Impl &Shared;
  Unit U;
  ScanResult Result;
  TextFacts All;
  std::optional<Variable> CurandTable;
  llvm::StringSet<> Absorbed;
};

} // namespace

bool Scanner::isReadable() {
  std::string Name = quote(displayPath(U.File));
  auto Buffer = Shared.Files->getBufferForFile(U.Spelling);
  if (!U.Problem.empty())
    Result.Outline.degrade(Status::Failed, U.Problem);
  else if (!Buffer)
    Result.Outline.degrade(Status::Failed, "cannot read " + Name + ": " +
                                               Buffer.getError().message());
  else if ((*Buffer)->getBuffer().contains('\0'))
    Result.Outline.degrade(
        Status::Failed, Name + " is a binary or UTF-16 file, not source text");
  return Result.Outline.State == Status::Analyzed;
}

Trace Scanner::traceWithInference(ArrayRef<std::string> InferenceFiles) {
  for (unsigned Tries = 0;; ++Tries) {
    Trace T = trace(Shared, U, &U.Command.Targets.back());
    std::optional<std::string> Found;
    if (!T.MissingHeader.empty() && Tries < MaxInferredDirectories)
      Found =
          inferIncludeDirectory(InferenceFiles, T.MissingHeader, T.Includer);
    if (!Found)
      return T;
    // A folder of portability headers must not hide the system's.
    for (auto *Flags : {&U.Command.Parser, &Result.InferredFlags})
      llvm::append_values(*Flags, T.MissingIsAngled ? "-I" : "-iquote", *Found);
    Result.Outline.InferredIncludes.push_back(*Found);
  }
}

void Scanner::absorb(const Trace &T) {
  if (!T.Failure.empty())
    Result.Outline.degrade(Status::Failed,
                           T.Failure +
                               (StringRef(T.MissingHeader).starts_with("hip/")
                                    ? "; HIP is not supported"
                                    : ""));
  for (const auto &[Name, File] : T.Files) {
    auto [IsSystem, Text] = File;
    if (!Absorbed.insert(Name).second)
      continue;
    Result.Weight += Text.size();
    auto [Entry, IsNew] =
        Shared.Texts.try_emplace((IsSystem ? "s" : "u") + Name);
    TextFacts &Facts = Entry->second;
    if (IsNew) {
      Facts = examine(Text, IsSystem);
      if (!IsSystem || Facts.HasConstant)
        Facts.Path = canonicalPath(Name);
    }
    if (!IsSystem)
      Result.Outline.Sources.push_back(
          {Facts.Path, Shared.Dialect->digestOf(Name).str()});
    if (Facts.HasConstant && IsSystem &&
        StringRef(Name).ends_with("/curand_poisson.h"))
      if ((CurandTable = readCurandTable(Text, Facts.Path, U)))
        continue;
    All.HasConstant |= Facts.HasConstant;
    All.HasKernel |= Facts.HasKernel;
    All.HasLaunch |= Facts.HasLaunch;
    All.HasPaste |= Facts.HasPaste;
    All.TestsArchitecture |= Facts.TestsArchitecture;
    All.TestsSide |= Facts.TestsSide;
    All.ComputesWithArchitecture |= Facts.ComputesWithArchitecture;
    All.NamesPoisson |= Facts.NamesPoisson;
  }
}

/// Targets for which the user's conditions come out alike share a pass.
void Scanner::dividePasses(const std::string &NewestDecisions) {
  std::vector<DevicePass> &Passes = Result.Outline.Passes;
  auto DecisionsFor = [&](const Target *For) {
    if (!All.TestsArchitecture || For == &U.Command.Targets.back())
      return NewestDecisions;
    Trace T = trace(Shared, U, For);
    absorb(T);
    return T.Decisions;
  };
  std::vector<std::string> Decisions;
  for (const Target &For : U.Command.Targets)
    Decisions.push_back(DecisionsFor(&For));
  Result.HostDiffers = DecisionsFor(nullptr) != NewestDecisions ||
                       All.TestsSide || All.ComputesWithArchitecture;
  std::vector<StringRef> Kinds;
  for (auto [For, Own] : llvm::zip(U.Command.Targets, Decisions)) {
    size_t Kind = All.ComputesWithArchitecture
                      ? Kinds.size()
                      : llvm::find(Kinds, Own) - Kinds.begin();
    if (Kind == Kinds.size()) {
      Kinds.emplace_back(Own);
      Passes.emplace_back();
    }
    Passes[Kind].Targets.push_back(For);
  }
  for (DevicePass &Pass : Passes)
    if (CurandTable)
      Pass.Variables = {*CurandTable};
}

ScanResult Scanner::run(ArrayRef<std::string> InferenceFiles) {
  UnitSummary &Outline = Result.Outline;
  Outline.File = U.File;
  Outline.Library = cmakeTargetOf(U.Command.Output);
  Outline.Mode = U.Command.Mode;
  if (!isReadable())
    return Result;
  for (const std::string &Flag : U.Command.Parser) {
    All.HasConstant |= StringRef(Flag).contains("__constant__");
    All.HasKernel |= StringRef(Flag).contains("__global__");
    if (StringRef(Flag).contains("__CUDA_ARCH__"))
      All.TestsArchitecture = All.ComputesWithArchitecture = true;
  }
  Trace Newest = traceWithInference(InferenceFiles);
  absorb(Newest);
  if (Outline.State == Status::Analyzed)
    dividePasses(Newest.Decisions);
  if (Outline.State != Status::Analyzed)
    Outline.Passes.clear();
  // Clang puts plain const tables in the bank.
  Result.NeedsParse = All.HasConstant || (CurandTable && All.NamesPoisson) ||
                      U.Command.Mode.Rules == Compiler::Clang;
  Result.HasKernels = All.HasKernel;
  Result.PastesNames = All.HasLaunch && All.HasPaste;
  return Result;
}

ScanResult Session::scan(const Unit &U, ArrayRef<std::string> InferenceFiles) {
  return Scanner(*Self, U).run(InferenceFiles);
}

} // namespace cmem
