//===- Options.h - The options of the checks --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_CHECKS_OPTIONS_H
#define CMEM_CHECKS_OPTIONS_H

#include "cmem/Bank/Bank.h"
#include "llvm/ADT/StringSet.h"
#include <map>

namespace cmem {

/// What is in force for one unit.
struct CheckOptions {
  llvm::StringSet<> Enabled;
  uint64_t Limit = BankBytes, WarnPercent = 90;
  uint64_t ReadWays = 2, ParameterWays = 2;
  std::optional<uint64_t> MaxTotal;

  std::optional<Compiler> Rules;
  std::string Links, SummaryDirectory;

  /// Sets one of a .clang-tidy's `CheckOptions`. Other tools' are ignored.
  Error set(StringRef Key, StringRef Value);
  /// The numeric options of \p Check, by their full keys.
  std::map<std::string, std::string> valuesOf(StringRef Check) const;
};

} // namespace cmem

#endif // CMEM_CHECKS_OPTIONS_H
