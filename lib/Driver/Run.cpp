//===- Run.cpp - One run of the command-line tool -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Driver/Run.h"
#include "Analyzer.h"
#include "ClangDatabase.h"
#include "Git.h"
#include "Outputs.h"
#include "Shard.h"
#include "cmem/Baseline/Baseline.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Frontend/Selection.h"
#include "cmem/Link/AssumedRdc.h"
#include "cmem/Store/SummaryFile.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Overlay.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cmem {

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
  Pipeline(const Invocation &Request, Settings &Configured, Cache Store,
           RunResult &Result)
      : Request(Request), Configured(Configured), Result(Result), Store(Store),
        Work(std::move(Store), Request.Limits, Request.Progress) {
    Work.TakesShortcuts = !Request.ParsesAll;
  }

  Error run();

private:
  Error recordRevision();
  Expected<std::unique_ptr<Report>> analyze(Codebase &Code);
  std::vector<std::string> takeUnrelated(ProjectRequest &Input) const;
  Error loadBuild(ProjectRequest Input);
  Error scan();
  Error leaveOutOthers();
  Error merge();
  Error configureUnits();
  Error checkMergedUnit(const UnitRecord &Record, const FileSettings &Own);
  Error addLinks();
  std::vector<HostFileSummary> readHostFiles(ArrayRef<std::string> Files);
  Error report();
  void warn(const Twine &Text) {
    Result.Messages.push_back({Message::Warning, Text.str()});
  }

  const Invocation &Request;
  Settings &Configured;
  RunResult &Result;
  /// As it was opened, with no memory of which files hold.
  Cache Store;
  Analyzer Work;

  Project Build;
  std::vector<UnitRecord> Records;
  std::vector<std::string> Manifests;
  std::vector<HostFileSummary> MergedHostFiles;
  std::vector<const FileSettings *> OfUnits;
  BaselineFile Baseline;
  /// Where it is, or for a revision might be.
  std::string BaselinePath;
  /// Set while this analyses an earlier revision.
  const Changes *Earlier = nullptr;
  Profile Measured;
  /// The files that no output may replace.
  std::vector<std::string> Inputs;
};

} // namespace

/// A list of changed files has some that are gone, and some that have nothing
/// to do with CUDA. Without a build, a path that stands alone is meant as
/// input.
std::vector<std::string> Pipeline::takeUnrelated(ProjectRequest &Input) const {
  std::vector<std::string> Kept, Unrelated;
  for (const std::string &Given : Input.Paths) {
    std::string Path = canonicalPath(Given);
    bool IsUnrelated = false;
    if (Earlier && !Input.namesBuild())
      for (const auto &[New, Old] : Earlier->Renamed)
        if (New != Path && isWithin(New, Path) && !isWithin(Old, Path) &&
            kindOfFile(Old) == FileKind::Cuda)
          Kept.push_back(Old);
    if (Earlier && Earlier->Renamed.count(Path) && !Input.namesBuild())
      Kept.push_back(Earlier->Renamed.at(Path));
    else if (!sys::fs::exists(Path))
      IsUnrelated =
          wasTracked(Path) ||
          (Request.Only && !sys::fs::exists(projectRootOf(Path) + "/.git"));
    else if (Earlier && Earlier->Earlier.count(Path) && !isSourceFile(Path))
      IsUnrelated = true;
    else
      IsUnrelated = kindOfFile(Path) >= FileKind::Foreign &&
                    inputKindOf(Path) == InputKind::Cuda && !mayHoldCuda(Path);
    if (!Earlier || !Earlier->Renamed.count(Path) || Input.namesBuild())
      (IsUnrelated ? Unrelated : Kept).push_back(IsUnrelated ? Path : Given);
  }
  if (Kept.empty() && !Input.namesBuild())
    return {};
  if (!Unrelated.empty())
    Result.Messages.push_back(
        {Message::Note, "deleted, or no CUDA source: " +
                            listed(map_to_vector(Unrelated, displayPath))});
  Input.Paths = Kept;
  return Unrelated;
}

Error Pipeline::loadBuild(ProjectRequest Input) {
  Expected<const FileSettings &> General =
      Configured.forFile(anchorOf(Request));
  if (!General)
    return General.takeError();
  Input.Rules = General->Options.Rules;
  std::vector<std::string> Unrelated =
      Request.Merges ? std::vector<std::string>() : takeUnrelated(Input);
  Input.Stamps = Request.Merges || !Request.WriteSummary.empty() ||
                 !Request.WriteClangDatabase.empty();
  // configureUnits reports the settings that cannot be read.
  Input.Adjust = [&](StringRef File, std::vector<std::string> &Arguments) {
    if (Expected<const FileSettings &> Own =
            Configured.forFile(canonicalPath(File)))
      Own->adjust(Arguments);
    else
      consumeError(Own.takeError());
  };
  if (Error Failure = loadProject(Input).moveInto(Build))
    return Failure;
  append_range(Inputs, Build.BuildFiles);
  if (!Build.Database.empty())
    append_range(Build.Focus, Unrelated);
  // The database names a unit as it is called today.
  for (Unit &U : Build.Units)
    if (Earlier && Earlier->Renamed.count(U.File))
      U.Spelling = U.File = Earlier->Renamed.at(U.File);
  return Error::success();
}

