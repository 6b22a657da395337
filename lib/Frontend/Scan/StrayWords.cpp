//===--- StrayWords.cpp - Macros that nothing defined ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "StrayWords.h"

using namespace clang;

namespace cmem {

std::optional<Token> StrayWords::add(const Token &T) {
  Parentheses += T.is(tok::l_paren) - (Parentheses && T.is(tok::r_paren));
  if (T.isOneOf(tok::kw_const, tok::kw_volatile, tok::kw_static, tok::kw_extern,
                tok::kw___attribute, tok::star))
    return std::nullopt;
  bool IsType = T.isOneOf(tok::kw_bool, tok::kw_char, tok::kw_short,
                          tok::kw_int, tok::kw_long, tok::kw_unsigned,
                          tok::kw_signed, tok::kw_float, tok::kw_double);
  bool WasInValue = InValue;
  InValue =
      T.is(tok::equal) || (InValue && !T.isOneOf(tok::semi, tok::l_brace));
  if (!Parentheses && !WasInValue &&
      (T.is(tok::identifier) || (Words && IsType))) {
    if (!Words++)
      First = T;
    return std::nullopt;
  }
  // A type and a name are two words.
  if (std::exchange(Words, 0) > 2 &&
      T.isOneOf(tok::l_square, tok::equal, tok::semi))
    return First;
  return std::nullopt;
}

} // namespace cmem
