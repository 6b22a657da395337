//===- DirectiveScan.cpp - One run of the preprocessor --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DirectiveScan.h"
#include "DeviceBodies.h"
#include "DeviceVariables.h"
#include "Frontend/Host/CudaApi.h"
#include "Frontend/IncludeStack.h"
#include "Frontend/MissingHeaders.h"
#include "Frontend/Places.h"
#include "Qualifiers.h"
#include "SharedHeaders.h"
#include "StrayWords.h"
#include "cmem/Build/HeaderFinder.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Frontend/FrontendActions.h"
#include "clang/Lex/DependencyDirectivesScanner.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Serialization/ASTWriter.h"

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
    // Past a missing header, an #error may be for want of it.
    if (Level < DiagnosticsEngine::Error || Result.Failure ||
        (Level < DiagnosticsEngine::Fatal && Missing &&
         !Missing->Skipped.empty() &&
         Info.getID() != diag::err_pp_file_not_found_angled_include_not_fatal))
      return;
    if (Info.getID() == diag::err_pp_file_not_found)
      Result.MissingHeader = Info.getArgStdStr(0);
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    Result.Failure =
        gapAt(Gap::Failed,
              Info.hasSourceManager()
                  ? Places(Info.getSourceManager()).locate(Info.getLocation())
                  : Location(),
              Message);
  }

  const MissingHeaders *Missing = nullptr;

private:
  DirectiveScan &Result;
};

/// Chooses how much of each file is read, and listens to what is.
class Listener : public PPCallbacks, public DependencyDirectivesGetter {
public:
  Listener(Session::Impl &Shared, Preprocessor &PP, const IncludeStack &Stack,
           SharedHeaders &Sharing, UnitTokens &Into, DirectiveScan &Result)
      : Shared(Shared), PP(PP), Sources(PP.getSourceManager()), Stack(Stack),
        Sharing(Sharing), Into(Into), Result(Result) {}

  std::unique_ptr<DependencyDirectivesGetter> cloneFor(FileManager &) override {
    llvm_unreachable("modules are not built");
  }
  std::optional<ArrayRef<dependency_directives_scan::Directive>>
  operator()(FileEntryRef File) override;

  void LexedFileChanged(FileID, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override;

  void InclusionDirective(SourceLocation, const Token &, StringRef, bool,
                          CharSourceRange, OptionalFileEntryRef, StringRef,
                          StringRef, const Module *, bool,
                          SrcMgr::CharacteristicKind Kind) override {
    NextIsSystem = SrcMgr::isSystem(Kind);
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
    return Open.back().From != Origin::User || Bodies.contains() ||
                   (!HasBegun && Stack.isOutside())
               ? OtherCode
               : HostCode;
  }
  void markPlace(SourceLocation Loc) {
    code() += std::to_string(Sources.getDecomposedExpansionLoc(Loc).second);
  }
  void begin() {
    HasBegun = true;
    Sharing.refuseLibrary();
  }
  void noteIdentifier(StringRef Name);
  void noteDialect(StringRef Text);
  void endSymbolCall();
  void noteStray(const Token &Word);

  Session::Impl &Shared;
  Preprocessor &PP;
  const SourceManager &Sources;
  const IncludeStack &Stack;
  SharedHeaders &Sharing;
  UnitTokens &Into;
  DirectiveScan &Result;

  SmallVector<ScannedFile> Open;
  /// The file that is about to be entered.
  std::optional<ScannedFile> Next;
  bool NextIsSystem = false, PlatformSpeaksCuda = false;
  /// The unit has come to a constant, a kernel, a launch or an upload.
  bool HasBegun = false;
  std::string HostCode, OtherCode;
  DeviceBodies Bodies;
  DeviceVariables Variables;

  ExternalNames Names;
  StrayWords Strays;
  /// The depth of parentheses, and that at which an attribute or a call of a
  /// symbol function began.
  int Depth = 0;
  std::optional<int> Attribute, SymbolCall;
  bool OnlyAsks = false;
  std::array<StringRef, 2> Previous;
};

} // namespace

