//===- Total.cpp - cmem-total ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"

namespace cmem {

/// Reports at the variable that takes a sum past \p Limit: that of all units,
/// or with \p IsOfLink that of the fullest device link that could exist.
static Finding *reportCrossing(CheckContext &Context, bool IsOfLink,
                               uint64_t Limit, Severity Level,
                               const Twine &Consequence) {
  Layout All;
  std::vector<unsigned> Holders;
  const Banks &Laid = Context.Laid;
  for (unsigned Unit :
       IsOfLink ? findPossibleLink(Context.Link, Laid, /*IsLikely=*/true)
                : Laid.Summed) {
    Layout Own = Laid.OfUnits[Unit].First;
    if (IsOfLink)
      Own = asLinked(Own);
    for (Slot S : Own.Slots) {
      S.Offset += All.Bytes;
      All.Slots.push_back(S);
    }
    All.Bytes = llvm::SaturatingAdd(All.Bytes, Own.Bytes);
    if (Own.Bytes)
      Holders.push_back(Unit);
  }
  const Slot *Crossing = All.crossing(Limit);
  if (!Crossing || (IsOfLink && Holders.size() < 2))
    return nullptr;
  Finding &F = Context.report(
      Level, Crossing->Var->Where, Holders, Crossing->Var,
      quote(Crossing->Var->Name) + " takes the constant memory of " +
          counted(Holders.size(), "unit") + " past " + counted(Limit, "byte") +
          ", to " + grouped(All.Bytes) + Consequence);
  F.IsAboutSum = true;
  std::vector<Occupant> Largest = occupantsOf(All);
  if (Level != Severity::Remark) {
    F.Notes.push_back({Largest.front().Var->Where,
                       quote(Largest.front().Var->Name) +
                           " is the largest, with " +
                           counted(Largest.front().Bytes, "byte")});
    F.Advice.push_back(
        {Largest.front().Var->Where,
         adviseMoving(*Largest.front().Var, /*PrefersParameter=*/true)});
  }
  return &F;
}

void checkTotal(CheckContext &Context) {
  const Codebase &Code = Context.Code;
  const CheckOptions &Options = Context.Options.front();
  if (Finding *F = reportCrossing(
          Context, /*IsOfLink=*/false, Options.MaxTotal, Severity::Error,
          "; that is over the budget for all translation units")) {
    F->IsOverflow = true;
    return;
  }

  // With one bank there is no question, and checkBudget has the answer.
  if (Options.Enabled.contains(nameOf(checkBudget)) &&
      llvm::count_if(Context.Laid.real(),
                     [](const Bank *B) { return B->bytes(); }) < 2)
    return;
  if (!reportCrossing(
          Context, /*IsOfLink=*/true, BankBytes, Severity::Warning,
          Code.Build.KnowsRdc
              ? "; they are built with -rdc=true, and that overflows if they "
                "share a device link: name the links with --link"
              : "; that overflows if they share a device link: say -rdc=true "
                "or -rdc=false after '--', or give the build with -p"))
    reportCrossing(Context, /*IsOfLink=*/false, BankBytes, Severity::Remark,
                   "; the limit holds for each bank, not for this sum");
}

} // namespace cmem
