//===- RawTokens.cpp - Tokens of a text, unpreprocessed -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "RawTokens.h"
#include "clang/Lex/Lexer.h"

using namespace clang;

namespace cmem {

void forEachRawToken(StringRef Text,
                     function_ref<void(const RawToken &)> Visit) {
  static const LangOptions Language = [] {
    LangOptions Options;
    Options.CPlusPlus = Options.CPlusPlus11 = Options.CPlusPlus14 = true;
    Options.LineComment = Options.RawStringLiterals = Options.CUDA = true;
    return Options;
  }();
  Lexer Lex(SourceLocation(), Language, Text.begin(), Text.begin(), Text.end());
  StringRef Directive;
  bool AfterHash = false;
  Token T;
  for (Lex.LexFromRawLexer(T); T.isNot(tok::eof); Lex.LexFromRawLexer(T)) {
    StringRef Spelling(Lex.getBufferLocation() - T.getLength(), T.getLength());
    // A token that starts a continuation line is lexed with the backslash.
    if (T.needsCleaning() && Spelling.starts_with("\\"))
      Spelling = Spelling.ltrim("\\ \t\r\n");
    if (T.isAtStartOfLine())
      Directive = "";
    else if (AfterHash)
      Directive = Spelling;
    AfterHash = T.isAtStartOfLine() && T.is(tok::hash);
    Visit({T.is(tok::raw_identifier)           ? RawToken::Identifier
           : tok::isStringLiteral(T.getKind()) ? RawToken::String
           : T.is(tok::numeric_constant)       ? RawToken::Number
                                               : RawToken::Punctuation,
           Spelling, AfterHash ? "#" : Directive});
  }
}

} // namespace cmem