std::optional<ArrayRef<dependency_directives_scan::Directive>>
Listener::operator()(FileEntryRef File) {
  StringRef Name = File.getName();
  auto Buffer = PP.getSourceManager().getMemoryBufferForFileOrNone(File);
  ScannedFile &Own = Next.emplace();
  Owner Whose = Stack.Owners.of(Name, NextIsSystem);
  Own.From = toOrigin(Whose);
  Own.Text = Buffer ? Buffer->getBuffer() : "";
  auto [Traits, IsNew] = Shared.Texts.try_emplace(
      (Name + (Own.From == Origin::Toolkit ? "\n" : "")).str());
  if (IsNew)
    Traits->second = examine(Own.Text, Own.From);
  Own.Traits = Traits->second;

  // A library among the platform's may use its macros in any later header.
  bool IsPlatform = Whose == Owner::Platform;
  PlatformSpeaksCuda |= IsPlatform && Own.Traits.SpeaksCuda;
  Own.IsExpanded =
      Own.From != Origin::Toolkit && (!IsPlatform || PlatformSpeaksCuda);
  // Nothing that the host's side is scanned for can be in such a file.
  const ScannedFile &Known =
      Into.Files.try_emplace(Name.str(), Own).first->second;
  Own.IsExpanded &= PP.getLangOpts().CUDAIsDevice || HasBegun || !Known.IsAside;
  if (Own.Traits.DeclaresConstant)
    Sharing.refuseLibrary();
  return Own.IsExpanded ? std::nullopt
                        : Shared.Cached->getDirectiveTokens(Name);
}

void Listener::LexedFileChanged(FileID, LexedFileChangeReason Reason,
                                SrcMgr::CharacteristicKind, FileID Left,
                                SourceLocation) {
  if (Reason == LexedFileChangeReason::EnterFile)
    return Open.push_back(
        std::exchange(Next, std::nullopt).value_or(ScannedFile()));
  if (OptionalFileEntryRef File = Sources.getFileEntryRefForID(Left);
      File && Open.back().IsExpanded)
    Into.Files[File->getName().str()].IsAside =
        !HasBegun && Stack.isOutside(Sources.getLocForStartOfFile(Left));
  Open.pop_back();
}

void Listener::noteIdentifier(StringRef Name) {
  if (Attribute) {
    Into.HasConstant |= Name == "constant";
    Into.HasKernel |= Name == "global";
    Into.HasDeviceCode |= Name == "device";
    if (Name == "constant" || Name == "global")
      begin();
  }
  if (Name == "__attribute__" && !Attribute)
    Attribute = Depth;
  if (!Name.starts_with("cu") && !Name.starts_with("__cr_"))
    return;
  Into.NamesPoisson |=
      Name.starts_with("curand_poisson") || Name.starts_with("__cr_lgamma");
  const CudaFunction *Function = findCudaFunction(Name);
  if (Function)
    begin();
  Into.LooksUp |= Function && Function->What == CudaFunction::Lookup;
  if (!Function || !Function->takesSymbol())
    return;
  SymbolCall = Depth;
  OnlyAsks = Function->What == CudaFunction::SymbolAddress ||
             Function->What == CudaFunction::SymbolSize;
}

/// To ask for the address or the size of a variable, by its bare name, cannot
/// be wrong.
void Listener::endSymbolCall() {
  SymbolCall.reset();
  if (OnlyAsks && Previous[0] == "," && Variables.contains(Previous[1]))
    return;
  Into.UserUsesSymbol |= Open.size() == 1 || Open.back().From == Origin::User;
}

