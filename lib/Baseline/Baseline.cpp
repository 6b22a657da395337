//===- Baseline.cpp - A report beside a baseline --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Baseline/Baseline.h"
#include "Terms.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <filesystem>
#include <set>

using namespace llvm;

namespace cmem {

std::string BaselineTerms::stored(StringRef File) const {
  return validText(
      std::filesystem::path(File.str()).lexically_relative(Directory).string());
}

bool BaselineTerms::exists(StringRef Stored) const {
  return sys::fs::exists(absolutePath(Stored, Directory));
}

static BaselineTerms termsOf(const Report &R, StringRef Path) {
  return {R, sys::path::parent_path(canonicalPath(Path)).str()};
}

static BaselineFile::IncompleteUnit describe(const UnitSummary &U,
                                             const BaselineTerms &Terms) {
  auto Text = expectedToOptional(readFile(U.File));
  std::set<std::string> Causes;
  for (const Gap &G : U.Gaps)
    if (G.isUnsound())
      Causes.insert(validText(G.Subject));
  return {Terms.stored(U.File),
          U.status(),
          Text ? digest((*Text)->getBuffer()) : "",
          {Causes.begin(), Causes.end()}};
}

static BaselineFile::KnownGap describe(const Gap &G,
                                       const BaselineTerms &Terms) {
  return {enumName(G.What).str(),
          G.Where.File.empty() ? "" : Terms.stored(G.Where.File),
          validText(G.Subject)};
}

BaselineFile emptyBaseline() {
  BaselineFile File;
  for (const CheckInfo &Check : allChecks())
    File.Checks.push_back({Check.Name.str()});
  for (auto [What, Name] : enumerate(enumNames(Gap::Kind())))
    if (!Gap{Gap::Kind(What)}.isLatent())
      File.GapKinds.push_back({Name.str()});
  return File;
}

BaselineFile makeBaseline(const Report &R, StringRef Path) {
  BaselineTerms Terms = termsOf(R, Path);
  BaselineFile File = emptyBaseline();
  recordFindings(Terms, File);
  recordSizes(Terms, File);
  for (const ReportedGap *G : leadingGaps(R)) {
    if (G->Unit)
      File.Incomplete.push_back(describe(R.Code.Units[*G->Unit], Terms));
    else
      File.Gaps.push_back(describe(*G, Terms));
  }
  return File;
}

/// The units that an earlier release could not read whole. It saw neither all
/// their findings nor all their gaps.
static std::set<unsigned> findExcusedUnits(const BaselineTerms &Terms,
                                           const BaselineFile &Old) {
  std::set<unsigned> Units;
  for (auto [Index, U] : enumerate(Terms.R.Code.Units))
    for (const BaselineFile::IncompleteUnit &Known : Old.Incomplete)
      if (!Old.knows(Gap::MissingHeader) && Known.File == Terms.stored(U.File))
        Units.insert(Index);
  return Units;
}

static void matchIncomplete(Report &R, const BaselineTerms &Terms,
                            ArrayRef<BaselineFile::IncompleteUnit> Old,
                            bool IsEarlier) {
  std::set<const BaselineFile::IncompleteUnit *> Claimed;
  for (ReportedGap &G : R.Gaps) {
    if (!G.Unit)
      continue;
    BaselineFile::IncompleteUnit Now = describe(R.Code.Units[*G.Unit], Terms);
    for (const BaselineFile::IncompleteUnit &Known : Old) {
      if (Known.File != Now.File &&
          (Known.Digest != Now.Digest || Terms.exists(Known.File)))
        continue;
      bool IsFirst = Claimed.insert(&Known).second;
      G.IsKnown |= Known.Causes.empty()
                       ? Now.State <= Known.State
                       : is_contained(Known.Causes, validText(G.Subject));
      // That release stopped at the first error, and this one reads on.
      G.IsKnown |= IsEarlier && Now.State < Known.State;
      if (IsFirst && Known.Causes.empty() && Known.Digest != Now.Digest)
        R.Warnings.push_back(
            "the baseline does not say why " + Known.File +
            " was incomplete, and the file has changed; write it again");
    }
  }
  for (const BaselineFile::IncompleteUnit &Known : Old)
    if (!Claimed.count(&Known) && Terms.seesAll())
      R.Baseline->Fixed.push_back("the incomplete analysis of " + Known.File);
}

static void matchGaps(Report &R, const BaselineTerms &Terms,
                      std::vector<BaselineFile::KnownGap> Old) {
  for (bool MayBeRenamed : {false, true}) {
    for (ReportedGap &G : R.Gaps) {
      if (G.Unit || G.IsKnown)
        continue;
      BaselineFile::KnownGap Now = describe(G, Terms);
      auto Match = find_if(Old, [&](const BaselineFile::KnownGap &Known) {
        // With no cause but the file, another file is another gap.
        return Known.Kind == Now.Kind &&
               (Known.Cause == Now.Cause ||
                (MayBeRenamed && !G.Where.File.empty() &&
                 isRenamedCause(Known.Cause, Now.Cause,
                                Terms.R.Text.stored(G.Where.File)))) &&
               (Known.File == Now.File || (MayBeRenamed && !Now.Cause.empty() &&
                                           !Terms.exists(Known.File)));
      });
      if ((G.IsKnown = Match != Old.end()))
        Old.erase(Match);
    }
  }
}

void compareWithBaseline(Report &R, const BaselineFile &Old, StringRef Path,
                         std::optional<uint64_t> MaxGrowth) {
  BaselineTerms Terms = termsOf(R, Path);
  Comparison &Result = R.Baseline.emplace();
  std::set<unsigned> Excused = findExcusedUnits(Terms, Old);
  matchIncomplete(R, Terms, Old.Incomplete, !Old.knows(Gap::MissingHeader));
  matchGaps(R, Terms, Old.Gaps);
  for (ReportedGap &G : R.Gaps)
    G.IsKnown |=
        !G.Unit && (!Old.knows(G.What) || any_of(Excused, [&](unsigned Unit) {
          const UnitSummary &U = R.Code.Units[Unit];
          return is_contained(U.Gaps, G) || U.includes(G.Where.File);
        }));
  matchSizes(Terms, Old, Result);

  std::vector<bool> IsKnown = matchFindings(Terms, Old, Result);
  Result.Known = count(IsKnown, true);
  std::vector<Finding> All = std::exchange(R.Findings, {});
  for (auto [Index, F] : enumerate(All))
    if (!IsKnown[Index])
      R.Findings.push_back(std::move(F));
  std::set<std::string> Newer;
  auto IsExcused = [&](unsigned Unit) { return Excused.count(Unit); };
  for (Finding &F : R.Findings) {
    if (!Old.knows(F.Check))
      Newer.insert(F.Check.str());
    else if (!F.IsOverflow && all_of(F.Units, IsExcused))
      Newer.insert("the analysis of " +
                   displayPath(R.Code.Units[F.Units.front()].File));
    else
      continue;
    F.IsExcused = true;
    F.Level = std::min(F.Level, Severity::Warning);
  }
  if (!Newer.empty())
    R.Warnings.push_back(
        "the baseline is older than " + listed(to_vector(Newer), Newer.size()) +
        ", whose findings therefore do not fail; write it again "
        "with --write-baseline");
  for (const BankChange &Change : Result.Banks)
    if (MaxGrowth && Change.Change > 0 &&
        uint64_t(Change.Change) > *MaxGrowth &&
        none_of(Change.Now->Units, IsExcused))
      R.Findings.push_back(reportGrowth(
          *Change.Now,
          Change.Variables.empty() ? "" : Change.Variables[0].first,
          "a bank has grown by more than " + counted(*MaxGrowth, "byte") +
              ": " + describeChange(Change, R)));
  sortFindings(R.Findings);
}

} // namespace cmem
