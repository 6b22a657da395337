//===- Shortcuts.h - Library code that need not be parsed -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Until a unit first declares a constant or a kernel, or launches or uploads,
/// the bodies in outside headers can name none of these. So those of plain host
/// functions are skipped, and those of templates wait until one is
/// instantiated. For the toolkit and the C++ library that holds throughout, and
/// their templates are instantiated only for the user's types, or when a later
/// step asks for one. Where that proves too little, the unit is parsed again
/// without shortcuts.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_PARSE_SHORTCUTS_H
#define CMEM_LIB_FRONTEND_PARSE_SHORTCUTS_H

#include "Frontend/IncludeStack.h"
#include "clang/AST/Decl.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace cmem {

/// Whether the steps that read an AST can do without \p F's body, provided that
/// it names nothing of interest.
bool isDispensable(const clang::FunctionDecl *F);

class Shortcuts {
public:
  Shortcuts(clang::CompilerInstance &Compiler, const IncludeStack &Stack);

  /// Must see each token as it is lexed.
  void onToken(const clang::Token &T);
  /// Must be asked before each body is parsed.
  bool skips(const clang::FunctionDecl *F);
  /// Takes the instantiations that can wait off Clang's list.
  void holdBack();

  /// Whether a shortcut is why \p F has no body.
  bool putOff(const clang::FunctionDecl *F) const;
  /// Instantiates \p F. Fails if only another parse can give its body.
  bool supply(const clang::FunctionDecl *F);
  /// A body that was skipped may matter after all.
  bool wentTooFar() const { return TooFar; }

private:
  bool involvesUser(const clang::Decl *D);
  bool involvesUser(const clang::TemplateArgument &Argument);
  bool isStock(const clang::Decl *D) const;
  bool isInHarmlessFile() const;
  void checkCallers(const clang::FunctionDecl *F);

  clang::CompilerInstance &Compiler;
  const IncludeStack &Stack;
  /// The unit has come to something of interest.
  bool HasBegun = false, TooFar = false;
  unsigned Parentheses = 0;
  const clang::FunctionDecl *LastSkipped = nullptr;
  llvm::DenseSet<const clang::IdentifierInfo *> InSkipped;
  /// Each with its point of instantiation.
  llvm::DenseMap<const clang::FunctionDecl *, clang::SourceLocation> Held;
  llvm::DenseMap<const clang::Decl *, bool> Involves;
  /// How much of Clang's list was looked at.
  size_t Examined = 0;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PARSE_SHORTCUTS_H
