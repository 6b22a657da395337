//===- Checks.h - The registry of checks ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A check's row is the only place that has its name. Flags, settings, formats,
/// the plugin and the choice of what to parse all read the row.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_CHECKS_CHECKS_H
#define CMEM_CHECKS_CHECKS_H

#include "cmem/Bank/Bank.h"
#include "cmem/Checks/Options.h"
#include "cmem/Model/Finding.h"

namespace cmem {

class CheckContext;

inline constexpr StringRef CheckPrefix = "cmem-";

struct OptionInfo {
  StringRef Name;
  uint64_t CheckOptions::*Member;
  uint64_t Least, Most;
  /// If there are any, the user writes one of these, and it stands for its
  /// index.
  ArrayRef<StringRef> Words;
};

struct CheckInfo {
  enum Need : uint8_t {
    /// The units that have a constant, each alone. clang-tidy can offer it.
    Constants,
    /// Those of the whole project together.
    AllUnits,
    /// Every unit that has a kernel, each alone. Slow, so off by default.
    Parameters,
  };

  /// Help says why it matters, and what to do.
  StringRef Name, Description, Help;
  void (*Run)(CheckContext &);
  Need Needs = Constants;
  ArrayRef<OptionInfo> Options;

  bool isDefault() const { return Needs != Parameters; }
};

ArrayRef<CheckInfo> allChecks();
const CheckInfo *findCheck(StringRef Name);

/// Runs the checks that are on for any unit; \p Options has each unit's. The
/// findings are sorted by place, and point into the link's Codebase.
std::vector<Finding> runChecks(const Linked &Link, const Banks &Laid,
                               ArrayRef<CheckOptions> Options);

/// The error for a bank that has grown too much. \p Grower grew most.
Finding reportGrowth(const Bank &B, StringRef Grower, const Twine &Message);

void sortFindings(std::vector<Finding> &Findings);

/// "const int (*__restrict__ corner)[4]": a parameter with which the subscripts
/// of \p V stay as they are. \p Element stands for the type of its elements.
std::string restrictParameter(const Variable &V, StringRef Element = "");

/// How to take \p V out of the bank: the one wording that all advice shares.
/// With \p PrefersParameter, a buffer comes before the \p Declaration.
std::string adviseMoving(const Variable &V, bool PrefersParameter,
                         StringRef Declaration = "__device__");

} // namespace cmem

#endif // CMEM_CHECKS_CHECKS_H
