//===- Budget.cpp - cmem-budget -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"

namespace cmem {

constexpr size_t LargestShown = 3;

static void explainContents(Finding &F, const Layout &L, uint64_t Limit) {
  std::vector<Occupant> Largest = occupantsOf(L);
  for (const Occupant &O : ArrayRef(Largest).take_front(LargestShown))
    F.Notes.push_back(
        {O.Var->Where,
         quote(O.Var->Name) + " takes " + counted(O.Bytes, "byte") +
             (O.Copies > 1 ? " in " + grouped(O.Copies) + " copies" : "")});
  for (const Variable *V : L.Doubtful)
    F.Notes.push_back(
        {V->Where, quote(V->Name) +
                       " takes room only if a read of it survives "
                       "optimisation, so the bank holds from " +
                       grouped(L.Least) + " to " + counted(L.Most, "byte")});

  // The fewest of the user's variables that make room.
  llvm::erase_if(Largest, [](const Occupant &O) { return !O.Var->isUsers(); });
  uint64_t Left = L.Bytes;
  std::vector<std::string> Others;
  for (const Occupant &O : Largest) {
    if (Left <= Limit && Left != L.Bytes)
      break;
    if (Left != L.Bytes)
      Others.push_back(quote(O.Var->Name));
    Left -= std::min(Left, O.Bytes);
    if (F.IsOverflow)
      F.ToMove.push_back(O.Var);
  }
  if (!Largest.empty())
    F.Advice.push_back(
        {Largest.front().Var->Where,
         adviseMoving(*Largest.front().Var, /*PrefersParameter=*/true) +
             (Others.empty() ? ""
                             : "; to make room, also move " + listed(Others))});
}

static void explainOutcome(Finding &F, const Bank &B, const Codebase &Code) {
  if (B.Fatal && !B.Second)
    F.Notes.push_back(
        {B.Fatal->Where,
         (B.IsFatalLive
              ? "nvlink will name no size: it crashes with 'Floating point "
                "exception' on the static or inline variable "
              : "nvlink is likely to crash, with 'Segmentation fault' or an "
                "internal error, on the unused pointer ") +
             quote(B.Fatal->Name)});
  if (B.Second && B.Second->Bytes != B.First.Bytes)
    F.Notes.push_back(
        {F.Where, "nvlink lays an overflowing bank out again, without "
                  "duplicates and what it can show to be unused, and gets " +
                      counted(B.Second->Bytes, "byte")});
  if (B.Result == Outcome::Unchecked)
    F.Notes.push_back(
        {F.Where, B.For.IsAssembled
                      ? "with -dlto the limit is checked after link-time "
                        "optimisation, which may remove variables"
                      : "only PTX is built for " + B.For.name() +
                            ", so nothing checks the limit until the driver "
                            "compiles it"});
  if (!B.Link && Code.Units[B.Units.front()].File != F.Where.File)
    F.Notes.push_back({{Code.Units[B.Units.front()].File, 1, 1},
                       "the bank is that of this translation unit"});
}

static void checkBank(CheckContext &Context, const Bank &B) {
  const CheckOptions &Options = Context.Options[B.Units.front()];
  uint64_t Limit = Options.Limit;
  const Layout &L = B.First;
  std::string Name =
      bankName(B, Context.Code) + " (" + variantOf(B, Context.Code) + ")";
  std::string Of = (B.IsIncomplete ? "at least " : "") + grouped(L.Bytes) +
                   " of " + counted(Limit, "byte");

  if (const Slot *Crossing = L.crossing(Limit)) {
    bool Fails =
        Limit == BankBytes ? B.Result >= Outcome::Refused : L.Least > Limit;
    StringRef Verb = L.Least > Limit ? " overflows" : " may overflow";
    Finding &F = Context.report(
        Fails ? Severity::Error : Severity::Warning, Crossing->Var->Where,
        B.Units, Crossing->Var,
        quote(Crossing->Var->Name) + Verb + " the constant bank of " + Name +
            ": " + Of + ", " + grouped(L.Bytes - Limit) + " over" +
            (B.Result == Outcome::Rescued
                 ? "; it links only because nvlink then packs the bank again"
                 : ""));
    F.IsOverflow = Fails || L.Least > Limit;
    explainContents(F, L, Limit);
    explainOutcome(F, B, Context.Code);
    return;
  }
  if (L.Most > Limit) {
    const Variable *V =
        L.Doubtful.empty() ? L.Slots.back().Var : L.Doubtful.front();
    explainContents(Context.report(Severity::Warning, V->Where, B.Units, V,
                                   quote(V->Name) +
                                       " may overflow the constant bank of " +
                                       Name + ": up to " + grouped(L.Most) +
                                       " of " + counted(Limit, "byte")),
                    L, Limit);
    return;
  }
  uint64_t Threshold = llvm::divideCeil(Limit * Options.WarnPercent, 100);
  if (const Slot *Crossing = L.crossing(Threshold ? Threshold - 1 : 0))
    explainContents(Context.report(Severity::Remark, Crossing->Var->Where,
                                   B.Units, Crossing->Var,
                                   "the constant bank of " + Name + " is " +
                                       Twine(L.Bytes * 100 / Limit) +
                                       "% full: " + Of + ", " +
                                       grouped(Limit - L.Bytes) + " free"),
                    L, Limit);
}

void checkBudget(CheckContext &Context) {
  for (const Bank *B : Context.Laid.real()) {
    // ptxas refuses a unit of a link by itself, and the build stops there.
    uint64_t Refused = 0;
    for (unsigned Member :
         B->Link ? ArrayRef(B->Units) : ArrayRef<unsigned>()) {
      if (const Bank &Own = Context.Laid.OfUnits[Member];
          Own.Result == Outcome::Refused) {
        checkBank(Context, Own);
        Refused += Own.bytes();
      }
    }
    if (!Refused || B->First.Bytes > Refused + BankBytes)
      checkBank(Context, *B);
  }
  for (Finding &F : Context.Findings)
    F.IsAboutSum = true;
}

Finding reportGrowth(const Bank &B, StringRef Grower, const Twine &Message) {
  const std::vector<Slot> &Slots = B.First.Slots;
  assert(!Slots.empty() && "a bank that has grown holds something");
  auto Grown = llvm::find_if(
      Slots, [&](const Slot &S) { return S.Var->Name == Grower; });
  const Variable *V = (Grown == Slots.end() ? Slots.back() : *Grown).Var;
  Finding F{Severity::Error, V->Where, Message.str(), B.Units, V->Name, V};
  F.Check = nameOf(checkBudget);
  F.IsOverflow = F.IsAboutSum = true;
  F.Advice.push_back({V->Where, "shrink " + quote(V->Name) +
                                    ", move it to global memory, or accept the "
                                    "growth with --write-baseline"});
  return F;
}

} // namespace cmem