void Listener::noteDialect(StringRef Text) {
  auto IsReference = [](StringRef Word) {
    return Word == "texture" || Word == "surface";
  };
  Into.DeclaresTexture |=
      IsReference(Text) && (Previous[1] == "struct" || Previous[1] == "class");
  Into.UsesCuda11 |= (Text == "<" && IsReference(Previous[1]) &&
                      Previous[0] != "::" && Names.isAtNamespaceScope()) ||
                     Text == "cudaThreadSynchronize" ||
                     Text == "cudaThreadExit";
  if (Text.starts_with("PtrStep"))
    (Previous[1] == "struct" ? Into.DeclaresViews : Into.UsesViews) = true;
  Into.UsesCxx20 |=
      (Text == "concept" && Previous[1] == ">") || Text == "consteval" ||
      (Previous[0] == "std" && Previous[1] == "::" &&
       llvm::is_contained({"bit_cast", "floating_point", "integral", "numbers",
                           "ranges", "same_as", "source_location", "span"},
                          Text));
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
  Variables.add(T, Bodies, Attribute.has_value());
  Bodies.add(T, Text, Attribute.has_value());
  if (In.From == Origin::User)
    Sharing.onUserToken(T);
  if (In.From == Origin::User && Names.isAtNamespaceScope())
    if (std::optional<Token> Word = Strays.add(T))
      noteStray(*Word);
  Names.add(Text, Name, In.From == Origin::User || In.Traits.Launches);

  if (In.From == Origin::User)
    noteDialect(Text);
  if (Name) {
    noteIdentifier(Text);
  } else if (T.is(tok::semi)) {
    // The same words in two branches of an #if are two declarations.
    markPlace(T.getLocation());
    SymbolCall.reset();
  } else if (T.is(tok::lesslessless)) {
    begin();
  } else if (T.is(tok::l_paren)) {
    ++Depth;
  } else if (T.is(tok::r_paren)) {
    --Depth;
    if (Attribute >= Depth)
      Attribute.reset();
    if (SymbolCall >= Depth)
      endSymbolCall();
  } else if (tok::isStringLiteral(T.getKind())) {
    Into.NamesSymbolByString |= SymbolCall.has_value();
    Into.Skipped.onToken(T, PP);
  }
  Previous = {Previous[1], Text};
}

void Listener::finish() {
  Result.HostCode = digest(HostCode);
  Result.AllCode = Result.HostCode + digest(OtherCode);
  Result.Shareable = std::move(Sharing.Found);
  Into.Imports.insert_range(Names.imports());
  Into.Exports.insert_range(Names.Exported.keys());
  Into.DeviceImports.insert_range(Bodies.imports());
  Into.LaunchesOnDevice |= Bodies.Launches;
  Into.DeviceVariables.insert_range(Variables.names());
  Into.HasVariableToCheck |= !Variables.areSelfContained();
}

namespace {

template <class Base> class ScanAction : public Base {
public:
  ScanAction(Session::Impl &Shared, const Unit &U, UnitTokens &Into,
             DirectiveScan &Result, FirstError &Errors, FindFunction CanFind)
      : Shared(Shared), U(U), Into(Into), Result(Result), Errors(Errors),
        CanFind(CanFind) {}

protected:
  void ExecuteAction() override {
    Preprocessor &PP = this->getCompilerInstance().getPreprocessor();
    IncludeStack &Stack = Session::Impl::prepare(PP, U);
    MissingHeaders &Missing = MissingHeaders::watch(PP, Stack);
    Errors.Missing = &Missing;
    Missing.CanFind = [&](StringRef Spelling) {
      return CanFind && CanFind(Spelling, Stack.open().back().Ref->getName());
    };
    Into.Skipped.watch(PP);
    auto Sharing =
        std::make_unique<SharedHeaders>(PP.getSourceManager(), Stack);
    auto Owned =
        std::make_unique<Listener>(Shared, PP, Stack, *Sharing, Into, Result);
    PP.addPPCallbacks(std::move(Sharing));
    Listener &Own = *Owned;
    PP.addPPCallbacks(std::move(Owned));
    PP.setDependencyDirectivesGetter(Own);
    PP.setTokenWatcher([&](const Token &T) { Own.onToken(T); });
    Base::ExecuteAction();
    Own.finish();
    for (const auto &[Spelling, Loc] : Missing.Skipped)
      Result.Skipped
          .emplace_back(gapAt(Gap::MissingHeader,
                              Places(PP.getSourceManager()).locate(Loc),
                              quote(Spelling) + " file not found"))
          .Cure = cureForHeader(Spelling);
  }

private:
  Session::Impl &Shared;
  const Unit &U;
  UnitTokens &Into;
  DirectiveScan &Result;
  FirstError &Errors;
  FindFunction CanFind;
};

class WriteMacros : public ASTFrontendAction {
public:
  std::shared_ptr<PCHBuffer> Written = std::make_shared<PCHBuffer>();

