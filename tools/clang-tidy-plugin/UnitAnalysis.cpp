//===- UnitAnalysis.cpp - One unit in clang-tidy --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "UnitAnalysis.h"
#include "cmem/Driver/ReadJobs.h"
#include "cmem/Store/SummaryFile.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cmem {

static Target targetOf(const ASTContext &AST) {
  Target For;
  StringRef Name = AST.getTargetInfo().getTargetOpts().CPU;
  if (Name.consume_front("sm_") && !Name.consumeInteger(10, For.Arch))
    For.Suffix = Name;
  return For;
}

UnitSummary UnitAnalysis::describe(ASTContext &AST) const {
  Preprocessor &PP = *Watch.PP;
  BuildMode Mode;
  Mode.Rules = Options.Rules.value_or(Compiler::Nvcc);
  Mode.Relocatable = AST.getLangOpts().GPURelocatableDeviceCode;
  Mode.Unoptimized = Mode.Rules == Compiler::Nvcc
                         ? PP.isMacroDefined("__CUDACC_DEBUG__")
                         : !PP.isMacroDefined("__OPTIMIZE__");
  Mode.Sorted =
      Mode.Relocatable || (Mode.Rules == Compiler::Nvcc && Mode.Unoptimized);

  UnitSummary Summary = summarize(
      AST, Watch, Mode, Options.Enabled.contains("cmem-divergent-parameter"));
  for (DevicePass &Pass : Summary.Passes)
    Pass.Targets = {targetOf(AST)};
  if (AST.getDiagnostics().hasUncompilableErrorOccurred() ||
      AST.getDiagnostics().hasFatalErrorOccurred())
    Summary.degrade(Status::Partial,
                    "Clang rejects some of its code; the cmem-tidy program "
                    "reads more of nvcc's dialect");
  if (!AST.getLangOpts().CUDAIsDevice)
    Summary.degrade(Status::Partial,
                    "clang-tidy parsed the host side; pass --cuda-device-only");

  const SourceManager &Sources = AST.getSourceManager();
  std::map<std::string, StringRef> Texts;
  for (auto &[File, Skipped] : Watch.Skipped) {
    SmallString<256> Path(Sources.getFileEntryRefForID(File)->getName());
    Sources.getFileManager().makeAbsolutePath(Path);
    StringRef Text = Texts[canonicalPath(Path)] = Sources.getBufferData(File);
    // The host may run code that this side skipped.
    Summary.Host.IsExact &= Skipped.empty() || !Text.contains("__CUDA_ARCH__");
  }
  for (auto &[Path, Text] : Texts)
    Summary.Sources.push_back({Path, digest(Text)});
  return Summary;
}

Error UnitAnalysis::writeSummary() const {
  const UnitSummary &Unit = Code.Units.front();
  SummaryFile File;
  // One file may be built with several sets of macros.
  File.Run =
      digest(Unit.File + serialize(Unit.Mode) + Watch.PP->getPredefines());
  File.UnitCount = 1;
  File.Build.KnowsRdc = true;
  if (Unit.Mode.Relocatable)
    File.Build.Links.push_back({UnnamedLink.str(), {0}});
  UnitRecord &Record = File.Units.emplace_back();
  Record.Scan.Outline.File = Unit.File;
  Record.Scan.Outline.Mode = Unit.Mode;
  Record.Scan.Outline.Sources = Unit.Sources;
  Record.Scan.NeedsParse = true;
  Record.Parsed = Unit;
  Record.Parameters = Options.Enabled.contains("cmem-divergent-parameter");
  if (std::error_code Failure =
          llvm::sys::fs::create_directories(Options.SummaryDirectory))
    return makeError("cannot create " + Options.SummaryDirectory + ": " +
                     Failure.message());
  return cmem::writeSummary(File, (Options.SummaryDirectory + "/" +
                                   llvm::sys::path::filename(Unit.File) + "." +
                                   File.Run + ".json")
                                      .str());
}

ArrayRef<Finding>
UnitAnalysis::findings(ASTContext &AST,
                       function_ref<bool(const Finding &)> IsHidden) {
  if (!Code.Units.empty())
    return Findings;
  Code.Units.push_back(describe(AST));
  Code.Build.KnowsRdc = true;
  Code.IsWhole = false;
  if (!Options.SummaryDirectory.empty())
    if (Error Failure = writeSummary())
      Problems.push_back(toString(std::move(Failure)));
  for (const ReadJob &Job : planReadJobs(Code))
    Job.finish(Code, analyzeReads(Job.parts(Code)));
  if (const UnitSummary &Unit = Code.Units.front();
      Unit.State != Status::Analyzed)
    Problems.push_back("constant memory was analysed only in part: " +
                       Unit.Reason);

  Findings = runChecks(Code, layOutBanks(Code), Options);
  llvm::erase_if(Findings, IsHidden);
  adviseOnReads(Findings, Code);
  return Findings;
}

} // namespace cmem
