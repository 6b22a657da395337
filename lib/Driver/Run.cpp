//===- Run.cpp - From a command line to a Codebase ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Driver/Run.h"
#include "Analyzer.h"
#include "ClangDatabase.h"
#include "Gate.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Driver/HostFiles.h"
#include "cmem/Frontend/Selection.h"
#include "cmem/Store/SummaryFile.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cmem {

constexpr StringRef ParameterCheck = "cmem-divergent-parameter";

std::string anchorOf(const Invocation &Request) {
  const std::vector<std::string> &Paths = Request.Input.Paths;
  std::string Path = Paths.empty() || Request.Merges
                         ? workingDirectory()
                         : canonicalPath(Paths.front());
  return sys::fs::is_directory(Path) ? Path + "/unit.cu" : Path;
}

namespace {

class Pipeline {
public:
  Pipeline(const Invocation &Request, Settings &Configured, Cache Store)
      : Request(Request), Configured(Configured),
        Work(std::move(Store), Request.Limits,
             Request.Verbosity != Detail::Quiet &&
                 sys::Process::StandardErrIsDisplayed()) {}

  Expected<ExitStatus> run();

private:
  Error loadBuild(ProjectRequest Input);
  Error scan();
  Error merge();
  Error configureUnits();
  Error addLinks();
  Error summarize();

  const Invocation &Request;
  Settings &Configured;
  Analyzer Work;
  Project Build;
  std::vector<UnitRecord> Records;
  std::vector<UnitSummary> HostFiles;
  std::vector<const FileSettings *> OfUnits;
};

} // namespace

Error Pipeline::loadBuild(ProjectRequest Input) {
  Expected<const FileSettings &> General =
      Configured.forFile(anchorOf(Request));
  if (!General)
    return General.takeError();
  Input.Rules = General->Options.Rules;
  // configureUnits reports the settings that cannot be read.
  Input.Adjust = [&](StringRef File, std::vector<std::string> &Arguments) {
    if (Expected<const FileSettings &> Own =
            Configured.forFile(canonicalPath(File)))
      Own->adjust(Arguments);
    else
      consumeError(Own.takeError());
  };
  return loadProject(Input).moveInto(Build);
}

Error Pipeline::scan() {
  if (Error Failure = loadBuild(Request.Input))
    return Failure;
  HostFiles = Work.readHostFiles(Build);
  Records = Work.scan(Build);
  return Error::success();
}

Error Pipeline::merge() {
  Expected<SummaryFile> Merged = mergeSummaries(Request.Input.Paths);
  if (!Merged)
    return Merged.takeError();
  if (!Request.Input.Database.empty()) {
    ProjectRequest Input = Request.Input;
    Input.Paths.clear();
    if (Error Failure = loadBuild(Input))
      return Failure;
    if (Error Failure = matchToProject(*Merged, Build))
      return Failure;
  }
  Build.Build = std::move(Merged->Build);
  Build.Focus = std::move(Merged->Focus);
  Records = std::move(Merged->Units);
  HostFiles = std::move(Merged->HostFiles);
  return Error::success();
}

Error Pipeline::configureUnits() {
  for (UnitRecord &Record : Records) {
    Expected<const FileSettings &> Own =
        Configured.forFile(Record.Scan.Outline.File);
    if (!Own)
      return Own.takeError();
    OfUnits.push_back(&*Own);
    bool Parameters = Own->Options.Enabled.contains(ParameterCheck);
    if (Request.Merges && Parameters && !Record.Parameters)
      return makeError("the summary of " +
                       quote(displayPath(Record.Scan.Outline.File)) +
                       " was written without " + ParameterCheck);
    Record.Parameters = Parameters;
  }
  if (all_of(OfUnits,
             [](const FileSettings *S) { return S->Options.Enabled.empty(); }))
    return makeError("no cmem- check is enabled");
  return Error::success();
}