  TranslationUnitKind getTranslationUnitKind() override { return TU_Prefix; }

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &CI,
                                                 StringRef) override {
    return std::make_unique<PCHGenerator>(
        CI.getPreprocessor(), CI.getModuleCache(), "", "", Written,
        CI.getCodeGenOpts(), ArrayRef<std::shared_ptr<ModuleFileExtension>>());
  }
};

class ReadMacros : public ReadPCHAndPreprocessAction {
protected:
  /// ScanAction calls it.
  // NOLINTNEXTLINE(misc-override-with-different-visibility)
  void ExecuteAction() override {
    // Clang would repeat each -D, and so undo what the headers made of it.
    Preprocessor &PP = getCompilerInstance().getPreprocessor();
    std::string Includes;
    for (StringRef Line : llvm::split(PP.getPredefines(), '\n'))
      if (Line.starts_with("#include"))
        Includes += Line.str() + "\n";
    PP.setPredefines(Includes);
    PP.EnterMainSourceFile();
    PP.LexTokensUntilEOF();
  }
};

} // namespace

/// Leaves \p Made without macros if the headers hold more than directives.
static void makeScanPrelude(Session::Impl &Shared, const Unit &U,
                            const Target *For, ScanPrelude &Made) {
  DirectiveScan Run;
  FirstError Diagnostics(Run);
  UnitTokens Tokens;
  auto Compiler = Shared.createPrecompiler(U, For, {}, Diagnostics);
  if (!Compiler)
    return;
  ScanAction<WriteMacros> Action(Shared, U, Tokens, Run, Diagnostics, nullptr);
  RecordingFileSystem &Seen = *Shared.Files;
  std::swap(Seen.Opened, Made.Opened);
  std::swap(Seen.Missing, Made.Missing);
  Compiler->ExecuteAction(Action);
  std::swap(Seen.Opened, Made.Opened);
  std::swap(Seen.Missing, Made.Missing);
  // The first is the empty source.
  Made.Files = std::move(Tokens.Files);
  if (Run.Failure || !Run.Skipped.empty() || !Action.Written->IsComplete ||
      Made.Files.empty())
    return;
  Made.Files.erase(Made.Files.begin());
  if (llvm::none_of(Made.Files, [](const auto &File) {
        return File.second.IsExpanded || File.second.Traits.DeclaresConstant;
      }))
    Made.Macros = {"scan" + Session::preludeKey(U, For),
                   {},
                   {Action.Written->Data.begin(), Action.Written->Data.end()}};
}

DirectiveScan scanDirectives(Session::Impl &Shared, const Unit &U,
                             const Target *For, UnitTokens &Into,
                             FindFunction CanFind) {
  DirectiveScan Result;
  FirstError Diagnostics(Result);
  // Writing the macros costs as much as reading the headers twice.
  constexpr unsigned ScansWithout = 2;
  ScanPrelude &Common = Shared.ScanPreludes[Session::preludeKey(U, For)];
  if (Common.Scans++ == ScansWithout)
    makeScanPrelude(Shared, U, For, Common);

  auto Compiler = Shared.createCompiler(U, For, Diagnostics);
  if (!Compiler) {
    Result.Failure = gapAt(Gap::Failed, {}, toString(Compiler.takeError()));
    return Result;
  }
  if (Common.Macros.Bytes.empty()) {
    ScanAction<PreprocessOnlyAction> Action(Shared, U, Into, Result,
                                            Diagnostics, CanFind);
    (*Compiler)->ExecuteAction(Action);
    return Result;
  }
  Shared.usePrelude(**Compiler, Common.Macros);
  Shared.Files->Opened.insert_range(Common.Opened.keys());
  Shared.Files->Missing.insert_range(Common.Missing.keys());
  for (const auto &File : Common.Files)
    Into.Files.insert(File);
  ScanAction<ReadMacros> Action(Shared, U, Into, Result, Diagnostics, CanFind);
  (*Compiler)->ExecuteAction(Action);
  return Result;
}

} // namespace cmem
