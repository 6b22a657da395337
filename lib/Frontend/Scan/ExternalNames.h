//===- ExternalNames.h - What a stream of tokens takes from other units ---===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes tokens, preprocessed or raw, and gives the names that they declare,
/// define and use. It follows only brackets, not the grammar, and errs towards
/// too many declarations and uses, since they only cause a closer look.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_SCAN_EXTERNALNAMES_H
#define CMEM_LIB_FRONTEND_SCAN_EXTERNALNAMES_H

#include "cmem/Support/LLVM.h"
#include "llvm/ADT/StringSet.h"

namespace clang {
class Token;
} // namespace clang

namespace cmem {

/// The text of a token that the preprocessor gave.
StringRef spellingOf(const clang::Token &T);

class ExternalNames {
public:
  /// \p Text must outlive this. A use counts only if \p IsOwn.
  void add(StringRef Text, bool IsIdentifier, bool IsOwn = true);

  bool isAtNamespaceScope() const { return !Braces && !InAttribute; }

  /// Sorted: those that are both declared and used.
  std::vector<std::string> imports() const;

  /// Functions with a prototype, and variables with `extern`.
  llvm::StringSet<> Declared;
  /// Functions with a body.
  llvm::StringSet<> Defined;
  /// Those of them, and explicit instantiations, that other units can call.
  llvm::StringSet<> Exported;
  llvm::StringSet<> Used;

private:
  struct Word {
    StringRef Text;
    bool IsIdentifier = false, IsOwn = false;
  };

  bool skipsAttribute(StringRef Text);
  void addInBraces(const Word &Next);
  void endStatement(bool HasBody);

  /// At namespace scope, since the last `;` or body.
  SmallVector<Word, 32> Statement;
  Word Last, BeforeLast;
  unsigned Braces = 0, AttributeParentheses = 0;
  bool InAttribute = false, InLocalExtern = false;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_SCAN_EXTERNALNAMES_H
