//===- Summarize.h - A unit summary from an AST -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The front end, for whoever has parsed a unit: this tool or clang-tidy.
///
///   AST -> UseGraph -> Variables, Entries -> Lowering -> a slice of IR
///                   -> Launches, HostUses
///   errors and tokens -> Completeness
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_SUMMARIZE_H
#define CMEM_FRONTEND_SUMMARIZE_H

#include "cmem/Model/Unit.h"
#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/DenseMap.h"

namespace clang {
class ASTContext;
class IdentifierInfo;
class Preprocessor;
class Token;
} // namespace clang

namespace cmem {

/// What a parse leaves out of its AST.
struct SourceWatch {
  struct Name {
    const clang::IdentifierInfo *Identifier;
    clang::SourceLocation Loc;
  };
  struct Problem {
    unsigned ID;
    clang::SourceLocation Loc;
    std::string Message;
  };

  /// Starts to record. \p OnToken sees every token that the parser gets.
  void attach(clang::Preprocessor &Target,
              std::function<void(const clang::Token &)> OnToken = nullptr);

  clang::Preprocessor *PP = nullptr;
  /// Each inclusion of a user's file, with the offsets that it skipped.
  llvm::DenseMap<clang::FileID, std::vector<std::pair<unsigned, unsigned>>>
      Skipped;
  /// The identifiers of the user's code, after macro expansion.
  std::vector<Name> Names;
  std::vector<Problem> Errors;
};

/// The summary has one pass, without targets, if this is the device side.
UnitSummary summarize(clang::ASTContext &AST, const SourceWatch &Watch,
                      const BuildMode &Mode, bool Parameters);

} // namespace cmem

#endif // CMEM_FRONTEND_SUMMARIZE_H
