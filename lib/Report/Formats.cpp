//===- Formats.cpp - The writers, and what they all need ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formats.h"
#include "cmem/Build/SourceTree.h"
#include "llvm/Support/FileSystem.h"

namespace cmem {

ArrayRef<Format> allFormats() {
  static constexpr Format Formats[] = {
      {"text", writeText},     {"json", writeJson},
      {"sarif", writeSarif},   {"github", writeGitHub},
      {"gitlab", writeGitLab}, {"markdown", writeMarkdown},
      {"html", writeHtml}};
  return Formats;
}

std::string codeOf(const Finding &F, const Report &R) {
  // The variable that crosses a limit changes with those before it.
  if (F.IsAboutSum)
    return "";
  std::string Code =
      validText(R.Text.line(F.Where).split("//").first.split("/*").first);
  llvm::erase_if(Code, llvm::isSpace);
  return Code;
}

std::vector<std::string> fingerprints(const Report &R) {
  llvm::StringMap<unsigned> Seen;
  std::vector<std::string> Digests;
  for (const Finding &F : R.Findings) {
    // A read is known by its load, wherever it is reported.
    Finding Known = F.Read && !F.Read->Loads.empty() ? F.atLoad(0) : F;
    std::string Key = llvm::join_items('\n', F.Check, F.Subject, Known.Function,
                                       codeOf(Known, R));
    Digests.push_back(digest(Key + std::to_string(Seen[Key]++)));
  }
  return Digests;
}

std::string checkoutOf(StringRef Path) {
  // A submodule's files count from the top of the checkout that holds it.
  static const std::string Here = projectRootOf(workingDirectory());
  std::string Own = projectRootOf(Path);
  return !llvm::sys::fs::exists(Here + "/.git") &&
                 llvm::sys::fs::exists(Own + "/.git")
             ? Own
             : Here;
}

std::string checkoutPath(StringRef Path) {
  std::string Root = checkoutOf(Path);
  return (isWithin(Path, Root) ? Path.drop_front(Root.size()).ltrim('/') : Path)
      .str();
}

Location placeOf(const ReportedGap &G, const Report &R) {
  if (G.Unit)
    return {R.Code.Units[*G.Unit].File, 1, 1};
  if (G.What == Gap::AssumedHeaders)
    return {};
  return {G.Where.File, std::max(G.Where.Line, 1U),
          std::max(G.Where.Column, 1U)};
}

} // namespace cmem
