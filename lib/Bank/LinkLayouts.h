//===- LinkLayouts.h - What nvlink does beyond joining sections -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Each takes a link whose slots are in the order of its inputs, and lays them
/// out as nvlink then would. The rules are in docs/bank.md.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BANK_LINKLAYOUTS_H
#define CMEM_LIB_BANK_LINKLAYOUTS_H

#include "cmem/Bank/Bank.h"

namespace cmem {

/// For a first layout that overflows: sets B.Second, or B.Fatal if nvlink would
/// crash.
void layOutAgain(Bank &B, const Linked &Link, ArrayRef<PassRef> Passes);

/// For -dlto: merges the optimised units of \p Slots into one section, and
/// drops what that does. Returns whether it was all of them, which leaves
/// nvlink nothing to lay out again.
bool mergeOptimized(std::vector<Slot> &Slots, Bank &B, const Linked &Link,
                    ArrayRef<PassRef> Passes);

/// The order of a unit under -rdc or -G.
bool isSortedBefore(const Slot &L, const Slot &R);

} // namespace cmem

#endif // CMEM_LIB_BANK_LINKLAYOUTS_H
