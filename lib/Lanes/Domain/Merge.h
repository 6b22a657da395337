//===- Merge.h - Values where paths meet ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes values that different lanes, or different times, can hold, and gives
/// one that covers them all. An undefined alternative is ignored. widen is the
/// only operation that guarantees a fixed point.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_DOMAIN_MERGE_H
#define CMEM_LIB_LANES_DOMAIN_MERGE_H

#include "LaneValue.h"

namespace cmem::lanes {

/// How the lanes of a warp pick among alternatives.
struct Choice {
  /// Lanes with the same number pick the same.
  Grouping Together{};
  /// The most alternatives picked at once.
  unsigned Outcomes = 1;
  const Cause *Why = nullptr;
  uint8_t Traits = 0;

  bool isDivergent() const { return Outcomes > 1; }
  /// Makes the pick depend on \p Selector too.
  void dependOn(const LaneValue &Selector, Active Lanes, const Cause *Because);
};

struct Alternative {
  ValueRef Value;
  Active Lanes;
};

/// The value of a warp whose lanes each took one of \p Alternatives.
ValueRef merge(ArrayRef<Alternative> Alternatives, const Choice &Pick);

/// \p Value stands for several numbers in turn, such as the iterations of a
/// loop or the elements of an array, and each lane takes one of them.
ValueRef scatter(const ValueRef &Value, const Choice &Pick, Active Lanes);

/// A value that covers \p Old and \p New. It is \p Old once that does and was
/// made in this \p Search, so repeated use reaches a fixed point.
ValueRef widen(const Alternative &Old, const Alternative &New, unsigned Search);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_DOMAIN_MERGE_H
