//===- Parse.cpp - Parsing a unit for each of its passes ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Device/UseGraph.h"
#include "Frontend/MissingHeaders.h"
#include "Repairs.h"
#include "SessionImpl.h"
#include "Shortcuts.h"
#include "cmem/Frontend/NvccLayout.h"
#include "cmem/Frontend/SkippedCode.h"
#include "cmem/Frontend/Summarize.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/PreprocessorOptions.h"

using namespace clang;

namespace cmem {

/// A repair can uncover the need for another.
constexpr unsigned MaxRepairRounds = 3;

namespace {

struct Attempt {
  Repairs &Fixes;
  const Unit &Subject;
  bool Parameters, MayRepair, TakesShortcuts;
  SourceWatch Watch;
  std::optional<Shortcuts> Cuts;
  MissingHeaders *Missing = nullptr;
  /// Nothing if the unit is to be parsed again.
  std::optional<SideContents> Result;
};

class ErrorRecorder : public DiagnosticConsumer {
public:
  explicit ErrorRecorder(Attempt &A) : A(A) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    bool IsMended = A.Subject.Command.Mode.Rules == Compiler::Nvcc &&
                    A.Fixes.learnFrom(Info);
    if (Level >= DiagnosticsEngine::Error && !IsMended)
      A.Watch.onError(Info);
  }

private:
  Attempt &A;
};

class SummaryConsumer : public ASTConsumer {
public:
  SummaryConsumer(Attempt &A, const TargetInfo &Target) : A(A) {
    if (A.Subject.Command.Mode.Rules == Compiler::Nvcc)
      Layout.emplace(Target);
  }

  void HandleTagDeclDefinition(TagDecl *D) override {
    if (Layout)
      Layout->adjust(*D);
  }

  bool shouldSkipFunctionBody(Decl *D) override {
    const FunctionDecl *F = D->getAsFunction();
    return F && ((!F->getLangOpts().CUDAIsDevice && !isOnHost(F)) ||
                 (A.Cuts && A.Cuts->skips(F)));
  }
  bool HandleTopLevelDecl(DeclGroupRef) override {
    if (A.Cuts)
      A.Cuts->holdBack();
    return true;
  }
  void HandleTranslationUnit(ASTContext &AST) override;

private:
  Attempt &A;
  std::optional<NvccLayout> Layout;
};

class SummaryAction : public ASTFrontendAction {
public:
  explicit SummaryAction(Attempt &A) : A(A) {}

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    const IncludeStack &Stack =
        Session::Impl::prepare(Compiler.getPreprocessor(), A.Subject);
    A.Missing = &MissingHeaders::watch(Compiler.getPreprocessor(), Stack);
    A.Fixes.watch(Compiler.getPreprocessor());
    A.Watch.IsOutside = [&Stack](SourceLocation Loc) {
      return Stack.isOutside(Loc);
    };
    if (A.TakesShortcuts) {
      A.Cuts.emplace(Compiler, Stack);
      A.Watch.IsPutOff = [this](auto *F) { return A.Cuts->putOff(F); };
    }
    A.Watch.attach(
        Compiler.getPreprocessor(), [this, &Compiler](const Token &T) {
          if (A.Subject.Command.Mode.Rules == Compiler::Nvcc)
            A.Fixes.onToken(T, Compiler.getSema());
          if (A.Cuts)
            A.Cuts->onToken(T);
          if (T.is(tok::kw_typedef) || T.is(tok::kw_using) || T.is(tok::equal))
            if (A.Missing->isInDoubt())
              A.Missing->Doubts.push_back(T.getLocation());
        });
    return std::make_unique<SummaryConsumer>(A, Compiler.getTarget());
  }

private:
  Attempt &A;
};

} // namespace

void SummaryConsumer::HandleTranslationUnit(ASTContext &AST) {
  A.Fixes.learnFrom(*AST.getTranslationUnitDecl());
  for (SourceLocation Loc : A.Fixes.takeRevived())
    llvm::erase_if(A.Watch.Errors, [&](const SourceWatch::Problem &E) {
      return E.Loc == Loc && E.ID == diag::err_dynamic_var_init;
    });
  if (A.Fixes.takeProgress() && A.MayRepair)
    return;
  for (SourceLocation Loc : A.Missing->Doubts)
    A.Watch.Doubts.push_back(
        {0, Loc, "a missing header may define a macro that this rests on"});
  while (!A.Cuts || !A.Cuts->wentTooFar()) {
    SideContents Side =
        summarize(AST, A.Watch, A.Subject.Command.Mode, A.Parameters);
    // Only a plain parse may call a unit partial.
    if (A.Cuts && findGap(Side.Gaps, Gap::Partial))
      break;
    if (Side.Lacking.empty()) {
      A.Result = std::move(Side);
      return;
    }
    if (!llvm::all_of(Side.Lacking, [&](auto *F) { return A.Cuts->supply(F); }))
      break;
  }
  A.TakesShortcuts = false;
}

