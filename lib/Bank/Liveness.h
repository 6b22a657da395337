//===- Liveness.h - Which variables a link keeps ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the passes of one link, and says of each variable whether host code or
/// a launched kernel refers to it. Assumes that all the link's units were
/// parsed, and that their reads are known.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BANK_LIVENESS_H
#define CMEM_LIB_BANK_LIVENESS_H

#include "cmem/Bank/Bank.h"
#include <map>
#include <set>

namespace cmem {

/// From this target on, the optimiser folds any read of a table of zeros.
inline constexpr unsigned FoldsZeroTables = 100;

/// Whether nvlink learns from \p B's inputs all that the host refers to.
bool dropsDeadVariables(const Bank &B, const Codebase &Code);

class Liveness {
public:
  /// Link-time optimisation folds more reads, and matches names by pattern.
  Liveness(const Linked &Link, ArrayRef<PassRef> Passes, bool IsOptimized);

  /// Nothing for a dead variable; false if the optimiser may make it one.
  std::optional<bool> certainty(const Slot &S) const {
    auto Found = Live.find(keyOf(S.In, *S.Var));
    return Found == Live.end() ? std::nullopt : std::optional(Found->second);
  }
  bool isNamedByHost(const Slot &S) const {
    return NamedByHost.count(keyOf(S.In, *S.Var));
  }

private:
  using Key = std::pair<int, StringRef>;

  static Key keyOf(PassRef At, const Variable &V) {
    return {V.Link == Linkage::Local ? int(At.Unit) : -1, V.Symbol};
  }
  void mark(PassRef At, StringRef Symbol, bool IsCertain);
  void markNamedByHost(PassRef At);
  void markRead(PassRef At, const DeviceUse &Use);

  const Linked &Link;
  const Codebase &Code;
  ArrayRef<PassRef> Passes;
  bool IsOptimized;
  std::map<Key, bool> Live;
  std::set<Key> NamedByHost;
};

} // namespace cmem

#endif // CMEM_LIB_BANK_LIVENESS_H