Error Pipeline::addLinks() {
  std::vector<std::string> Specifications = Request.Links, Files;
  for (auto [Record, Own] : zip(Records, OfUnits)) {
    Files.push_back(Record.Scan.Outline.File);
    if (Request.Links.empty() &&
        !is_contained(Specifications, Own->Options.Links))
      Specifications.push_back(Own->Options.Links);
  }
  if (Error Failure =
          addNamedLinks(Build.Build, Files, join(Specifications, ";")))
    return Failure;
  for (const DeviceLink &Link : Build.Build.Links)
    for (unsigned Member : Link.Units)
      if (!Records[Member].Scan.Outline.Mode.Relocatable)
        return makeError("link " + quote(Link.Name) + " names " +
                         quote(displayPath(Files[Member])) +
                         ", which is not built with -rdc=true");
  return Error::success();
}

/// A summary has no second round, so each unit that may matter is parsed.
Error Pipeline::summarize() {
  SummaryFile Summary{projectRootOf(workingDirectory()),
                      "",
                      Request.Shard,
                      Request.Shards,
                      unsigned(Records.size()),
                      Build.Build,
                      Build.Focus};
  std::string Identity = utostr(Request.Shards);
  std::vector<unsigned> Own, Chosen;
  for (const UnitRecord &Record : Records) {
    const Unit &U = Build.Units[Record.Index];
    Identity += U.File + serialize(U.Command);
    if (Record.Index % Request.Shards != Request.Shard - 1)
      continue;
    Own.push_back(Record.Index);
    if (Record.mayMatter())
      Chosen.push_back(Record.Index);
  }
  // The shards may have their checkouts in different places.
  SmallVector<StringRef> Pieces;
  StringRef(Identity).split(Pieces, Summary.Root);
  Summary.Run = digest(join(Pieces, ""));

  Work.parse(Build, Records, Chosen);
  for (unsigned Index : Own)
    Summary.Units.push_back(Records[Index]);
  Summary.HostFiles = HostFiles;
  return writeSummary(Summary, Request.WriteSummary);
}

Expected<ExitStatus> Pipeline::run() {
  scope_exit Prune([&] { Work.pruneCache(Request.CacheBytes); });
  auto Finish = [](Error Failure) {
    return Failure ? Expected<ExitStatus>(std::move(Failure)) : Clean;
  };
  if (Error Failure = Request.Merges ? merge() : scan())
    return Failure;
  if (!Request.WriteClangDatabase.empty())
    return Finish(writeClangDatabase(Build, Request.WriteClangDatabase));
  if (Error Failure = configureUnits())
    return Failure;
  if (Error Failure = addLinks())
    return Failure;
  if (!Request.WriteSummary.empty())
    return Finish(summarize());

  Codebase Code = assemble(Records, Build.Build, Request.ParsesAll,
                           [&](ArrayRef<unsigned> Chosen) {
                             if (!Request.Merges)
                               Work.parse(Build, Records, Chosen);
                           });
  Records.clear();
  addHostFiles(Code, HostFiles);
  Work.analyzeReads(Code);
  if (Request.Verbosity == Detail::Verbose)
    errs() << "cmem-tidy: " << counted(Code.Units.size(), "unit") << ": "
           << Work.Scanned << " scanned and " << Work.Parsed
           << " parsed in this run\n";
  return judge(Code, Build.Focus, OfUnits, Configured, Request);
}

Expected<ExitStatus> run(const Invocation &Request, Settings &Configured) {
  Cache Store;
  if (!Request.CacheDirectory.empty()) {
    Error Failure = Cache::open(Request.CacheDirectory).moveInto(Store);
    if (Failure && Request.CacheIsRequired)
      return Failure;
    // A home directory that cannot be written only costs time.
    consumeError(std::move(Failure));
  }
  return Pipeline(Request, Configured, std::move(Store)).run();
}

} // namespace cmem
