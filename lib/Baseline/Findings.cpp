//===- Findings.cpp - Findings in a baseline ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Terms.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include <set>

using namespace llvm;

namespace cmem {

using Known = BaselineFile::KnownFinding;

static Known describe(const Finding &F, const BaselineTerms &Terms) {
  const Report &R = Terms.R;
  Known Result{Terms.stored(F.Where.File),
               F.Check.str(),
               F.IsAboutSum ? "" : validText(F.Subject),
               validText(F.Function),
               codeOf(F, R),
               F.Level,
               F.Read ? F.Read->Ways : 0,
               F.IsAboutSum ? "" : R.Text.expression(F.Where)};
  if (F.Read)
    Result.ReadImpact = F.Read->Table.Level;
  // A bank that is nearly full stays so when an empty unit joins it.
  if (F.IsAboutSum && F.Level == Severity::Remark)
    return Result;
  std::set<StringRef> Files;
  for (unsigned Unit : F.Units)
    Files.insert(R.Code.Units[Unit].File);
  Result.Units = Files.size();
  std::map<std::string, unsigned> Ways;
  for (const KernelShare &Kernel : F.Kernels) {
    unsigned &Most = Ways[validText(Kernel.Name)];
    Most = std::max(Most, Kernel.Ways);
  }
  for (const auto &[Name, Most] : Ways)
    Result.Kernels.push_back({Name, Most});
  return Result;
}

void recordFindings(const BaselineTerms &Terms, BaselineFile &Into) {
  for (const Finding &F : Terms.R.Findings)
    if (!F.IsOverflow)
      Into.Findings.push_back(describe(F, Terms));
}

static bool isSameCode(const Known &Old, const Known &Now) {
  return Old.Expression.empty() ? isOnOldLine(Old, Now)
                                : Old.Expression == Now.Expression;
}

static bool isNoWorse(const Known &Old, const Known &Now) {
  if (Old.Level < Now.Level || Old.Ways < Now.Ways ||
      (Old.ReadImpact && Old.ReadImpact < Now.ReadImpact))
    return false;
  return !Old.Units ||
         (Now.Units <= Old.Units &&
          all_of(Now.Kernels, [&](const KernelShare &Kernel) {
            return any_of(Old.Kernels, [&](const KernelShare &Before) {
              return Before.Name == Kernel.Name && Before.Ways >= Kernel.Ways;
            });
          }));
}

std::vector<bool> matchFindings(const BaselineTerms &Terms,
                                const BaselineFile &Old, Comparison &Result) {
  const Report &R = Terms.R;
  auto Identity = [](const Known &E) {
    return join_items('\n', E.Check, E.Symbol, E.Function);
  };
  std::map<std::string, std::vector<Known>> Unclaimed;
  for (Known E : Old.Findings) {
    if (!Old.knowsMediumImpact() && E.ReadImpact == Impact::Low)
      E.ReadImpact = Impact::Medium;
    Unclaimed[Identity(E)].push_back(E);
  }
  for (std::vector<Known> &Alike : make_second_range(Unclaimed))
    stable_sort(Alike, [](const Known &A, const Known &B) {
      return std::pair(A.Level, A.Ways) < std::pair(B.Level, B.Ways);
    });

  auto Current = map_to_vector(
      R.Findings, [&](const Finding &F) { return describe(F, Terms); });
  std::vector<bool> IsKnown(Current.size()), IsMatched(Current.size());
  // An entry goes to the finding that it was made from, then to one in its own
  // file, then to one that has moved or was renamed, and last to one that has
  // got worse, which it does not hide.
  enum Round : uint8_t { Unchanged, SameFile, AnyFile, Worse };
  auto Claim = [&](Round This) {
    for (auto [Index, Now] : enumerate(Current)) {
      if (IsMatched[Index] || (R.Findings[Index].IsOverflow && This != Worse))
        continue;
      std::vector<Known> &Candidates = Unclaimed[Identity(Now)];
      auto Match = find_if(Candidates, [&, &Now = Now](const Known &E) {
        if (!isSameCode(E, Now) || (This != Worse && !isNoWorse(E, Now)))
          return false;
        if (This == Unchanged)
          return E.File == Now.File && isNoWorse(Now, E) &&
                 (E.Units || E.Code == Now.Code);
        return E.File == Now.File ||
               (This != SameFile && (Terms.seesAll() || !Terms.exists(E.File)));
      });
      if (Match == Candidates.end())
        continue;
      Candidates.erase(Match);
      IsMatched[Index] = true;
      IsKnown[Index] = This != Worse;
    }
  };
  for (Round This : {Unchanged, SameFile, AnyFile})
    Claim(This);

  Renames Renamed(R, Old);
  for (auto [Index, Now] : enumerate(Current)) {
    for (std::vector<Known> &Candidates : make_second_range(Unclaimed)) {
      if (IsKnown[Index] || R.Findings[Index].IsOverflow)
        break;
      auto Match = find_if(Candidates, [&, &Now = Now](Known E) {
        return (E.File == Now.File || Terms.seesAll() ||
                !Terms.exists(E.File)) &&
               Renamed.explain(E, Now) && isNoWorse(E, Now);
      });
      if (Match == Candidates.end())
        continue;
      Candidates.erase(Match);
      IsMatched[Index] = IsKnown[Index] = true;
    }
  }
  Claim(Worse);

  // Releases up to 0.2.0 had one entry for a load, whatever subscripts led to
  // it.
  for (auto [Index, F] : enumerate(R.Findings)) {
    if (IsMatched[Index] || !F.Read || F.Read->Loads.empty() ||
        Old.knowsMediumImpact())
      continue;
    IsKnown[Index] =
        all_of(seq(F.Read->Loads.size()), [&, &F = F](size_t Load) {
          Known Now = describe(F.atLoad(Load), Terms);
          auto Covers = [&](Known E) {
            E.ReadImpact = E.ReadImpact
                               ? std::max(E.ReadImpact, {Impact::Medium})
                               : E.ReadImpact;
            return Identity(E) == Identity(Now) && isSameCode(E, Now) &&
                   isNoWorse(E, Now);
          };
          erase_if(Unclaimed[Identity(Now)], Covers);
          return any_of(Old.Findings, Covers);
        });
  }

  // A unit that was not analysed has no findings, and has fixed none.
  if (!Terms.seesAll() ||
      any_of(R.Gaps, [](const ReportedGap &G) { return G.Unit && !G.IsKnown; }))
    return IsKnown;
  for (ArrayRef<Known> Left : make_second_range(Unclaimed))
    for (const Known &E : Left)
      if (any_of(R.Options, [&](const CheckOptions &O) {
            return O.Enabled.contains(E.Check);
          }))
        Result.Fixed.push_back(
            E.Check + (E.Symbol.empty() ? "" : " of " + quote(E.Symbol)) +
            (E.Function.empty() ? "" : " in " + quote(E.Function)) + ", " +
            E.File);
  return IsKnown;
}

} // namespace cmem