Error Pipeline::leaveOutOthers() {
  Expected<const FileSettings &> General =
      Configured.forFile(anchorOf(Request));
  if (!General)
    return General.takeError();
  std::vector<bool> Named(Build.Units.size());
  std::vector<UnitRecord> All;
  for (const std::string &Path : Build.Focus) {
    bool IsUnit = false;
    for (auto [Index, U] : enumerate(Build.Units))
      if (isWithin(U.File, Path))
        Named[Index] = IsUnit = true;
    // Only the preprocessor knows who includes a header.
    if (!IsUnit && All.empty()) {
      Project Copy = Build;
      All = Work.scan(Copy);
    }
    for (const UnitRecord &Record :
         IsUnit ? ArrayRef<UnitRecord>() : ArrayRef(All))
      if (any_of(Record.Scan.Outline.Sources,
                 [&](const SourceFile &S) { return isWithin(S.Path, Path); }))
        Named[Record.Index] = true;
  }
  if (is_contained(Named, true))
    keepOnly(Build, Named,
             !Request.Links.empty() || !General->Options.Links.empty());
  return Error::success();
}

Error Pipeline::scan() {
  if (Error Failure = loadBuild(Request.Input))
    return Failure;
  if (!Request.WriteSummary.empty())
    Work.Manifests = &Manifests;
  if (Request.Only)
    if (Error Failure = leaveOutOthers())
      return Failure;
  Records = Work.scan(Build);
  if (Build.Build.KnowsRdc)
    return Error::success();
  std::vector<std::string> Files = findRelocatable(Records, Build.Build.Gaps);
  for (auto [U, Record] : zip_equal(Build.Units, Records)) {
    if (Files.empty())
      break;
    U.Command.Parser.resize(U.Command.Parser.size() -
                            Record.Scan.InferredFlags.size());
    if (U.isCuda() && binary_search(Files, U.File))
      U.Command.Mode.Relocatable = U.Command.Mode.Sorted = true;
  }
  if (!Files.empty())
    Records = Work.scan(Build);
  return Error::success();
}

Error Pipeline::merge() {
  bool HasBuild = Request.Input.namesBuild();
  ProjectRequest Input = Request.Input;
  Input.Paths.clear();
  if (HasBuild)
    if (Error Failure = loadBuild(Input))
      return Failure;
  // The summaries were made with their own.
  erase_if(Build.Build.Gaps,
           [](const Gap &G) { return G.What == Gap::AssumedToolkit; });
  Expected<SummaryFile> Merged =
      mergeSummaries(Request.Input.Paths, HasBuild ? &Build : nullptr, Inputs);
  if (!Merged)
    return Merged.takeError();
  Build.Build = std::move(Merged->Build);
  Build.Focus = std::move(Merged->Focus);
  Records = std::move(Merged->Units);
  MergedHostFiles = std::move(Merged->HostFiles);
  return Error::success();
}

/// A merge cannot parse again for settings that the summary did not have.
Error Pipeline::checkMergedUnit(const UnitRecord &Record,
                                const FileSettings &Own) {
  std::string Name =
      "the summary of " + quote(displayPath(Record.Scan.Outline.File));
  for (const CheckInfo &Check : allChecks())
    if (Check.Needs == CheckInfo::Parameters && !Record.Parameters &&
        Own.Options.Enabled.contains(Check.Name))
      return makeError(Name + " was written without " + Check.Name);
  for (const std::string &Flag :
       concat<const std::string>(Own.ExtraArgsBefore, Own.ExtraArgs)) {
    if (is_contained(Record.Stamp.Extra, Flag))
      continue;
    if (Record.Stamp.IsKnown)
      return makeError(Name + " is stale: it was written without " +
                       quote(Flag) + ", from --extra-arg or ExtraArgs");
    if (&Record == &Records.front())
      warn("--extra-arg and ExtraArgs cannot change a summary, and " + Name +
           " does not say whether it had " + quote(Flag));
  }
  return Error::success();
}

