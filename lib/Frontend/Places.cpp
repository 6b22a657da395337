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

bool Places::isWithin(SourceLocation Loc, SourceRange Range) const {
  return Loc.isValid() && Range.isValid() &&
         Sources.isPointWithin(
             Sources.getExpansionLoc(Loc),
             Sources.getExpansionLoc(Range.getBegin()),
             Sources.getExpansionRange(Range.getEnd()).getEnd());
}

ArrayRef<RawToken> Places::tokensOf(FileID File) {
  auto [Entry, IsNew] = Tokens.try_emplace(File);
  if (IsNew)
    forEachRawToken(
        Sources.getBufferData(File),
        [&, &Own = Entry->second](const RawToken &T) { Own.push_back(T); });
  return Entry->second;
}

size_t Places::tokenAt(SourceLocation Loc) {
  assert(Loc.isFileID() && "a macro's tokens are in no file");
  ArrayRef<RawToken> All = tokensOf(Sources.getFileID(Loc));
  const char *Start = Sources.getCharacterData(Loc);
  return llvm::partition_point(
             All, [&](const RawToken &T) { return T.Text.begin() < Start; }) -
         All.begin();
}

SourceRange Places::statementAround(SourceRange Range) {
  if (Range.isInvalid())
    return Range;
  auto Widen = [&](SourceLocation Loc, int Step, ArrayRef<StringRef> Stops) {
    ArrayRef<RawToken> All = tokensOf(Sources.getFileID(Loc));
    size_t At = tokenAt(Loc);
    if (At >= All.size())
      return Loc;
    while (At + Step < All.size() &&
           !llvm::is_contained(Stops, All[Step < 0 ? At - 1 : At].Text) &&
           (Step > 0 || All[At - 1].Directive != "include"))
      At += Step;
    return Loc.getLocWithOffset(All[At].Text.begin() -
                                Sources.getCharacterData(Loc));
  };
  return {Widen(Sources.getExpansionLoc(Range.getBegin()), -1, {";", "{", "}"}),
          Widen(Sources.getExpansionRange(Range.getEnd()).getEnd(), 1, {";"})};
}

} // namespace cmem
