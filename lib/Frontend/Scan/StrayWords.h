//===--- StrayWords.h - Macros that nothing defined -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the preprocessed tokens at namespace scope, and gives each word that
/// stands before a variable's type. It can only be a macro that the flags lack,
/// and may stand for `__constant__`.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_SCAN_STRAYWORDS_H
#define CMEM_LIB_FRONTEND_SCAN_STRAYWORDS_H

#include "clang/Lex/Token.h"
#include <optional>

namespace cmem {

class StrayWords {
public:
  /// The stray word of the declaration that \p T shows to be a variable's.
  std::optional<clang::Token> add(const clang::Token &T);

private:
  /// The first of the identifiers that came last, and how many names and types
  /// have come since.
  clang::Token First;
  unsigned Words = 0, Parentheses = 0;
  bool InValue = false;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_SCAN_STRAYWORDS_H
