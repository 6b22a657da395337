//===- IncludeStack.h - The files that the preprocessor is in ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A build may name a library with a plain `-I`, as PyTorch's does. So a header
/// is *outside* if it is a system header, or if it is reached through `<...>`
/// and lies beyond the checkout or in a Python environment. Only shortcuts rest
/// on that.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_INCLUDESTACK_H
#define CMEM_LIB_FRONTEND_INCLUDESTACK_H

#include "Frontend/FileOwner.h"
#include "clang/Lex/PPCallbacks.h"
#include "llvm/ADT/DenseSet.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace cmem {

class IncludeStack : public clang::PPCallbacks {
public:
  struct OpenFile {
    clang::FileID ID;
    clang::OptionalFileEntryRef Ref;
    Owner Whose;
    bool IsOutside;
  };

  /// The result belongs to \p PP.
  static IncludeStack &watch(clang::Preprocessor &PP, StringRef UnitFile);

  /// The unit's own file comes first.
  ArrayRef<OpenFile> open() const { return Open; }
  /// Of the file that is being read.
  Owner owner() const { return Open.back().Whose; }
  bool isOutside() const { return !Open.empty() && Open.back().IsOutside; }
  bool isOutside(clang::SourceLocation Loc) const;

  void InclusionDirective(clang::SourceLocation, const clang::Token &,
                          StringRef, bool IsAngled, clang::CharSourceRange,
                          clang::OptionalFileEntryRef, StringRef, StringRef,
                          const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    NextIsAngled = IsAngled;
  }
  void LexedFileChanged(clang::FileID File, LexedFileChangeReason Reason,
                        clang::SrcMgr::CharacteristicKind Kind, clang::FileID,
                        clang::SourceLocation Loc) override;

  const FileOwner Owners;
  /// Are called after each change, with the file that was left, if any.
  using Listener = std::function<void(const OpenFile *, clang::SourceLocation)>;
  SmallVector<Listener, 2> Listeners;

private:
  IncludeStack(clang::Preprocessor &PP, StringRef UnitFile);

  const clang::SourceManager &Sources;
  std::string Root;
  llvm::DenseSet<clang::FileID> Outside;
  SmallVector<OpenFile> Open;
  bool NextIsAngled = false;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_INCLUDESTACK_H
