//===- Checks.h - The registry of checks ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_CHECKS_CHECKS_H
#define CMEM_CHECKS_CHECKS_H

#include "cmem/Checks/Options.h"
#include "cmem/Model/Finding.h"

namespace cmem {

class CheckContext;

struct CheckInfo {
  StringRef Name, Description;
  void (*Run)(CheckContext &);
  bool IsDefault = true;
  /// It has something to say of one unit alone, so clang-tidy offers it.
  bool IsPerUnit = true;
};

ArrayRef<CheckInfo> allChecks();
const CheckInfo *findCheck(StringRef Name);

/// Runs the checks that are on for any unit; \p Options has each unit's. The
/// findings are sorted by place, and point into \p Code.
std::vector<Finding> runChecks(const Codebase &Code, const Banks &Laid,
                               ArrayRef<CheckOptions> Options);

/// Gives the first read of each variable its advice and its fix. This comes
/// after suppression, so that a hidden finding takes neither with it.
void adviseOnReads(std::vector<Finding> &Findings, const Codebase &Code);

void sortFindings(std::vector<Finding> &Findings);

} // namespace cmem

#endif // CMEM_CHECKS_CHECKS_H
