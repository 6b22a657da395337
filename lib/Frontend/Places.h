//===- Places.h - Clang's locations as plain ones ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes Clang's source locations, and gives the places that summaries store,
/// with real paths, and the raw tokens around them. It must not outlive the
/// source manager.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_PLACES_H
#define CMEM_LIB_FRONTEND_PLACES_H

#include "Scan/RawTokens.h"
#include "cmem/Model/Location.h"
#include "clang/Basic/SourceManager.h"

namespace cmem {

class Places {
public:
  explicit Places(const clang::SourceManager &Sources) : Sources(Sources) {}

  const clang::SourceManager &sources() const { return Sources; }
  /// For a macro's argument, where it is written; for its body, where the macro
  /// is used.
  Location locate(clang::SourceLocation Loc);
  const std::string &pathOf(clang::FileID File);
  bool isUsers(clang::SourceLocation Loc) const;

  /// Whether \p Loc lies in \p Range, once macros are expanded.
  bool isWithin(clang::SourceLocation Loc, clang::SourceRange Range) const;

  /// The unpreprocessed tokens of a file.
  ArrayRef<RawToken> tokensOf(clang::FileID File);
  /// The index among them of the token at, or else after, a file location.
  size_t tokenAt(clang::SourceLocation Loc);
  /// \p Range, widened back to the last `;`, brace or `#include`, and on to the
  /// next `;`.
  clang::SourceRange statementAround(clang::SourceRange Range);

private:
  const clang::SourceManager &Sources;
  llvm::DenseMap<clang::FileID, std::string> Paths;
  llvm::DenseMap<clang::FileID, std::vector<RawToken>> Tokens;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PLACES_H
