//===- LinkLayouts.cpp - What nvlink does beyond joining ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LinkLayouts.h"
#include "Liveness.h"
#include "llvm/ADT/StringSet.h"

namespace cmem {

bool mergeOptimized(std::vector<Slot> &Slots, Bank &B, const Linked &Link,
                    ArrayRef<PassRef> Passes) {
  auto IsOptimized = [&](unsigned Unit) {
    return Link.Code.Units[Unit].Mode.LinkTimeOptimized;
  };
  bool IsWhole = llvm::all_of(B.Units, IsOptimized);
  std::optional<Liveness> Live;
  if (IsWhole && dropsDeadVariables(B, Link.Code))
    Live.emplace(Link, Passes, /*IsOptimized=*/true);

  std::vector<Slot> Merged, Others;
  size_t Position = 0;
  llvm::StringSet<> Weak;
  uint64_t AllBytes = 0;
  for (Slot S : Slots) {
    if (!IsOptimized(S.In.Unit)) {
      Others.push_back(S);
      continue;
    }
    Position = Others.size();
    if (S.Var->Link == Linkage::Weak && !Weak.insert(S.Var->Symbol).second)
      continue;
    AllBytes = llvm::SaturatingAdd(AllBytes, S.Var->Bytes);
    std::optional<bool> IsCertain = Live ? Live->certainty(S) : true;
    // A function's static goes with its function, whatever its linkage.
    S.IsCertain &=
        IsCertain.value_or(false) && (Live || !S.Var->Form.IsFunctionStatic);
    S.Section = ~0U;
    if (IsCertain)
      Merged.push_back(S);
  }
  B.AssumesDropping = Live && AllBytes > BankBytes;

  auto Rank = [&](const Slot &S) {
    bool IsLocal = S.Var->Link == Linkage::Local;
    unsigned Unit = llvm::find(B.Units, S.In.Unit) - B.Units.begin();
    return std::tuple(IsLocal || !Live || !Live->isNamedByHost(S), Unit,
                      Unit && IsLocal);
  };
  llvm::stable_sort(Merged, [&](const Slot &L, const Slot &R) {
    return IsWhole ? Rank(L) < Rank(R) : isSortedBefore(L, R);
  });
  Others.insert(Others.begin() + Position, Merged.begin(), Merged.end());
  Slots = std::move(Others);
  return IsWhole;
}

void layOutAgain(Bank &B, const Linked &Link, ArrayRef<PassRef> Passes) {
  std::optional<Liveness> Live;
  if (dropsDeadVariables(B, Link.Code))
    Live.emplace(Link, Passes, /*IsOptimized=*/false);
  uint64_t AllBytes = 0;

  Layout Second;
  llvm::StringMap<bool> Merged;
  for (Slot S : B.First.Slots) {
    if (S.Var->Link == Linkage::Weak &&
        !Merged.try_emplace(S.Var->Symbol).second)
      continue;
    AllBytes = llvm::SaturatingAdd(AllBytes, S.Var->Bytes);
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
  B.AssumesDropping = Live && AllBytes > Second.Most;
  B.Second = std::move(Second);
}

} // namespace cmem
