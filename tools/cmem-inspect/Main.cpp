//===- Main.cpp - Shows one stage of the analysis -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a unit, NVPTX IR with the marks of cmem/Lanes/Slice.h, or the file
/// that `cmem-tidy --write-summary` writes, and prints one stage's result. It
/// is for tests and contributors, and is not installed.
///
//===----------------------------------------------------------------------===//

#include "cmem/Frontend/Arguments.h"
#include "cmem/Frontend/Session.h"
#include "cmem/Lanes/Print.h"
#include "cmem/Model/Print.h"
#include "cmem/Races/Hazards.h"
#include "cmem/Store/SummaryFile.h"
#include "cmem/Support/Serialize.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include <set>

using namespace llvm;
using namespace cmem;

namespace {
enum class Stage : uint8_t {
  Command,
  Macros,
  Summary,
  Link,
  Flow,
  Paths,
  Slice,
  Values,
  Reads
};
} // namespace

static cl::OptionCategory Category("cmem-inspect options");
static cl::opt<std::string>
    Input(cl::Positional, cl::Required,
          cl::desc("<file.cu | file.ll | summary.json>"), cl::cat(Category));
static cl::opt<Stage> Wanted(
    "print", cl::desc("What to print"), cl::init(Stage::Values),
    cl::values(
        clEnumValN(Stage::Command, "command", "what a unit's flags mean"),
        clEnumValN(Stage::Macros, "macros", "those that a unit's end sees"),
        clEnumValN(Stage::Summary, "summary", "each unit of a summary"),
        clEnumValN(Stage::Link, "link", "what each name of a summary means"),
        clEnumValN(Stage::Flow, "flow", "the graph of each host function"),
        clEnumValN(Stage::Paths, "paths", "the steps that races are sought in"),
        clEnumValN(Stage::Slice, "slice", "the IR that feeds the reads"),
        clEnumValN(Stage::Values, "values", "the slice, with lane values"),
        clEnumValN(Stage::Reads, "reads", "the verdict on each read")),
    cl::cat(Category));
static cl::list<unsigned> Block("block", cl::CommaSeparated,
                                cl::desc("The block that IR is launched with"),
                                cl::value_desc("x,y,z"), cl::cat(Category));

static cl::list<std::string>
    UnitFlags(cl::Positional, cl::desc("[-- <nvcc's flags for a unit>...]"));

static Error printUnit() {
  ProjectRequest Request;
  Request.Paths = {Input};
  Request.Arguments.emplace(UnitFlags.begin(), UnitFlags.end());
  Expected<Project> Loaded = loadProject(Request);
  if (!Loaded)
    return Loaded.takeError();
  const Unit &U = Loaded->Units.front();
  if (Wanted == Stage::Command) {
    json::Object ForClang;
    for (const Target &For : U.Command.Targets)
      ForClang[For.name()] = encode(clangArguments(U, For, BuiltinDirectory));
    outs() << printJson(json::Object{{"command", encode(U.Command)},
                                     {"clang", std::move(ForClang)}},
                        2)
           << "\n";
    return Error::success();
  }
  auto Lines = Session().listMacros(U);
  if (!Lines)
    return Lines.takeError();
  outs() << join(*Lines, "\n") << "\n";
  return Error::success();
}

static Expected<ProgramPart> sliceFile(StringRef Path) {
  LLVMContext Context;
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseIRFile(Path, Problem, Context);
  if (!M)
    return makeError(Path + ":" + Twine(Problem.getLineNo()) + ": " +
                     Problem.getMessage());
  if (verifyModule(*M, &errs()))
    return makeError(Path + " is not valid IR");

  ProgramPart Part;
  LaunchShape Shape;
  if (!Block.empty())
    Shape = {Block[0], Block.size() > 1 ? Block[1] : 1,
             Block.size() > 2 ? Block[2] : 1};
  std::set<std::string> Files;
  for (const Function &F : *M) {
    if (F.hasFnAttribute(marks::Root))
      Part.Launches.push_back(
          {F.getFnAttribute(marks::Root).getValueAsString().str(), Shape});
    for (const Instruction &I : instructions(F))
      if (const DILocation *Where = I.getDebugLoc())
        Files.insert(fileSpelling(*Where));
  }
  for (const std::string &File : Files)
    Part.Code.Files.push_back({File, File});
  sliceModule(*M, {},
              [](const DILocation &) { return std::optional<Location>(); });
  Part.Code.Bitcode = encodeBitcode(*M);
  return Part;
}

static Error print(const ProgramPart &Part) {
  if (Wanted < Stage::Slice)
    return makeError("IR has no summary");
  if (Wanted == Stage::Slice)
    return printSlice(Part, outs());
  if (Wanted == Stage::Values)
    return printLaneValues(Part, outs());
  Expected<std::vector<KernelReads>> Groups = analyzeReads(Part);
  if (!Groups)
    return Groups.takeError();
  for (const KernelReads &Group : *Groups) {
    outs() << join(Group.Kernels, ", ") << ":\n";
    for (const LaneRead &Read : Group.Reads)
      outs() << "  " << Read;
  }
  return Error::success();
}

int main(int Argc, char **Argv) {
  InitLLVM Init(Argc, Argv);
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(Argc, Argv, "Shows one stage of the analysis\n");
  ExitOnError Check("cmem-inspect: ", 2);
  if (Wanted == Stage::Command || Wanted == Stage::Macros) {
    Check(printUnit());
    return 0;
  }
  if (!StringRef(Input).ends_with(".json")) {
    Check(print(Check(sliceFile(Input))));
    return 0;
  }
  SummaryFile Summary = Check(readSummary(Input));
  Codebase Code{{}, Summary.Build, {}, Summary.HostFiles};
  for (const UnitRecord &Record : Summary.Units)
    Code.Units.push_back(
        {Record.Scan.Outline, Record.Parsed.value_or(Record.Scan.Outline)});
  if (Summary.Shards > 1)
    Code.Build.Links.clear();
  Linked Link(Code);
  if (Wanted == Stage::Link)
    outs() << Link;
  if (Wanted == Stage::Paths)
    findHazards(Link, &outs());
  for (auto [Index, Unit] : enumerate(Code.Units)) {
    if (Wanted == Stage::Summary)
      outs() << Unit;
    if (Wanted == Stage::Flow)
      interleave(Unit.Host.Functions, outs(), "");
    for (const DevicePass &Pass : Unit.Passes)
      if (Wanted >= Stage::Slice && !Pass.Code.Bitcode.empty())
        Check(print({Pass.Code, Link.hostOf(Index).Launches}));
  }
  return 0;
}
