//===- GitLab.cpp - GitLab's Code Quality report --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Facts.h"

using llvm::json::Object;

namespace cmem {

static Object issue(StringRef Check, StringRef Level, const Location &Where,
                    StringRef Description, const std::string &Fingerprint) {
  return Object{
      {"check_name", Check},
      {"severity", Level},
      {"description", jsonText(Description)},
      {"fingerprint", Fingerprint},
      {"location", Object{{"path", jsonText(checkoutPath(Where.File))},
                          {"lines", Object{{"begin", Where.Line}}}}}};
}

void writeGitLab(const Report &R, raw_ostream &Out) {
  constexpr StringRef Levels[] = {"info", "major", "critical"};
  llvm::json::Array Issues;
  std::vector<std::string> Fingerprints = fingerprints(R);
  for (auto [F, Fingerprint] : llvm::zip(R.Findings, Fingerprints))
    Issues.push_back(issue(F.Check, Levels[size_t(F.Level)], F.Where,
                           messageWithNotes(F), Fingerprint));
  for (unsigned Unit : R.incompleteUnits()) {
    const UnitSummary &U = R.Code.Units[Unit];
    Issues.push_back(issue("cmem-tidy", R.isExcused(Unit) ? "info" : "blocker",
                           {U.File, 1}, describeGap(U),
                           digest(checkoutPath(U.File) + U.Library)));
  }
  Out << printJson(std::move(Issues), 2) << "\n";
}

} // namespace cmem
