//===- MissingHeaders.h - Includes that are not found -----------*- C++ -*-===//
//-*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Skips a header that is nowhere, so that the rest of the unit can be read.
/// What it would have declared then gives errors, which cost only what uses
/// them. What it would have *defined* gives none:
///
///   #include "config.h"   // not found; it may define N
///   #ifndef N
///   #define N 20000       // so no size may rest on this
///   #endif
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_MISSINGHEADERS_H
#define CMEM_LIB_FRONTEND_MISSINGHEADERS_H

#include "Frontend/IncludeStack.h"
#include "clang/Lex/Token.h"

namespace cmem {

class MissingHeaders : public clang::PPCallbacks {
public:
  struct Missing {
    std::string Spelling;
    clang::SourceLocation Loc;
  };

  /// The result belongs to \p PP.
  static MissingHeaders &watch(clang::Preprocessor &PP,
                               const IncludeStack &Stack);

  /// Whether the code that is being read may be there only for
  /// want of a macro.
  bool isInDoubt() const { return llvm::is_contained(Conditions, true); }

  bool FileNotFound(StringRef Name) override;
  void InclusionDirective(clang::SourceLocation, const clang::Token &,
                          StringRef Name, bool IsAngled,
                          clang::CharSourceRange Range,
                          clang::OptionalFileEntryRef, StringRef, StringRef,
                          const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind) override;
  void If(clang::SourceLocation, clang::SourceRange Condition,
          ConditionValueKind) override {
    Conditions.push_back(testsUnknownMacro(Condition));
  }
  void Elif(clang::SourceLocation, clang::SourceRange Condition,
            ConditionValueKind Value, clang::SourceLocation) override;
  void Ifdef(clang::SourceLocation, const clang::Token &Name,
             const clang::MacroDefinition &) override {
    Conditions.push_back(testsUnknownMacro(Name.getLocation()));
  }
  void Ifndef(clang::SourceLocation, const clang::Token &Name,
              const clang::MacroDefinition &) override;
  void Endif(clang::SourceLocation, clang::SourceLocation) override {
    Conditions.pop_back_n(!Conditions.empty());
  }
  void MacroDefined(const clang::Token &Name,
                    const clang::MacroDirective *Directive) override;
  void MacroExpands(const clang::Token &Name, const clang::MacroDefinition &,
                    clang::SourceRange, const clang::MacroArgs *) override;

  /// If set, says which headers are better found another way.
  std::function<bool(StringRef Spelling)> CanFind;
  std::vector<Missing> Skipped;
  /// The uses of macros that were defined in doubt.
  std::vector<clang::SourceLocation> Doubts;

private:
  MissingHeaders(clang::Preprocessor &PP, const IncludeStack &Stack)
      : PP(PP), Stack(Stack) {}
  bool testsUnknownMacro(clang::SourceRange Condition) const;

  clang::Preprocessor &PP;
  const IncludeStack &Stack;
  bool IsSkipping = false;
  /// A header was skipped that may hold the project's settings.
  bool LacksSettings = false;
  /// For each open `#if`, whether such a header could have turned it.
  SmallVector<bool> Conditions;
  const clang::IdentifierInfo *Guard = nullptr;
  llvm::DenseSet<const clang::IdentifierInfo *> Doubtful;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_MISSINGHEADERS_H
