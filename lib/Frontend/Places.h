//===- Places.h - Clang's locations as plain ones ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_PLACES_H
#define CMEM_LIB_FRONTEND_PLACES_H

#include "cmem/Model/Location.h"
#include "cmem/Support/LLVM.h"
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

private:
  const clang::SourceManager &Sources;
  llvm::DenseMap<clang::FileID, std::string> Paths;
};

/// "file:line:column: message".
std::string describeProblem(const Location &Where, const Twine &Message);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PLACES_H
