//===- SecondLayout.cpp - What nvlink does on overflow --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SecondLayout.h"
#include "llvm/Support/MathExtras.h"
#include <map>

namespace cmem {

namespace {

/// The variables that nvlink keeps when it drops the dead ones.
class Liveness {
public:
  Liveness(const Codebase &Code, ArrayRef<PassRef> Passes);

  /// Nothing for a dead variable; false if the optimiser may make it one.
  std::optional<bool> certainty(const Slot &S) const {
    auto Found = Live.find(keyOf(S.In, *S.Var));
    return Found == Live.end() ? std::nullopt : std::optional(Found->second);
  }

private:
  using Key = std::pair<int, StringRef>;
  static Key keyOf(PassRef At, const Variable &V) {
    return {V.Link == Linkage::Local ? int(At.Unit) : -1, V.Symbol};
  }
  void mark(PassRef At, StringRef Symbol, bool IsCertain);
  bool mayFold(PassRef At, const DeviceUse &Use) const;

  const Codebase &Code;
  ArrayRef<PassRef> Passes;
  std::map<Key, bool> Live;
};

} // namespace

void Liveness::mark(PassRef At, StringRef Symbol, bool IsCertain) {
  const Variable *V = Code.pass(At).find(Symbol);
  if (!V)
    return;
  auto [Entry, IsNew] = Live.try_emplace(keyOf(At, *V), IsCertain);
  if (!IsNew && (Entry->second || !IsCertain))
    return;
  Entry->second = IsCertain;
  // The initialiser may be in another unit than the use.
  for (PassRef Other : V->Link == Linkage::Local ? ArrayRef(At) : Passes)
    if (const Variable *Defined = Code.pass(Other).find(Symbol))
      for (const std::string &Pointee : Defined->PointsTo)
        mark(Other, Pointee, IsCertain);
}

/// Unrolling a loop turns the reads of a const table into literals.
bool Liveness::mayFold(PassRef At, const DeviceUse &Use) const {
  const Variable *V = Code.pass(At).find(Use.Symbol);
  return V && V->IsConst && V->IsInitialized &&
         llvm::none_of(Code.Reads, [&](const Read &R) {
           return R.Symbol == Use.Symbol && R.Source == AddressSource::RunTime;
         });
}

Liveness::Liveness(const Codebase &Code, ArrayRef<PassRef> Passes)
    : Code(Code), Passes(Passes) {
  LinkedCalls Calls(Code, Passes);
  std::vector<LinkedCalls::Function> Launched;
  for (PassRef At : Passes) {
    const HostSide &Host = Code.Units[At.Unit].Host;
    for (const HostUse &Use : Host.Uses)
      mark(At, Use.Symbol, true);
    for (const Variable &V : Code.pass(At).Variables)
      // A host function in cuRAND's header names its table.
      if (V.IsHeldByGlobal ||
          StringRef(V.Identifier).starts_with("__cr_lgamma"))
        mark(At, V.Symbol, true);
    for (const Launch &Each : Host.Launches) {
      if (const LinkedCalls::Function *Kernel = Calls.find(Each.Kernel))
        Launched.push_back(*Kernel);
      for (const EntryPoint &Entry : Code.pass(At).Entries)
        if (Entry.Symbol == Each.Kernel && Entry.Link == Linkage::Local)
          Launched.emplace_back(At, &Entry);
    }
  }
  for (auto [At, Entry] : Calls.closure(Launched))
    for (const DeviceUse &Use : Entry->Uses)
      if (!Use.IsFolded)
        mark(At, Use.Symbol, !mayFold(At, Use));
}

static bool dropsDeadVariables(const Bank &B, const Codebase &Code) {
  auto AnyUnit = [&](auto Holds) {
    return llvm::any_of(B.Units,
                        [&](unsigned U) { return Holds(Code.Units[U]); });
  };
  return !B.Link->Debug &&
         !AnyUnit([](const UnitSummary &U) { return U.Mode.Unoptimized; }) &&
         AnyUnit([](const UnitSummary &U) {
           // Only nvcc's objects tell the linker what the host refers to.
           return U.Mode.Rules == Compiler::Nvcc && !U.Mode.Standalone &&
                  !U.Host.Launches.empty();
         });
}

void layOutAgain(Bank &B, const Codebase &Code, ArrayRef<PassRef> Passes) {
  std::optional<Liveness> Live;
  if (dropsDeadVariables(B, Code))
    Live.emplace(Code, Passes);

  Layout Second;
  llvm::StringMap<bool> Merged;
  for (Slot S : B.First.Slots) {
    if (S.Var->Link == Linkage::Weak &&
        !Merged.try_emplace(S.Var->Symbol).second)
      continue;
    std::optional<bool> IsCertain = Live ? Live->certainty(S) : true;
    bool IsFatal =
        IsCertain ? *IsCertain && S.IsCertain && S.Var->Link != Linkage::Strong
                  : !S.Var->PointsTo.empty();
    if (Live && IsFatal) {
      B.Fatal = S.Var;
      B.IsFatalLive = IsCertain.has_value();
      return;
    }
    S.IsCertain &= IsCertain.value_or(false);
    if (IsCertain)
      Second.Slots.push_back(S);
  }

  auto AlignmentOf = [](const Slot &S) {
    return std::min<uint64_t>(S.Var->Bytes, 8);
  };
  auto Rank = [&](const Slot &S) {
    bool IsStrong = S.Var->Link == Linkage::Strong;
    return std::tuple(!IsStrong, IsStrong ? 8 - AlignmentOf(S) : 0,
                      S.Var->Bytes);
  };
  llvm::stable_sort(Second.Slots, [&](const Slot &L, const Slot &R) {
    return Rank(L) < Rank(R);
  });
  for (Slot &S : Second.Slots) {
    S.Offset = llvm::alignTo(Second.Bytes, AlignmentOf(S));
    Second.Bytes = S.end();
    Second.Least += S.IsCertain ? S.Var->Bytes : 0;
    Second.Most += S.Var->Bytes + AlignmentOf(S) - 1;
    if (!S.IsCertain)
      Second.Doubtful.push_back(S.Var);
  }
  if (Second.Doubtful.empty())
    Second.Least = Second.Most = Second.Bytes;
  B.Second = std::move(Second);
}

} // namespace cmem
