//===- Gate.cpp - From a Codebase to an exit status -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Gate.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Fix/Apply.h"
#include "cmem/Report/Baseline.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cmem {

static bool isIn(ArrayRef<std::string> Focus, StringRef File) {
  return any_of(Focus, [&](StringRef Path) { return isWithin(File, Path); });
}

static bool includesAny(const UnitSummary &U, ArrayRef<std::string> Focus) {
  return isIn(Focus, U.File) || any_of(U.Sources, [&](const SourceFile &S) {
           return isIn(Focus, S.Path);
         });
}

/// Marks the units that hold the paths, and the others of their links.
static Error narrow(Report &R, ArrayRef<std::string> Focus) {
  const Codebase &Code = R.Code;
  for (const std::string &Path : Focus)
    if (none_of(Code.Units,
                [&](const UnitSummary &U) { return includesAny(U, Path); }))
      return makeError(
          "nothing to analyse in " + quote(displayPath(Path)) +
          ": no CUDA unit of the database compiles or includes it");
  for (const UnitSummary &U : Code.Units)
    R.ShowsUnit.push_back(Focus.empty() || includesAny(U, Focus));
  std::vector<bool> Named = R.ShowsUnit;
  for (const DeviceLink &Link : Code.Build.Links)
    if (any_of(Link.Units, [&](unsigned Member) { return Named[Member]; }))
      for (unsigned Member : Link.Units)
        R.ShowsUnit[Member] = true;
  R.ShowsPlace = [Focus, &Code](const Location &Where, unsigned Unit) {
    return Focus.empty() || isIn(Focus, Where.File) ||
           isIn(Focus, Code.Units[Unit].File);
  };
  return Error::success();
}

static bool isShown(const Finding &F, const Report &R) {
  return any_of(F.Units, [&](unsigned Unit) {
    return F.IsOverflow ? R.ShowsUnit[Unit] : R.ShowsPlace(F.Where, Unit);
  });
}

static bool isSuppressed(const Finding &F, Report &R) {
  return R.Text.hasNoLint(F.Where, F.Check) ||
         (F.Read.Ways && F.Var && R.Text.hasNoLint(F.Var->Where, F.Check));
}

static void warn(const Twine &Message) {
  WithColor::warning(errs(), "cmem-tidy") << Message << "\n";
}

static Error writeOutputs(const Report &R, const Invocation &Request) {
  for (const auto &[How, Path] : Request.Outputs) {
    std::string Text;
    raw_string_ostream Stream(Text);
    Stream.enable_colors(
        Request.UsesColor.value_or(Path == "-" && outs().has_colors() &&
                                   !sys::Process::GetEnv("NO_COLOR")));
    How->Write(R, Stream);
    if (Path != "-") {
      if (Error Failure = writeFile(Path, Text))
        return Failure;
      continue;
    }
    outs() << Text;
    outs().flush();
    if (std::error_code Failure = outs().error()) {
      outs().clear_error();
      return makeError("cannot write the report: " + Failure.message());
    }
  }
  return Error::success();
}

static ExitStatus statusOf(const Report &R, bool AllowsIncomplete) {
  ExitStatus Result =
      any_of(R.Findings,
             [](const Finding &F) { return F.Level == Severity::Error; })
          ? HasErrors
          : Clean;
  for (unsigned Unit : R.incompleteUnits()) {
    std::string Message = describeGap(R.Code.Units[Unit]);
    if (AllowsIncomplete || R.isExcused(Unit)) {
      warn(Message);
      continue;
    }
    WithColor::error(errs(), "cmem-tidy") << Message << "\n";
    Result = NotAnalyzed;
  }
  if (Result == NotAnalyzed)
    WithColor::note(errs(), "cmem-tidy")
        << "mend the code or its flags (--extra-arg), or accept the gap with "
           "--exclude, --allow-incomplete or a baseline\n";
  return Result;
}

/// Compares with a baseline, or writes one, and hides the findings in it.
static Error applyBaseline(Report &R, const Invocation &Request) {
  if (!Request.WriteBaseline.empty())
    if (Error Failure = writeBaseline(R, Request.WriteBaseline))
      return Failure;
  StringRef Path =
      Request.WriteBaseline.empty() ? Request.Baseline : Request.WriteBaseline;
  return Path.empty() ? Error::success()
                      : compareWithBaseline(R, Path, Request.MaxGrowth);
}

Expected<ExitStatus> judge(const Codebase &Code, ArrayRef<std::string> Focus,
                           ArrayRef<const FileSettings *> OfUnits,
                           const Settings &Configured,
                           const Invocation &Request) {
  Banks Laid = layOutBanks(Code);
  SourceText Text;
  Report R{Code, Laid, Text, Request.Verbosity};
  if (Error Failure = narrow(R, Focus))
    return Failure;
  if (!Focus.empty() && !Request.WriteBaseline.empty() &&
      is_contained(R.ShowsUnit, false))
    return makeError(
        "--write-baseline needs the whole project: leave out the paths");
  for (const FileSettings *Own : OfUnits)
    R.Options.push_back(Own->Options);

  R.Findings = runChecks(Code, Laid, R.Options);
  erase_if(R.Findings, [&](const Finding &F) {
    bool IsHidden = !isShown(F, R) || (!F.IsOverflow && isSuppressed(F, R));
    R.Suppressed += IsHidden && isShown(F, R);
    return IsHidden;
  });
  for (const std::string &Problem : Text.Problems)
    warn(Problem);
  if (Error Failure = applyBaseline(R, Request))
    return Failure;

  erase_if(R.Findings, [&](const Finding &F) {
    bool IsInUnit = any_of(F.Units, [&](unsigned Unit) {
      return Code.Units[Unit].File == F.Where.File;
    });
    bool IsHidden =
        !F.IsOverflow &&
        (!Configured.passesLineFilter(F.Where) ||
         (!IsInUnit && !OfUnits[F.Units.front()]->showsHeader(F.Where.File)));
    R.Suppressed += IsHidden;
    return IsHidden;
  });
  adviseOnReads(R.Findings, Code);
  for (Finding &F : R.Findings)
    if (F.Level == Severity::Warning &&
        OfUnits[F.Units.front()]->AsErrors.contains(F.Check))
      F.Level = Severity::Error;

  Error Failure = writeOutputs(R, Request);
  ExitStatus Result = statusOf(R, Request.AllowsIncomplete);
  if (!Failure && !Request.ExportFixes.empty())
    Failure = exportFixes(R, Request.ExportFixes);
  if (!Failure && Request.Fixes)
    Failure = applyFixes(R, errs());
  if (Failure)
    return Failure;
  return Result;
}

} // namespace cmem
