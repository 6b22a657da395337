//===- Options.h - The checks' settings -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_CHECKS_OPTIONS_H
#define CMEM_CHECKS_OPTIONS_H

#include "cmem/Model/Codebase.h"
#include "llvm/ADT/StringSet.h"
#include <map>

namespace cmem {

/// What is in force for one unit.
struct CheckOptions {
  static constexpr uint64_t Unlimited = UINT64_MAX;

  llvm::StringSet<> Enabled, AsErrors;
  uint64_t Limit = BankBytes, WarnPercent = 90;
  uint64_t ReadWays = 2, ParameterWays = 2;
  /// Each is an Impact.
  uint64_t ReadImpact = 0, ParameterImpact = 0;
  uint64_t MinWastedBytes = 0, MinCopiedBytes = 64, MinUnusedBytes = 512;
  uint64_t MaxTotal = Unlimited;
  std::optional<Compiler> Rules;
  std::string Links, SummaryDirectory;
  bool IsStrict = false;

  /// Sets one of a .clang-tidy's `CheckOptions`. Other tools' are ignored.
  Error set(StringRef Key, StringRef Value);

  /// The options of \p Check that have a value, by their full keys.
  std::map<std::string, std::string> valuesOf(StringRef Check) const;

  /// Whether an enabled check needs the facts about kernel parameters.
  bool needsParameters() const;
};

/// Every key that CheckOptions::set takes.
std::vector<std::string> allOptionKeys();

/// The check that has this option, and the option's full key.
std::pair<StringRef, std::string> keyOf(uint64_t CheckOptions::*Member);

} // namespace cmem

#endif // CMEM_CHECKS_OPTIONS_H