static SideContents parseSide(Session::Impl &Shared, const Unit &U,
                              const Target *For, const ScanResult &Scan,
                              const ParseOptions &Options, Repairs &Fixes,
                              const DeviceSymbols &OnDevice) {
  std::string Problem;
  // Clang's own rules make constants of variables that no token marks.
  bool TakesShortcuts = Options.TakesShortcuts && !Fixes.LacksHeaders &&
                        U.Command.Mode.Rules == Compiler::Nvcc;
  for (unsigned Round = 0; Round <= MaxRepairRounds;) {
    Attempt A{Fixes,
              U,
              Options.Parameters && For,
              Round < MaxRepairRounds && U.Command.Mode.Rules == Compiler::Nvcc,
              TakesShortcuts,
              SourceWatch()};
    if (!For)
      A.Watch.OnDevice = OnDevice;
    ErrorRecorder Diagnostics(A);
    auto Made = Shared.createCompiler(U, For, Diagnostics);
    if (!Made) {
      Problem = toString(Made.takeError());
      break;
    }
    CompilerInstance &Compiler = **Made;
    Compiler.getFrontendOpts().SkipFunctionBodies = !For || TakesShortcuts;
    if (const Prelude *Found =
            findPrelude(Options.Preludes, Session::preludeKey(U, For),
                        TakesShortcuts ? ArrayRef(Scan.Shareable)
                                       : ArrayRef<SharedHeader>()))
      Shared.usePrelude(Compiler, *Found);
    Fixes.patchFiles(Compiler);

    SummaryAction Action(A);
    Compiler.ExecuteAction(Action);
    if (A.Result)
      return std::move(*A.Result);
    Round +=
        std::exchange(TakesShortcuts, A.TakesShortcuts) == A.TakesShortcuts;
    Problem = "Clang could not parse it: " +
              (A.Watch.Errors.empty() ? "" : A.Watch.Errors.front().Message);
  }
  SideContents Failure;
  Failure.Gaps = {gapAt(Gap::Failed, {}, Problem)};
  return Failure;
}

/// \p Sides has each of the outline's passes, and then the host's if it
/// differs.
static UnitContents joinSides(const Unit &U, const ScanResult &Scan,
                              std::vector<SideContents> Sides) {
  UnitContents Result = Scan.Outline;
  llvm::StringSet<> Constants;
  for (SideContents &Side : Sides) {
    for (Gap &Each : Side.Gaps)
      addGap(Result.Gaps, std::move(Each));
    for (std::string &Name : Side.Wanted)
      if (!llvm::is_contained(Result.Wanted, Name))
        Result.Wanted.push_back(std::move(Name));
    Constants.insert_range(Side.Constants);
  }
  for (auto [Pass, Side] : llvm::zip_first(Result.Passes, Sides)) {
    if (!Side.Device)
      continue;
    Side.Device->Targets = Pass.Targets;
    Pass = std::move(*Side.Device);
    Result.Host = std::move(Side.Host);
  }
  if (Sides.size() > Result.Passes.size()) {
    HostSide &Host = Sides.back().Host;
    // Kernels launch kernels too, and the host side skips their bodies.
    for (Launch &FromDevice : Result.Host.Launches)
      if (U.Command.Mode.Relocatable &&
          llvm::none_of(Host.Launches, [&](const Launch &L) {
            return L.Shape.Where == FromDevice.Shape.Where;
          }))
        Host.Launches.push_back(std::move(FromDevice));
    Result.Host = std::move(Host);
  }
  llvm::append_range(Result.Gaps, findSkippedUses(Scan.Skipped, Constants));
  return Result;
}

UnitContents Session::parse(const Unit &U, const ScanResult &Scan,
                            const ParseOptions &Options) {
  Repairs Fixes;
  Fixes.LacksHeaders = findGap(Scan.Outline.Gaps, Gap::MissingHeader);
  DeviceSymbols OnDevice;
  std::vector<SideContents> Sides;
  auto Parse = [&](const Target *For) {
    const SideContents &Side = Sides.emplace_back(
        parseSide(*Self, U, For, Scan, Options, Fixes, OnDevice));
    OnDevice.Constants.insert_range(Side.Symbols.Constants.keys());
    OnDevice.Others.insert_range(Side.Symbols.Others.keys());
  };
  for (const DevicePass &Pass : Scan.Outline.Passes)
    Parse(&Pass.Targets.back());
  if (Scan.HostDiffers || (Scan.TestsTarget && !Options.TakesShortcuts))
    Parse(nullptr);

  return joinSides(U, Scan, std::move(Sides));
}

} // namespace cmem
