//===- Evaluate.cpp - From the units to a report --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Driver/Evaluate.h"
#include "GapList.h"
#include "Verify.h"
#include "cmem/Baseline/Baseline.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Cost/Cost.h"
#include "cmem/Fix/Advice.h"
#include "cmem/Link/ReadJobs.h"
#include "cmem/Link/Survey.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include <set>

using namespace llvm;

namespace cmem {

static void addReads(Codebase &Code, const Linked &Link,
                     const Evaluation &How) {
  std::vector<ReadJob> Jobs = planReadJobs(Link);
  auto Programs =
      map_to_vector(Jobs, [&](const ReadJob &Job) { return Job.parts(Link); });
  Evaluation::Results Results;
  if (How.AnalyzeReads)
    Results = How.AnalyzeReads(Programs);
  else
    transform(Programs, std::back_inserter(Results), analyzeReads);
  for (auto [Job, Result] : zip_equal(Jobs, Results)) {
    if (Result) {
      append_range(Code.Reads, Job.place(*Result));
      continue;
    }
    std::string Reason = toString(Result.takeError());
    for (PassRef At : Job.Passes)
      addGap(Code.Units[At.Unit].Gaps,
             gapAt(Gap::Partial, {}, "its reads were not analysed: " + Reason));
  }
}

/// Code that indexes a variable and gives no read of it may have been misread.
static void addUnreadTables(Codebase &Code) {
  std::set<std::pair<unsigned, StringRef>> Seen;
  for (const Read &R : Code.Reads)
    Seen.insert({{R.KernelIn.Unit, R.Symbol}, {R.VariableIn.Unit, R.Symbol}});
  for (auto [Index, U] : enumerate(Code.Units))
    for (const DevicePass &Pass : U.Passes)
      for (const EntryPoint &Entry : Pass.Entries)
        for (const DeviceUse &Use : Entry.Uses)
          if (const Variable *V = Pass.find(Use.Symbol);
              !U.fault() && Entry.IsKernel && Use.IsIndexed && V &&
              V->From != Origin::Toolkit && !Seen.count({Index, ""}) &&
              Seen.insert({Index, Use.Symbol}).second)
            U.Gaps.push_back({Gap::UndecidedRead, Use.Where,
                              quote(V->Name) + " is indexed at " +
                                  displayLine(Use.Where) +
                                  ", and no launch was found to read it",
                              V->Name});
}

static bool includesAny(const UnitSummary &U, StringRef Path) {
  // A header that was deleted may still be asked for.
  return isWithin(U.File, Path) ||
         any_of(U.Gaps,
                [&](const Gap &G) {
                  return G.What == Gap::MissingHeader &&
                         Path.ends_with("/" + G.Subject);
                }) ||
         any_of(U.Sources,
                [&](const SourceFile &S) { return isWithin(S.Path, Path); });
}

/// Marks the units that hold the paths, and the others of their links.
static Error narrow(Report &R) {
  const Codebase &Code = R.Code;
  R.ShowsUnit.assign(Code.Units.size(), R.Focus.empty());
  for (const std::string &Path : R.Focus) {
    bool IsUsed = false;
    for (auto [Index, U] : enumerate(Code.Units))
      if (includesAny(U, Path))
        R.ShowsUnit[Index] = IsUsed = true;
    if (!IsUsed && sys::fs::exists(Path) && mayHoldCuda(Path))
      return makeError(
          "nothing to analyse in " + quote(displayPath(Path)) +
          ": no CUDA unit of the database compiles or includes it");
  }
  std::vector<bool> Named = R.ShowsUnit;
  for (const DeviceLink &Link : Code.Build.Links)
    if (any_of(Link.Units, [&](unsigned Member) { return Named[Member]; }))
      for (unsigned Member : Link.Units)
        R.ShowsUnit[Member] = true;
  return Error::success();
}

/// Drops what lies outside the paths, and what NOLINT hides.
static void suppress(Report &R) {
  erase_if(R.Findings, [&](const Finding &F) {
    if (none_of(F.Units, [&](unsigned Unit) {
          return F.IsOverflow ? bool(R.ShowsUnit[Unit])
                              : R.shows(F.Where, Unit);
        }))
      return true;
    bool IsHidden =
        !F.IsOverflow && (R.Text.hasNoLint(F.Where, F.Check) ||
                          ((F.Read || !F.ToMove.empty()) && F.Var &&
                           R.Text.hasNoLint(F.Var->Where, F.Check)) ||
                          (F.Read && !F.Read->Loads.empty() &&
                           all_of(F.Read->Loads, [&](const auto &Load) {
                             return R.Text.hasNoLint(Load.first, F.Check);
                           })));
    R.Suppressed += IsHidden && !F.Undecided;
    return IsHidden;
  });
  append_range(R.Warnings, R.Text.Problems);
}

static void filter(Report &R, function_ref<bool(const Finding &)> Passes) {
  // A finding passes by any of its notes, and the advice is among them.
  std::vector<Finding> Advised = R.Findings, Kept;
  adviseOnReads(Advised, R.Link);
  for (auto [Plain, Whole] : zip_equal(R.Findings, Advised))
    if (Whole.IsOverflow || Passes(Whole))
      Kept.push_back(std::move(Plain));
  R.Suppressed += R.Findings.size() - Kept.size();
  R.Findings = std::move(Kept);
}

Expected<std::unique_ptr<Report>> evaluate(Codebase &Code,
                                           const Evaluation &How) {
  assert(How.Options.size() == Code.Units.size() && !Code.Units.empty());
  Survey Around(Code);
  if (How.ReadHostFiles)
    Code.HostFiles =
        How.ReadHostFiles(Around.chooseHostFiles(/*ForAnyUnits=*/false));
  Around.addSurroundings(How.LooksUp);
  auto R = std::make_unique<Report>(Code);
  addReads(Code, R->Link, How);
  addUnreadTables(Code);
  Around.addCheckout();

  Code.Traffics = estimateCosts(R->Link, Code.Reads);
  R->Laid = layOutBanks(R->Link);
  if (!How.Measured.empty())
    R->Warnings = applyProfile(Code, How.Measured);
  R->Options = How.Options;
  R->Focus = How.Focus;
  if (Error Failure = narrow(*R))
    return Failure;
  if (How.RecordsBaseline && is_contained(R->ShowsUnit, false))
    return makeError(
        "--write-baseline needs the whole project: leave out the paths");

  R->Findings = runChecks(R->Link, R->Laid, R->Options);
  suppress(*R);
  if (!How.Objects.empty()) {
    Verification Compared = verifyBanks(*R, How.Objects);
    append_range(Code.Build.Gaps, Compared.Gaps);
    R->Verified = Compared.Agreeing;
  }
  collectGaps(*R);
  if (How.RecordsBaseline)
    *How.Baseline = makeBaseline(*R, How.BaselinePath);
  if (How.Baseline)
    compareWithBaseline(*R, *How.Baseline, How.BaselinePath, How.MaxGrowth);
  decideGaps(*R, How.AllowsIncomplete);

  if (How.PassesFilters)
    filter(*R, How.PassesFilters);
  adviseOnReads(R->Findings, R->Link);
  for (Finding &F : R->Findings)
    if (F.Level == Severity::Warning && !F.IsExcused &&
        R->Options[F.Units.front()].AsErrors.contains(F.Check))
      F.Level = Severity::Error;
  return R;
}

} // namespace cmem
