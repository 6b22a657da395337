//===- Places.cpp - Clang's locations as plain ones -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Places.h"
#include "cmem/Support/Files.h"

using namespace clang;

namespace cmem {

const std::string &Places::pathOf(FileID File) {
  auto [Entry, IsNew] = Paths.try_emplace(File);
  OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(File);
  if (IsNew && Ref) {
    llvm::SmallString<256> Path(Ref->getName());
    Sources.getFileManager().makeAbsolutePath(Path);
    Entry->second = canonicalPath(Path);
  }
  return Entry->second;
}

Location Places::locate(SourceLocation Loc) {
  if (Loc.isInvalid())
    return {};
  auto [File, Offset] = Sources.getDecomposedLoc(Sources.getFileLoc(Loc));
  return {pathOf(File), Sources.getLineNumber(File, Offset),
          Sources.getColumnNumber(File, Offset)};
}

bool Places::isUsers(SourceLocation Loc) const {
  return Loc.isValid() && !Sources.isInSystemHeader(Loc);
}

std::string describeProblem(const Location &Where, const Twine &Message) {
  if (Where.File.empty())
    return Message.str();
  return (displayLine(Where) + ":" + Twine(Where.Column) + ": " + Message)
      .str();
}

} // namespace cmem
