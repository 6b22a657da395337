//===- Cure.h - What suits one table ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a table and the estimate of what each kernel does with it, and gives
/// the facts by which its cure is chosen. docs/memory.md has the measurements.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FIX_CURE_H
#define CMEM_LIB_FIX_CURE_H

#include "Move.h"

namespace cmem {

/// What a table's kernels and uploads say for and against each cure. Each
/// pointer is to the kernel that shows it best, or null.
struct Symptoms {
  /// Its other reads are too many, beside the replays, for a move to be best.
  const Traffic *Mixed = nullptr;
  /// A move may cost it more than all the replays of the table do.
  const Traffic *Harmed = nullptr;
  const Traffic *BetweenStores = nullptr;
  /// A block makes enough lookups to repay a copy in shared memory.
  const Traffic *Busy = nullptr;
  bool IsFiltered = false, IsSizedAtRunTime = false;
};

Symptoms examine(const Move &M, const Linked &Link);

} // namespace cmem

#endif // CMEM_LIB_FIX_CURE_H
