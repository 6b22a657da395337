//===- DirectiveScan.cpp - One run of the preprocessor --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DirectiveScan.h"
#include "Frontend/Host/CudaApi.h"
#include "Frontend/Origins.h"
#include "Frontend/Places.h"
#include "Qualifiers.h"
#include "StrayWords.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/DependencyDirectivesScanner.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cmem {

static bool containsAny(StringRef Text, ArrayRef<StringRef> Parts) {
  return llvm::any_of(Parts, [&](StringRef P) { return Text.contains(P); });
}

/// A match only causes a run for each target, which then tells the truth.
bool mayTestTarget(StringRef Text) {
  return containsAny(Text, {"ARCH", "__CUDA_", "NV_", "_CCCL", "_LIBCUDACXX",
                            "CUB_", "THRUST_", "_CG_"});
}

static TextTraits examine(StringRef Text, Origin From) {
  TextTraits Traits;
  if (From == Origin::Toolkit) {
    Traits.DeclaresConstant =
        Text.contains(ConstantKeyword) &&
        llvm::any_of(findQualifiers(Text),
                     [](const Qualifier &Q) { return Q.String.empty(); });
    return Traits;
  }
  Traits.SpeaksCuda =
      From == Origin::User ||
      containsAny(Text, {ConstantKeyword, "__device__", "__global__",
                         "__CUDA_ARCH", "constant))", "((constant"});
  Traits.MayTestTarget = mayTestTarget(Text);
  Traits.Launches = containsAny(Text, {"<<<", "cudaLaunch"});
  return Traits;
}

namespace {

class FirstError : public DiagnosticConsumer {
public:
  explicit FirstError(DirectiveScan &Result) : Result(Result) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    if (Level < DiagnosticsEngine::Error || Result.Failure)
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
    Result.Failure =
        gapAt(Gap::Failed,
              Info.hasSourceManager()
                  ? Places(Info.getSourceManager()).locate(Info.getLocation())
                  : Location(),
              Message);
  }

private:
  DirectiveScan &Result;
};

/// Chooses how much of each file is read, and listens to what is.
class Listener : public PPCallbacks, public DependencyDirectivesGetter {
public:
  Listener(Session::Impl &Shared, Preprocessor &PP, UnitTokens &Into,
           DirectiveScan &Result)
      : Shared(Shared), PP(PP), Sources(PP.getSourceManager()),
        Whose(PP.getHeaderSearchInfo().getHeaderSearchOpts()), Into(Into),
        Result(Result) {}

  std::unique_ptr<DependencyDirectivesGetter> cloneFor(FileManager &) override {
    llvm_unreachable("modules are not built");
  }
  std::optional<ArrayRef<dependency_directives_scan::Directive>>
  operator()(FileEntryRef File) override;

  void LexedFileChanged(FileID, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override;

  void InclusionDirective(SourceLocation Hash, const Token &, StringRef Name,
                          bool IsAngled, CharSourceRange,
                          OptionalFileEntryRef File, StringRef, StringRef,
                          const Module *, bool,
                          SrcMgr::CharacteristicKind Kind) override {
    NextIsSystem = SrcMgr::isSystem(Kind);
    if (File || !Result.MissingHeader.empty())
      return;
    Result.MissingHeader = Name;
    Result.MissingIsAngled = IsAngled;
    Result.Includer = Sources.getFilename(Hash);
  }

  /// `#pragma pack` changes a size, and no token.
  void PragmaDirective(SourceLocation Loc, PragmaIntroducerKind) override {
    if (Open.back().IsExpanded)
      markPlace(Loc);
  }

  void onToken(const Token &T);
  void finish();

private:
  std::string &code() {
    return Open.back().From == Origin::User ? UserCode : LibraryCode;
  }
  void markPlace(SourceLocation Loc) {
    code() += std::to_string(Sources.getDecomposedExpansionLoc(Loc).second);
  }
  void noteIdentifier(StringRef Name);
  void noteStray(const Token &Word);

  Session::Impl &Shared;
  Preprocessor &PP;
  const SourceManager &Sources;
  Origins Whose;
  UnitTokens &Into;
  DirectiveScan &Result;

  SmallVector<ScannedFile> Open;
  /// The file that is about to be entered.
  std::optional<ScannedFile> Next;
  bool NextIsSystem = false, PlatformSpeaksCuda = false;
  std::string UserCode, LibraryCode;
  ExternalNames Names;
  StrayWords Strays;
  /// The depth of parentheses, and that at which an attribute or a call of a
  /// symbol function began.
  int Depth = 0;
  std::optional<int> Attribute, SymbolCall;
};

} // namespace

std::optional<ArrayRef<dependency_directives_scan::Directive>>
Listener::operator()(FileEntryRef File) {
  StringRef Name = File.getName();
  auto Buffer = PP.getSourceManager().getMemoryBufferForFileOrNone(File);
  ScannedFile &Own = Next.emplace();
  Own.From = Whose.of(Name, NextIsSystem);
  Own.Text = Buffer ? Buffer->getBuffer() : "";
  auto [Traits, IsNew] = Shared.Texts.try_emplace(
      (Name + (Own.From == Origin::Toolkit ? "\n" : "")).str());
  if (IsNew)
    Traits->second = examine(Own.Text, Own.From);
  Own.Traits = Traits->second;

  // A library among the platform's may use its macros in any later header.
  bool IsPlatform = Own.From == Origin::Library && Whose.isPlatform(Name);
  PlatformSpeaksCuda |= IsPlatform && Own.Traits.SpeaksCuda;
  Own.IsExpanded =
      Own.From != Origin::Toolkit && (!IsPlatform || PlatformSpeaksCuda);
  Into.Files.try_emplace(Name.str(), Own);
  return Own.IsExpanded ? std::nullopt
                        : Shared.Cached->getDirectiveTokens(Name);
}

