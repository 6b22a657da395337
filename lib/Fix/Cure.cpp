//===- Cure.cpp - What suits one table ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Cure.h"

namespace cmem {

/// A move is best while it adds at most this many loads for each replay saved,
/// or this many in all.
constexpr double FewLoads = 0.25, FewInAll = 4;
/// A kernel without replays does not feel the move of up to this many loads,
/// or of fewer than this share of its instructions.
constexpr double UnfeltLoads = 16, UnfeltShare = 0.02;
/// Shared memory pays for elements this small, read this often by a thread,
/// and this often by a block for each byte of the table.
constexpr uint64_t SmallElement = 4;
constexpr double BusyThread = 16, BusyBlock = 2;

static bool isBusy(const Traffic &T) {
  const Variable &V = *T.Table.Var;
  uint64_t Element = V.Bytes;
  for (uint64_t Extent : V.Form.Extents)
    Element /= std::max<uint64_t>(Extent, 1);
  return Element <= SmallElement && T.DivergentLoads >= BusyThread &&
         T.DivergentLoads * T.Threads >= BusyBlock * double(V.Bytes);
}

Symptoms examine(const Move &M, const Linked &Link) {
  auto Own = llvm::make_filter_range(Link.Code.Traffics, [&](const Traffic &T) {
    return llvm::any_of(M.Declared,
                        [&](const Copy &C) { return C.Var == T.Table.Var; });
  });
  double Replays = 0, Most = 0;
  for (const Traffic &T : Own)
    Replays = std::max(Replays, T.Replays);

  Symptoms Found;
  for (const Traffic &T : Own) {
    // The compiler puts a const table's value in the code, wherever it lives.
    bool IsFolded = M.AddsConst || T.Table.Var->Form.hasFixedValue();
    double Loads = T.UniformLoads + (IsFolded ? 0 : T.FixedLoads);
    if (Loads > Most &&
        (T.Replays
             ? Loads > std::max(FewLoads * T.Replays, FewInAll)
             : Loads > std::max(UnfeltLoads, UnfeltShare * T.Instructions))) {
      Most = Loads;
      Found.Mixed = &T;
    }
    if (Found.Mixed == &T && Loads > (T.Replays ? T.Replays : Replays))
      Found.Harmed = &T;
    if (T.IsBetweenStores)
      Found.BetweenStores = &T;
    if (T.Replays && isBusy(T))
      Found.Busy = &T;
    Found.IsFiltered |=
        T.IsFiltered && T.Replays && T.Table.Var->Form.FitsTexture;
  }
  for (const Copy &C : M.Declared)
    for (const SymbolCall *Call : Link.hostOf(C.In.Unit).Calls)
      Found.IsSizedAtRunTime |= Call->IsUpload && !Call->Count &&
                                Call->Symbol == C.Var->Symbol &&
                                C.Var->Form.Dimensions;
  return Found;
}

} // namespace cmem