Error Pipeline::configureUnits() {
  for (UnitRecord &Record : Records) {
    // A prebuilt library lies among another project's settings.
    Expected<const FileSettings &> Own = Configured.forFile(
        Record.Scan.Outline.isBuilt() ? anchorOf(Request)
                                      : Record.Scan.Outline.File);
    if (!Own)
      return Own.takeError();
    OfUnits.push_back(&*Own);
    if (Request.Merges)
      if (Error Failure = checkMergedUnit(Record, *Own))
        return Failure;
    Record.Parameters = Own->Options.needsParameters();
    Inputs.push_back(Record.Scan.Outline.File);
    for (const SourceFile &Source : Record.Scan.Outline.Sources)
      Inputs.push_back(Source.Path);
  }
  if (all_of(OfUnits,
             [](const FileSettings *S) { return S->Options.Enabled.empty(); }))
    return makeError("no cmem- check is enabled");
  return Error::success();
}

Error Pipeline::addLinks() {
  std::vector<std::string> Specifications = Request.Links;
  for (const FileSettings *Own : OfUnits) {
    if (Request.Links.empty() &&
        !is_contained(Specifications, Own->Options.Links))
      Specifications.push_back(Own->Options.Links);
  }
  auto Units = map_to_vector(Records, [](const UnitRecord &Record) {
    return static_cast<const Compilation *>(&Record.Scan.Outline);
  });
  return addNamedLinks(Build.Build, Units, join(Specifications, ";"));
}

std::vector<HostFileSummary>
Pipeline::readHostFiles(ArrayRef<std::string> Files) {
  if (!Request.Merges)
    return Work.readHostFiles(Build, Files);
  StringSet<> Wanted(from_range, Files);
  erase_if(MergedHostFiles, [&](const HostFileSummary &Each) {
    return !Wanted.erase(Each.File);
  });
  for (const std::string &File : Files)
    if (Wanted.contains(File))
      MergedHostFiles.push_back(
          {File, {}, {}, {{Gap::Failed, {File}, "no summary has it"}}});
  return MergedHostFiles;
}

Expected<std::unique_ptr<Report>> Pipeline::analyze(Codebase &Code) {
  Evaluation How;
  if (!Earlier)
    How.Focus = Build.Focus;
  How.Measured = Measured;
  How.AllowsIncomplete = Request.AllowsIncomplete;
  How.RecordsBaseline = Earlier || !Request.WriteBaseline.empty();
  How.BaselinePath = BaselinePath;
  How.Baseline = How.BaselinePath.empty() ? nullptr : &Baseline;
  How.MaxGrowth = Request.MaxGrowth;
  for (auto [Record, Own] : zip(Records, OfUnits)) {
    How.Options.push_back(Own->Options);
    How.LooksUp |= Record.Scan.LooksUp;
  }
  for (const Unit &U :
       Request.Verifies && !Earlier ? ArrayRef(Build.Units) : ArrayRef<Unit>())
    How.Objects.push_back(U.Command.Output);
  How.ReadHostFiles = [&](ArrayRef<std::string> Files) {
    return readHostFiles(Files);
  };
  How.AnalyzeReads = [&](Evaluation::Programs All) {
    return Work.analyzeReads(All);
  };

  Code = assemble(Records, Build.Build, Request.ParsesAll,
                  [&](ArrayRef<unsigned> Chosen) {
                    if (!Request.Merges)
                      Work.parse(Build, Records, Chosen);
                  });
  Records.clear();
  if (Configured.hasLineFilter() ||
      any_of(OfUnits, std::mem_fn(&FileSettings::hasHeaderFilter)))
    How.PassesFilters = [&](const Finding &F) {
      return Configured.passesFilters(F, *OfUnits[F.Units.front()], Code);
    };
  return evaluate(Code, How);
}

static bool isBuildScript(StringRef Path) {
  StringRef Name = sys::path::filename(Path);
  return Name.contains_insensitive("makefile") || Name.ends_with(".cmake") ||
         Name.ends_with(".mk") ||
         is_contained(
             {"CMakeLists.txt", "meson.build", "compile_commands.json"}, Name);
}