void Listener::LexedFileChanged(FileID, LexedFileChangeReason Reason,
                                SrcMgr::CharacteristicKind, FileID,
                                SourceLocation) {
  if (Reason == LexedFileChangeReason::EnterFile)
    Open.push_back(std::exchange(Next, std::nullopt).value_or(ScannedFile()));
  else
    Open.pop_back();
}

void Listener::noteIdentifier(StringRef Name) {
  if (Attribute) {
    Into.HasConstant |= Name == "constant";
    Into.HasKernel |= Name == "global";
    Into.HasDeviceCode |= Name == "device";
  }
  if (Name == "__attribute__" && !Attribute)
    Attribute = Depth;
  if (!Name.starts_with("cu") && !Name.starts_with("__cr_"))
    return;
  Into.NamesPoisson |=
      Name.starts_with("curand_poisson") || Name.starts_with("__cr_lgamma");
  const CudaFunction *Function = findCudaFunction(Name);
  Into.LooksUp |= Function && Function->What == CudaFunction::Lookup;
  if (Function && Function->takesSymbol())
    SymbolCall = Depth;
}

void Listener::noteStray(const Token &Word) {
  StringRef Name = spellingOf(Word);
  Location Where = Places(Sources).locate(Word.getLocation());
  if (llvm::none_of(Into.Strays,
                    [&](const Gap &G) { return G.Subject == Name; }))
    Into.Strays.push_back({Gap::AssumedFlags, Where,
                           quote(Name) + " at " + displayLine(Where) +
                               " does not stand for __constant__; no header or "
                               "-D defines it",
                           Name.str()});
}

void Listener::onToken(const Token &T) {
  if (T.isAnnotation() || T.is(tok::eof) || Open.empty())
    return;
  const IdentifierInfo *Name = T.getIdentifierInfo();
  StringRef Text = spellingOf(T);
  code().append(Text.begin(), Text.end()).push_back(' ');
  const ScannedFile &In = Open.back();
  if (In.From == Origin::User && Names.isAtNamespaceScope())
    if (std::optional<Token> Word = Strays.add(T))
      noteStray(*Word);
  Names.add(Text, Name, In.From == Origin::User || In.Traits.Launches);

  if (Name) {
    noteIdentifier(Text);
  } else if (T.is(tok::semi)) {
    // The same words in two branches of an #if are two declarations.
    markPlace(T.getLocation());
    SymbolCall.reset();
  } else if (T.is(tok::l_paren)) {
    ++Depth;
  } else if (T.is(tok::r_paren)) {
    --Depth;
    for (std::optional<int> *Start : {&Attribute, &SymbolCall})
      if (*Start >= Depth)
        Start->reset();
  } else if (tok::isStringLiteral(T.getKind())) {
    Into.NamesSymbolByString |= SymbolCall.has_value();
    Into.Skipped.onToken(T, PP);
  }
}

void Listener::finish() {
  Result.UserCode = digest(UserCode);
  Result.AllCode = Result.UserCode + digest(LibraryCode);
  Into.Imports.insert_range(Names.imports());
  Into.Exports.insert_range(Names.Exported.keys());
}

namespace {

class ScanAction : public PreprocessOnlyAction {
public:
  ScanAction(Session::Impl &Shared, const Unit &U, UnitTokens &Into,
             DirectiveScan &Result)
      : Shared(Shared), U(U), Into(Into), Result(Result) {}

protected:
  void ExecuteAction() override {
    Preprocessor &PP = getCompilerInstance().getPreprocessor();
    Session::Impl::prepare(PP, U);
    Into.Skipped.watch(PP);
    auto Owned = std::make_unique<Listener>(Shared, PP, Into, Result);
    Listener &Own = *Owned;
    PP.addPPCallbacks(std::move(Owned));
    PP.setDependencyDirectivesGetter(Own);
    PP.setTokenWatcher([&](const Token &T) { Own.onToken(T); });
    PreprocessOnlyAction::ExecuteAction();
    Own.finish();
  }

private:
  Session::Impl &Shared;
  const Unit &U;
  UnitTokens &Into;
  DirectiveScan &Result;
};

} // namespace

DirectiveScan scanDirectives(Session::Impl &Shared, const Unit &U,
                             const Target *For, UnitTokens &Into) {
  DirectiveScan Result;
  FirstError Diagnostics(Result);
  auto Compiler = Shared.createCompiler(U, For, Diagnostics);
  if (!Compiler) {
    Result.Failure = gapAt(Gap::Failed, {}, toString(Compiler.takeError()));
    return Result;
  }
  ScanAction Action(Shared, U, Into, Result);
  (*Compiler)->ExecuteAction(Action);
  return Result;
}

} // namespace cmem
