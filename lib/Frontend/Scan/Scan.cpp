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

#include "DirectiveScan.h"
#include "cmem/Build/LinkSteps.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Frontend/RawTokens.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"

namespace cmem {

/// Headers that are looked for, one after another, for one unit.
constexpr unsigned MaxInferredDirectories = 64;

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
  DirectiveScan scanWithInference(ArrayRef<std::string> InferenceFiles);
  void absorb(const DirectiveScan &T);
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

DirectiveScan Scanner::scanWithInference(ArrayRef<std::string> InferenceFiles) {
  for (unsigned Tries = 0;; ++Tries) {
    DirectiveScan T = scanDirectives(Shared, U, &U.Command.Targets.back());
    if (T.MissingHeader.empty() || Tries == MaxInferredDirectories)
      return T;
    std::optional<std::string> Found =
        inferIncludeDirectory(InferenceFiles, T.MissingHeader, T.Includer);
    Result.Searches.push_back({T.MissingHeader, T.Includer, Found});
    if (!Found)
      return T;
    // A folder of portability headers must not hide the system's.
    for (auto *Flags : {&U.Command.Parser, &Result.InferredFlags})
      llvm::append_values(*Flags, T.MissingIsAngled ? "-I" : "-iquote", *Found);
    Result.Outline.InferredIncludes.push_back(*Found);
  }
}

void Scanner::absorb(const DirectiveScan &T) {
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
    const TextFacts &Facts = factsOf(Shared, Name, Text, IsSystem);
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
    DirectiveScan T = scanDirectives(Shared, U, For);
    absorb(T);
    return T.Decisions;
  };
  auto Decisions = llvm::map_to_vector(
      U.Command.Targets, [&](const Target &For) { return DecisionsFor(&For); });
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
  DirectiveScan Newest = scanWithInference(InferenceFiles);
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
