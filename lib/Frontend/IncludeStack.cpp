//===- IncludeStack.cpp - Headers that are not the project's --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "IncludeStack.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cmem {

IncludeStack::IncludeStack(Preprocessor &PP, StringRef UnitFile)
    : Owners(PP.getHeaderSearchInfo().getHeaderSearchOpts()),
      Sources(PP.getSourceManager()),
      Root(projectRootOf(llvm::sys::path::parent_path(UnitFile))) {}

IncludeStack &IncludeStack::watch(Preprocessor &PP, StringRef UnitFile) {
  std::unique_ptr<IncludeStack> Owned(new IncludeStack(PP, UnitFile));
  IncludeStack &Result = *Owned;
  PP.addPPCallbacks(std::move(Owned));
  return Result;
}

bool IncludeStack::isOutside(SourceLocation Loc) const {
  return Loc.isValid() &&
         (Sources.isLoadedSourceLocation(Loc) ||
          Outside.contains(Sources.getFileID(Sources.getExpansionLoc(Loc))));
}

void IncludeStack::LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                                    SrcMgr::CharacteristicKind Kind, FileID,
                                    SourceLocation Loc) {
  std::optional<OpenFile> Left;
  if (Reason == LexedFileChangeReason::ExitFile) {
    Left = Open.pop_back_val();
  } else {
    OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(File);
    bool IsSystem = SrcMgr::isSystem(Kind), IsOutside = IsSystem;
    if (Ref && !IsSystem && (NextIsAngled || isOutside()))
      IsOutside = Ref->getName().contains("/site-packages/") ||
                  !isWithin(canonicalPath(Ref->getName()), Root);
    Open.push_back(
        {File, Ref,
         Ref ? Owners.of(Ref->getName(), IsSystem) : Owner::Predefined,
         IsOutside});
    if (IsOutside)
      Outside.insert(File);
  }
  for (const Listener &Each : Listeners)
    Each(Left ? &*Left : nullptr, Loc);
}

} // namespace cmem
