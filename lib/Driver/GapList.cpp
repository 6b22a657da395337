//===- GapList.cpp - The gaps that a report names -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "GapList.h"
#include "cmem/Support/Wording.h"
#include <set>

using namespace llvm;

namespace cmem {

void collectGaps(Report &R) {
  const Codebase &Code = R.Code;
  // One unit may compile what another skips.
  std::set<std::pair<StringRef, unsigned>> Compiled;
  for (const UnitSummary &U : Code.Units)
    for (const DevicePass &Pass : U.Passes)
      for (const Variable &V : Pass.Variables)
        for (const Declaration &D : V.Declarations)
          Compiled.insert({D.Keyword.File, D.Keyword.Line});

  std::vector<Gap> Others = Code.Build.Gaps;
  append_range(Others, R.Link.gaps());
  // Nobody misses reads that were not asked for.
  if (none_of(R.Options, [](const CheckOptions &O) {
        return O.Enabled.contains("cmem-divergent-read");
      }))
    erase_if(Others, [](const Gap &G) { return G.What == Gap::BuiltCode; });
  for (auto [Index, U] : enumerate(Code.Units)) {
    for (const Gap &G :
         R.ShowsUnit[Index] ? ArrayRef(U.Gaps) : ArrayRef<Gap>()) {
      if (G.isUnsound())
        R.Gaps.push_back({G, Index});
      else if (G.What != Gap::Skipped ||
               !Compiled.count({G.Where.File, G.Where.Line}))
        Others.push_back(G);
    }
  }
  for (const Bank *B : R.Laid.real()) {
    if (!R.shows(*B))
      continue;
    append_range(Others, findBankGaps(*B, Code));
    if (B->Link)
      append_range(Others, B->Link->Gaps);
  }
  if (std::optional<Gap> Unknown = findUnknownLinks(R.Link, R.Laid))
    Others.push_back(*Unknown);
  erase_if(R.Findings, [&](const Finding &F) {
    if (F.Undecided)
      Others.push_back({*F.Undecided, F.Where, F.Message,
                        join_items(' ', F.Check, F.Subject, F.Function)});
    return F.Undecided.has_value();
  });

  stable_sort(Others, [](auto &A, auto &B) { return A.key() < B.key(); });
  Others.erase(unique(Others), Others.end());
  for (const Gap &G : Others)
    if (!G.isLatent())
      R.Gaps.push_back({G});
}

void decideGaps(Report &R, bool AllowsIncomplete) {
  bool IsStrict =
      any_of(R.Options, [](const CheckOptions &O) { return O.IsStrict; });
  for (ReportedGap &G : R.Gaps)
    G.Fails =
        !G.IsKnown && (IsStrict || (G.failsAlways() && !AllowsIncomplete));
  auto Rank = [](const ReportedGap &G) {
    return std::tuple(!G.Unit, G.Unit, G.Unit && !G.Fails, G.What);
  };
  stable_sort(R.Gaps, [&](auto &A, auto &B) { return Rank(A) < Rank(B); });
}

} // namespace cmem