/// Sets the baseline to what the revision has, under today's flags and
/// settings.
Error Pipeline::recordRevision() {
  Expected<Changes> Found = changesSince(
      Request.Since, projectRootOf(sys::path::parent_path(anchorOf(Request))));
  if (!Found)
    return Found.takeError();
  for (const std::string &Path : Found->Submodules)
    warn("--since takes the submodule " + quote(displayPath(Path)) +
         " as it is today");
  for (StringRef Path : make_first_range(Found->Earlier))
    if (Request.Input.namesBuild() && isBuildScript(Path))
      warn(displayPath(Path) +
           " has changed, but --since reads the revision "
           "with today's flags; only --baseline notices what a flag causes");
  // A build does not list the units that are gone.
  for (auto &[Path, Text] : Found->Earlier)
    if (Request.Input.namesBuild() && kindOfFile(Path) == FileKind::Cuda &&
        !sys::fs::exists(Path) &&
        !is_contained(make_second_range(Found->Renamed), Path))
      Text.reset();
  showOverlay(Found->Earlier);
  scope_exit Restore([] { showOverlay({}); });

  RunResult Unused;
  Pipeline Past(Request, Configured, Store, Unused);
  Past.Earlier = &*Found;
  Past.BaselinePath = BaselinePath = Found->Root + "/baseline";
  Past.Measured = Measured;
  Past.Baseline = emptyBaseline();
  // A revision with no CUDA has no findings. A wrong request fails again below.
  if (!errorToBool(Past.scan()) && !Past.Records.empty()) {
    Codebase Code;
    if (Error Failure = joinErrors(Past.configureUnits(), Past.addLinks()))
      return Failure;
    if (Error Failure = Past.analyze(Code).takeError())
      return Failure;
  }
  Baseline = std::move(Past.Baseline);
  return Error::success();
}

Error Pipeline::report() {
  Codebase Code;
  Expected<std::unique_ptr<Report>> R = analyze(Code);
  if (!R)
    return R.takeError();
  if (Request.Verbosity == Detail::Verbose)
    Result.Messages.push_back(
        {Message::Plain, counted(Code.Units.size(), "unit") + ": " +
                             utostr(Work.Scanned) + " scanned and " +
                             utostr(Work.Parsed) + " parsed in this run"});
  if (Request.Verifies)
    Result.Messages.push_back(
        {Message::Plain, "verified " + counted((*R)->Verified, "bank") +
                             " against the build's objects"});
  (*R)->Verbosity = Request.Verbosity;
  if (!Request.WriteBaseline.empty())
    if (Error Failure = Baseline.write(Request.WriteBaseline))
      return Failure;
  return deliver(**R, Request, Result);
}

Error Pipeline::run() {
  scope_exit Prune([&] { Work.pruneCache(Request.CacheBytes); });
  for (const std::string &Path : concat<const std::string>(
           Request.Input.Paths, Request.Profiles, ArrayRef(Request.Baseline),
           ArrayRef(Request.Configuration.ConfigFile)))
    if (!Path.empty())
      Inputs.push_back(canonicalPath(Path));
  // Both can fail before the slow work, as well as once the sources are known.
  if (Error Failure = checkOutputs(Request, Inputs))
    return Failure;
  if (!Request.Baseline.empty() && Request.WriteSummary.empty() &&
      Request.WriteClangDatabase.empty())
    if (Error Failure = BaselineFile::read(Request.Baseline).moveInto(Baseline))
      return Failure;

  if (Error Failure = readProfiles(Request.Profiles).moveInto(Measured))
    return Failure;
  BaselinePath =
      Request.WriteBaseline.empty() ? Request.Baseline : Request.WriteBaseline;
  if (!Request.Since.empty() && Request.WriteSummary.empty() &&
      Request.WriteClangDatabase.empty())
    if (Error Failure = recordRevision())
      return Failure;
  if (Error Failure = Request.Merges ? merge() : scan())
    return Failure;
  for (const std::string &Pattern : Build.IdleExclusions)
    warn("--exclude " + quote(Pattern) + " matches no file");
  if (Request.Verifies && all_of(Build.Units, [](const Unit &U) {
        return U.Command.Output.empty();
      }))
    return makeError(
        "--verify needs to know the build's objects: give -p BUILD");
  if (!Request.WriteClangDatabase.empty())
    return writeClangDatabase(Build, Request.WriteClangDatabase);
  if (Error Failure = configureUnits())
    return Failure;
  for (const std::string &Warning : Configured.takeWarnings())
    warn(Warning);
  if (Error Failure = joinErrors(checkOutputs(Request, Inputs), addLinks()))
    return Failure;
  if (Request.WriteSummary.empty())
    return report();
  return writeSummary(makeShard(Build, Records, Request, Work),
                      Request.WriteSummary);
}

RunResult run(const Invocation &Request, Settings &Configured) {
  RunResult Result;
  Cache Store;
  // A cache that cannot be written costs only time.
  if (!Request.CacheDirectory.empty())
    if (Error Failure = Cache::open(Request.CacheDirectory).moveInto(Store)) {
      std::string Why = toString(std::move(Failure));
      if (Request.CacheIsNamed)
        Result.Messages.push_back({Message::Warning, Why});
    }
  if (Error Failure =
          Pipeline(Request, Configured, std::move(Store), Result).run()) {
    Result.Messages.push_back({Message::Failure, toString(std::move(Failure))});
    Result.Status = NotAnalyzed;
  }
  return Result;
}

} // namespace cmem
