//===- Stores.cpp - Stores that a moved table brings back -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
///     for (int pass = 0; pass < 10; ++pass)
///       state[i] = box[state[i]];
///
/// While `box` is constant, the compiler keeps `state[i]` in a register and
/// stores it once. A writable table in global memory might be `state` itself,
/// so all ten stores are made.
///
//===----------------------------------------------------------------------===//

#include "Estimator.h"

using namespace llvm;

namespace cmem::lanes {

/// A store is compared with this many before it.
constexpr size_t MaxRecentStores = 64;
/// Stores for each read of a table, from which they can outweigh its replays.
constexpr double FeltStores = 1.0 / 16;

void StoreWatch::load(const Trend &Address) {
  if (Address.Buffer && !Restricted.contains(Address.Buffer))
    LastLoad[Address.Buffer] = ++Now;
}

ArrayRef<const GlobalVariable *> StoreWatch::tables() const {
  return Between.getArrayRef().take_front(
      Overwritten >= FeltStores * Reads ? Between.size() : 0);
}

/// The compiler drops \p Dead, unless something may have observed it.
void StoreWatch::overwrite(Store &Dead) {
  if (LastFence > Dead.Since || any_of(LastLoad, [&](const auto &Load) {
        return Load.first != Dead.Buffer && Load.second > Dead.Since;
      }))
    return;
  for (auto [Table, Time] : LastRead) {
    if (Time < Dead.Since)
      continue;
    Between.insert(Table);
    Overwritten += std::exchange(Dead.Often, 0);
  }
}

/// Whether every path from \p First comes to \p Second, or to a loop around it.
static bool isFollowedBy(const BasicBlock &First, const BasicBlock *Second,
                         const FunctionShape &Shape) {
  if (First.getParent() != Second->getParent())
    return true;
  for (const Loop *L = Shape.Loops.getLoopFor(Second);
       L && !L->contains(&First); L = L->getParentLoop())
    Second = L->getHeader();
  if (!Shape.PostDominators)
    Shape.PostDominators.emplace(const_cast<Function &>(*First.getParent()));
  return Shape.PostDominators->dominates(Second, &First);
}

void StoreWatch::store(const Trend &Address, const BasicBlock &Block,
                       const FunctionShape &Shape, double Often) {
  if (!Address.Buffer || Restricted.contains(Address.Buffer))
    return;
  for (Store &Earlier : Recent)
    if (Earlier.Base == Address.Base &&
        (!Earlier.Offset || !Address.Offset ||
         Earlier.Offset == Address.Offset) &&
        isFollowedBy(*Earlier.Block, &Block, Shape))
      overwrite(Earlier);

  const Loop *L = Shape.Loops.getLoopFor(&Block);
  const BasicBlock *Latch = L ? L->getLoopLatch() : nullptr;
  unsigned Time = ++Now;
  Recent.push_back({/*Buffer=*/Address.Buffer,
                    /*Base=*/Address.Base,
                    /*Offset=*/Address.Offset,
                    /*Loops=*/Address.Loops,
                    /*Block=*/&Block,
                    /*Time=*/Time,
                    /*Since=*/Time,
                    /*IsInEachIteration=*/!L ||
                        (Latch && Shape.Dominators.dominates(&Block, Latch)),
                    Often});
  if (Recent.size() > MaxRecentStores)
    Recent.pop_front();
}

void StoreWatch::leaveLoop() {
  unsigned Start = LoopStarts.pop_back_val();
  uint64_t Own =
      loopsUpTo(LoopStarts.size() + 1) & ~loopsUpTo(LoopStarts.size());
  for (Store &Each : Recent) {
    if (Each.Time < Start)
      continue;
    // The reads of later iterations come after the first one's store.
    Each.Since = Start;
    if (!(Each.Loops & Own) && Each.IsInEachIteration)
      overwrite(Each);
  }
}

} // namespace cmem::lanes
