//===- OutsideHeaders.cpp - Headers that are not the project's ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OutsideHeaders.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cmem {

const OutsideHeaders &OutsideHeaders::watch(Preprocessor &PP,
                                            StringRef UnitFile) {
  std::unique_ptr<OutsideHeaders> Owned(new OutsideHeaders(
      PP.getSourceManager(),
      projectRootOf(llvm::sys::path::parent_path(UnitFile))));
  const OutsideHeaders &Result = *Owned;
  PP.addPPCallbacks(std::move(Owned));
  return Result;
}

bool OutsideHeaders::contains(SourceLocation Loc) const {
  return Loc.isValid() &&
         (Sources.isLoadedSourceLocation(Loc) ||
          Files.contains(Sources.getFileID(Sources.getExpansionLoc(Loc))));
}

void OutsideHeaders::LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                                      SrcMgr::CharacteristicKind Kind, FileID,
                                      SourceLocation) {
  if (Reason == LexedFileChangeReason::ExitFile)
    return Open.pop_back();
  bool IsOutside = SrcMgr::isSystem(Kind);
  if (OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(File);
      Ref && !IsOutside && (NextIsAngled || isCurrent()))
    IsOutside = Ref->getName().contains("/site-packages/") ||
                !isWithin(canonicalPath(Ref->getName()), Root);
  Open.push_back(IsOutside);
  if (IsOutside)
    Files.insert(File);
}

} // namespace cmem
