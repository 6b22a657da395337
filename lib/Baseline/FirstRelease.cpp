//===- FirstRelease.cpp - Matching what 0.1.0 wrote -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Terms.h"

namespace cmem {

/// The line may have been wrapped since, or have ended within the expression.
bool isOnOldLine(const BaselineFile::KnownFinding &Old,
                 const BaselineFile::KnownFinding &Now) {
  StringRef Line = Old.Code, Expression = Now.Expression;
  if (Line == Now.Code || Expression.empty())
    return Line == Now.Code;
  StringRef Start = Expression.take_front(Expression.find_first_of("[(") + 1);
  size_t At = Line.rfind(Start);
  return Line.contains(Expression) ||
         (!Start.empty() && At != StringRef::npos &&
          Expression.starts_with(Line.substr(At)));
}

bool isCheckOfFirstRelease(StringRef Check) {
  return llvm::is_contained({"cmem-budget", "cmem-divergent-parameter",
                             "cmem-divergent-read", "cmem-duplicate",
                             "cmem-host-access", "cmem-symbol-call",
                             "cmem-total", "cmem-unfilled", "cmem-unused"},
                            Check);
}

} // namespace cmem
