//===- OutsideHeaders.h - Headers that are not the project's ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A build may name a library with a plain `-I`, as PyTorch's does. So a header
/// is outside if it is a system header, or if it is reached through `<...>` and
/// lies beyond the checkout or in a Python environment. Only shortcuts rest on
/// this.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_OUTSIDEHEADERS_H
#define CMEM_LIB_FRONTEND_OUTSIDEHEADERS_H

#include "cmem/Support/LLVM.h"
#include "clang/Lex/PPCallbacks.h"
#include "llvm/ADT/DenseSet.h"

namespace cmem {

class OutsideHeaders : public clang::PPCallbacks {
public:
  /// The result belongs to \p PP.
  static const OutsideHeaders &watch(clang::Preprocessor &PP,
                                     StringRef UnitFile);

  /// Whether the file that is being read is outside.
  bool isCurrent() const { return !Open.empty() && Open.back(); }
  bool contains(clang::SourceLocation Loc) const;

  void InclusionDirective(clang::SourceLocation, const clang::Token &,
                          StringRef, bool IsAngled, clang::CharSourceRange,
                          clang::OptionalFileEntryRef, StringRef, StringRef,
                          const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    NextIsAngled = IsAngled;
  }
  void LexedFileChanged(clang::FileID File, LexedFileChangeReason Reason,
                        clang::SrcMgr::CharacteristicKind Kind, clang::FileID,
                        clang::SourceLocation) override;

private:
  OutsideHeaders(const clang::SourceManager &Sources, std::string Root)
      : Sources(Sources), Root(std::move(Root)) {}

  const clang::SourceManager &Sources;
  std::string Root;
  llvm::DenseSet<clang::FileID> Files;
  SmallVector<bool> Open;
  bool NextIsAngled = false;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_OUTSIDEHEADERS_H
