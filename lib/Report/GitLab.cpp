//===- GitLab.cpp - GitLab's Code Quality report --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formats.h"

using llvm::json::Object;

namespace cmem {

static Object issue(StringRef Check, StringRef Level, const Location &Where,
                    StringRef Description, const std::string &Fingerprint) {
  return Object{
      {"check_name", Check},
      {"severity", Level},
      {"description", jsonText(Description)},
      {"fingerprint", Fingerprint},
      {"location",
       Object{{"path", jsonText(checkoutPath(Where.File))},
              {"lines", Object{{"begin", std::max(Where.Line, 1U)}}}}}};
}

void writeGitLab(const Report &R, raw_ostream &Out) {
  constexpr StringRef Levels[] = {"info", "major", "critical"};
  llvm::json::Array Issues;
  std::vector<std::string> Fingerprints = fingerprints(R);
  for (auto [F, Fingerprint] : llvm::zip(R.Findings, Fingerprints))
    Issues.push_back(issue(F.Check, Levels[size_t(F.Level)], F.Where,
                           messageWithNotes(F), Fingerprint));
  llvm::StringMap<unsigned> Seen;
  for (const ReportedGap *G : leadingGaps(R)) {
    // GitLab drops an issue that has no file.
    Location Where = placeOf(*G, R);
    if (Where.File.empty())
      Where = {R.Code.Units.front().File, 1};
    std::string Key = checkoutPath(Where.File) +
                      (G->Unit ? R.Code.Units[*G->Unit].Library
                               : enumName(G->What).str() + G->Subject);
    if (unsigned Earlier = Seen[Key]++)
      Key += std::to_string(Earlier);
    Issues.push_back(issue("cmem-tidy", G->Fails ? "blocker" : "info", Where,
                           describeGap(*G, R), digest(Key)));
  }
  Out << printJson(std::move(Issues), 2) << "\n";
}

} // namespace cmem
