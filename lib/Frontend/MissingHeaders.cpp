//===- MissingHeaders.cpp - Going on past an include that is not found ----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MissingHeaders.h"
#include "Frontend/Scan/RawTokens.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cmem {

MissingHeaders &MissingHeaders::watch(Preprocessor &PP,
                                      const IncludeStack &Stack) {
  std::unique_ptr<MissingHeaders> Owned(new MissingHeaders(PP, Stack));
  MissingHeaders &Result = *Owned;
  PP.addPPCallbacks(std::move(Owned));
  return Result;
}

/// What the toolkit or a flag includes is part of the compiler, and HIP is
/// another language.
bool MissingHeaders::FileNotFound(StringRef Name) {
  IsSkipping = llvm::none_of(Stack.open(),
                             [](const auto &File) {
                               return File.Whose == Owner::Toolkit;
                             }) &&
               Stack.owner() != Owner::Predefined &&
               !Name.starts_with("hip/") && !(CanFind && CanFind(Name));
  return IsSkipping;
}

void MissingHeaders::InclusionDirective(SourceLocation, const Token &,
                                        StringRef Name, bool IsAngled,
                                        CharSourceRange Range,
                                        OptionalFileEntryRef, StringRef,
                                        StringRef, const Module *, bool,
                                        SrcMgr::CharacteristicKind) {
  if (!std::exchange(IsSkipping, false))
    return;
  Skipped.push_back({Name.str(), Range.getBegin()});
  LacksSettings |= !IsAngled || Name.contains_insensitive("conf");
}

bool MissingHeaders::testsUnknownMacro(SourceRange Condition) const {
  if (!LacksSettings || Stack.owner() != Owner::User)
    return false;
  const SourceManager &Sources = PP.getSourceManager();
  bool Tests = false;
  forEachRawToken(Lexer::getSourceText(Sources.getExpansionRange(Condition),
                                       Sources, PP.getLangOpts())
                      .str(),
                  [&](const RawToken &T) {
                    // A reserved name is the compiler's to define.
                    if (T.What == RawToken::Identifier && T.Text != "defined" &&
                        !T.Text.starts_with("_") && T.Text != "WIN32")
                      Tests |= !PP.isMacroDefined(T.Text) ||
                               Doubtful.contains(PP.getIdentifierInfo(T.Text));
                  });
  return Tests;
}

void MissingHeaders::Elif(SourceLocation, SourceRange Condition,
                          ConditionValueKind Value, SourceLocation) {
  if (!Conditions.empty() && Value != CVK_NotEvaluated)
    Conditions.back() |= testsUnknownMacro(Condition);
}

void MissingHeaders::Ifndef(SourceLocation, const Token &Name,
                            const MacroDefinition &) {
  Conditions.push_back(testsUnknownMacro(Name.getLocation()));
  Guard = Name.getIdentifierInfo();
}

void MissingHeaders::MacroDefined(const Token &Name,
                                  const MacroDirective *Directive) {
  const IdentifierInfo *Own = Name.getIdentifierInfo();
  if (std::exchange(Guard, nullptr) == Own && !Conditions.empty() &&
      (Directive->getMacroInfo()->tokens_empty() ||
       Own->getName().rtrim('_').ends_with("_H")))
    Conditions.back() = false;
  if (isInDoubt())
    Doubtful.insert(Own);
}

void MissingHeaders::MacroExpands(const Token &Name,
                                  const MacroDefinition &Definition,
                                  SourceRange, const MacroArgs *) {
  // One that stands for nothing, or for a qualifier, gives no size.
  if (Doubtful.contains(Name.getIdentifierInfo()) &&
      llvm::any_of(Definition.getMacroInfo()->tokens(), [](const Token &T) {
        return !T.getIdentifierInfo() ||
               !(T.getIdentifierInfo()->getName().starts_with("__") ||
                 T.isOneOf(tok::kw_static, tok::kw_extern, tok::kw_const));
      }))
    Doubts.push_back(Name.getLocation());
}

} // namespace cmem
