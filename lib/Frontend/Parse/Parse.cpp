//===- Parse.cpp - Parsing a unit for each of its passes ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Device/UseGraph.h"
#include "Repairs.h"
#include "SessionImpl.h"
#include "cmem/Frontend/Summarize.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/FileSystem.h"

using namespace clang;

namespace cmem {

/// A repair can uncover the need for another.
constexpr unsigned MaxRepairRounds = 3;

namespace {

struct Attempt {
  Repairs &Fixes;
  const BuildMode &Mode;
  bool Parameters, MayRepair;
  SourceWatch Watch;
  /// Nothing if the unit is to be parsed again.
  std::optional<UnitSummary> Result;
};

class ErrorRecorder : public DiagnosticConsumer {
public:
  explicit ErrorRecorder(Attempt &A) : A(A) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const Diagnostic &Info) override {
    A.Fixes.learnFrom(Info);
    if (Level < DiagnosticsEngine::Error)
      return;
    SmallString<128> Message;
    Info.FormatDiagnostic(Message);
    A.Watch.Errors.push_back(
        {Info.getID(), Info.getLocation(), Message.str().str()});
  }

private:
  Attempt &A;
};

class SummaryConsumer : public ASTConsumer {
public:
  explicit SummaryConsumer(Attempt &A) : A(A) {}

  /// Asked on the host side only.
  bool shouldSkipFunctionBody(Decl *D) override {
    const FunctionDecl *F = D->getAsFunction();
    return F && !isOnHost(F);
  }

  void HandleTranslationUnit(ASTContext &AST) override {
    A.Fixes.learnFrom(*AST.getTranslationUnitDecl());
    if (!A.Fixes.takeProgress() || !A.MayRepair)
      A.Result = summarize(AST, A.Watch, A.Mode, A.Parameters);
  }

private:
  Attempt &A;
};

class SummaryAction : public ASTFrontendAction {
public:
  explicit SummaryAction(Attempt &A) : A(A) {}

protected:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    A.Watch.attach(Compiler.getPreprocessor(),
                   [this, &Compiler](const Token &T) {
                     A.Fixes.onToken(T, Compiler.getSema());
                   });
    return std::make_unique<SummaryConsumer>(A);
  }

private:
  Attempt &A;
};

} // namespace

static void usePrelude(CompilerInstance &Compiler, const std::string &Path) {
  if (!llvm::sys::fs::exists(Path))
    return;
  PreprocessorOptions &Options = Compiler.getPreprocessorOpts();
  llvm::erase_if(Options.Includes, isPrelude);
  Options.ImplicitPCHInclude = Path;
  // It was made in this run, with these flags.
  Options.DisablePCHOrModuleValidation = DisableValidationForModuleKind::All;
}

static UnitSummary parseSide(Session::Impl &Shared, const Unit &U,
                             const Target *For, const ParseOptions &Options,
                             Repairs &Fixes) {
  UnitSummary Failure;
  for (unsigned Round = 0; Round <= MaxRepairRounds; ++Round) {
    Attempt A{Fixes, U.Command.Mode, Options.Parameters,
              Round < MaxRepairRounds && U.Command.Mode.Rules == Compiler::Nvcc,
              SourceWatch()};
    ErrorRecorder Diagnostics(A);
    auto Made = Shared.createCompiler(U, For, Diagnostics);
    if (!Made) {
      Failure.degrade(Status::Failed, toString(Made.takeError()));
      return Failure;
    }
    CompilerInstance &Compiler = **Made;
    Compiler.getFrontendOpts().SkipFunctionBodies = !For;
    usePrelude(Compiler, Options.PreludeDirectory + "/" +
                             Session::preludeKey(U, For) + ".pch");
    Fixes.patchFiles(Compiler);
    SummaryAction Action(A);
    Compiler.ExecuteAction(Action);
    if (A.Result)
      return std::move(*A.Result);
    Failure.Reason =
        A.Watch.Errors.empty() ? "" : A.Watch.Errors.front().Message;
  }
  Failure.degrade(Status::Failed,
                  "Clang could not parse it: " + Failure.Reason);
  return Failure;
}

UnitSummary Session::parse(const Unit &U, const ScanResult &Scan,
                           const ParseOptions &Options) {
  UnitSummary Summary = Scan.Outline;
  Repairs Fixes;
  bool IsFirst = true;
  auto Absorb = [&](UnitSummary &Side) {
    Summary.degrade(Side.State, Side.Reason);
    // What any side compiles has been seen.
    if (std::exchange(IsFirst, false))
      Summary.Unseen = Side.Unseen;
    llvm::erase_if(Summary.Unseen, [&](const UnseenName &Name) {
      // The host's side skips the bodies of device functions.
      bool IsSeen = !Side.Passes.empty() || Name.Name == "__constant__" ||
                    llvm::any_of(Side.Host.Uses, [&](const HostUse &Use) {
                      return Use.Where.File == Name.Where.File &&
                             Use.Where.Line == Name.Where.Line;
                    });
      return IsSeen && !llvm::is_contained(Side.Unseen, Name);
    });
    for (std::string &Name : Side.Wanted)
      if (!llvm::is_contained(Summary.Wanted, Name))
        Summary.Wanted.push_back(std::move(Name));
  };
  for (DevicePass &Pass : Summary.Passes) {
    UnitSummary Side =
        parseSide(*Self, U, &Pass.Targets.back(), Options, Fixes);
    Absorb(Side);
    if (Side.Passes.empty())
      continue;
    Side.Passes.front().Targets = Pass.Targets;
    Pass = std::move(Side.Passes.front());
    Summary.Host = std::move(Side.Host);
  }
  if (!Scan.HostDiffers)
    return Summary;

  UnitSummary Side = parseSide(*Self, U, nullptr, Options, Fixes);
  Absorb(Side);
  // Kernels launch kernels too, and the host side skips their bodies.
  for (Launch &FromDevice : Summary.Host.Launches)
    if (llvm::none_of(Side.Host.Launches,
                      [&](const Launch &L) {
                        return L.Shape.Where == FromDevice.Shape.Where;
                      }) &&
        U.Command.Mode.Relocatable)
      Side.Host.Launches.push_back(std::move(FromDevice));
  Summary.Host = std::move(Side.Host);
  return Summary;
}

} // namespace cmem
