//===- RawTokens.h - Tokens of a text, unpreprocessed -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a file's text, and gives its tokens before preprocessing, from every
/// branch of every `#if`. No macro is expanded, so a name that is absent may
/// still be made by pasting.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_SCAN_RAWTOKENS_H
#define CMEM_LIB_FRONTEND_SCAN_RAWTOKENS_H

#include "cmem/Support/LLVM.h"

namespace cmem {

struct RawToken {
  enum Kind : uint8_t { Identifier, String, Number, Punctuation };
  Kind What;
  /// A part of the text that was given.
  StringRef Text;
  /// "if", "define" and so on within a directive, "#" at its start, and empty
  /// elsewhere.
  StringRef Directive;
};

/// Visits all but comments. \p Text must end in a null character.
void forEachRawToken(StringRef Text,
                     function_ref<void(const RawToken &)> Visit);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_SCAN_RAWTOKENS_H
