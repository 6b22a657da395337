//===- SharedHeaders.h - Headers that can be read in advance ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Watches a run of the preprocessor, and gives the system headers that would
/// mean the same at the very start of the unit, so that units can share them
/// precompiled. Those of the C++ library qualify until a macro could configure
/// them. Any other must come before all the user's code, and hold no constant.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_SCAN_SHAREDHEADERS_H
#define CMEM_LIB_FRONTEND_SCAN_SHAREDHEADERS_H

#include "Frontend/IncludeStack.h"
#include "cmem/Model/Record.h"
#include "clang/Lex/PPCallbacks.h"
#include "llvm/ADT/DenseSet.h"

namespace cmem {

class SharedHeaders : public clang::PPCallbacks {
public:
  SharedHeaders(const clang::SourceManager &Sources, IncludeStack &Stack);

  /// Must see each token of the user's.
  void onUserToken(const clang::Token &T);
  /// The library that is being read has a constant, a kernel or a launch.
  void refuseLibrary();

  void InclusionDirective(clang::SourceLocation, const clang::Token &,
                          StringRef Name, bool IsAngled, clang::CharSourceRange,
                          clang::OptionalFileEntryRef File, StringRef,
                          StringRef, const clang::Module *, bool,
                          clang::SrcMgr::CharacteristicKind Kind) override;
  void MacroDefined(const clang::Token &Name,
                    const clang::MacroDirective *Directive) override;
  void MacroUndefined(const clang::Token &Name, const clang::MacroDefinition &,
                      const clang::MacroDirective *) override {
    noteChange(Name, /*IsEmpty=*/false);
  }
  void Ifdef(clang::SourceLocation, const clang::Token &Name,
             const clang::MacroDefinition &Definition) override {
    noteTest(Name, Definition);
  }
  void Ifndef(clang::SourceLocation, const clang::Token &Name,
              const clang::MacroDefinition &Definition) override {
    noteTest(Name, Definition);
  }
  void Defined(const clang::Token &Name,
               const clang::MacroDefinition &Definition,
               clang::SourceRange) override {
    noteTest(Name, Definition);
  }
  void PragmaDirective(clang::SourceLocation Loc,
                       clang::PragmaIntroducerKind) override;

  std::vector<SharedHeader> Found;

private:
  void noteTest(const clang::Token &Name,
                const clang::MacroDefinition &Definition);
  void noteChange(const clang::Token &Name, bool IsEmpty);

  const clang::SourceManager &Sources;
  const IncludeStack &Stack;
  /// The macros that the user's code defined, or found undefined.
  llvm::DenseSet<const clang::IdentifierInfo *> Claimed;
  /// The size of Found when the user's code last included a file.
  size_t Settled = 0;
  int Braces = 0;
  bool TakesStandard = true, TakesLibrary = true;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_SCAN_SHAREDHEADERS_H
