//===- SharedHeaders.cpp - Headers that can be read in advance ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SharedHeaders.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cmem {

SharedHeaders::SharedHeaders(const SourceManager &Sources, IncludeStack &Stack)
    : Sources(Sources), Stack(Stack) {
  Stack.Listeners.emplace_back([this](auto *Left, SourceLocation) {
    if (Left && Left->Ref && Left->Whose != Owner::User &&
        Settled < Found.size())
      Found.back().Bytes += Left->Ref->getSize();
  });
}

void SharedHeaders::onUserToken(const Token &T) {
  TakesLibrary = false;
  Braces += T.is(tok::l_brace) - T.is(tok::r_brace);
}

void SharedHeaders::refuseLibrary() {
  TakesLibrary = false;
  if (Settled < Found.size() && Stack.owner() != Owner::User)
    Found.erase(Found.begin() + Settled, Found.end());
}

void SharedHeaders::InclusionDirective(SourceLocation, const Token &,
                                       StringRef Name, bool IsAngled,
                                       CharSourceRange,
                                       OptionalFileEntryRef File, StringRef,
                                       StringRef, const Module *, bool,
                                       SrcMgr::CharacteristicKind Kind) {
  bool FromUser = Stack.owner() == Owner::User;
  if (FromUser)
    Settled = Found.size();
  if (!File || !SrcMgr::isSystem(Kind) ||
      llvm::any_of(Stack.open(), [](const auto &Each) { return !Each.Ref; }))
    return;
  Owner Whose = Stack.Owners.of(File->getName());
  bool IsStock = isStock(Whose);
  bool IsStandard =
      IsStock && Name.find_first_of("./") == Name.npos && Name != "cassert";
  bool Qualifies = IsStandard ? TakesStandard && !Braces
                              : TakesLibrary && FromUser &&
                                    Whose != Owner::Platform && Name != "omp.h";
  // A library may configure those after it.
  TakesLibrary &= IsStock;
  if (Qualifies && IsAngled &&
      llvm::none_of(Found, [&](const auto &H) { return H.Name == Name; }))
    Found.push_back({Name.str()});
}

void SharedHeaders::noteTest(const Token &Name,
                             const MacroDefinition &Definition) {
  if (Stack.owner() == Owner::User && !Definition)
    Claimed.insert(Name.getIdentifierInfo());
}

static bool looksLikeGuard(StringRef Name) {
  Name = Name.rtrim('_');
  return Name.ends_with("H") || Name.ends_with("HPP") ||
         Name.ends_with("INCLUDED");
}

void SharedHeaders::noteChange(const Token &Name, bool IsEmpty) {
  StringRef Text = Name.getIdentifierInfo()->getName();
  if (Stack.owner() == Owner::User) {
    Claimed.insert(Name.getIdentifierInfo());
  } else if (Claimed.contains(Name.getIdentifierInfo())) {
    refuseLibrary();
    TakesStandard = false;
  }
  if (Stack.owner() == Owner::Predefined || isStock(Stack.owner()) ||
      (IsEmpty && looksLikeGuard(Text)))
    return;
  TakesLibrary = false;
  TakesStandard &= !Text.starts_with("_") && Text != "NDEBUG";
}

void SharedHeaders::MacroDefined(const Token &Name,
                                 const MacroDirective *Directive) {
  noteChange(Name, Directive->getMacroInfo()->tokens_empty());
}

/// `#pragma pack` reaches into a header.
void SharedHeaders::PragmaDirective(SourceLocation Loc, PragmaIntroducerKind) {
  if (Stack.owner() != Owner::User)
    return;
  auto [File, Offset] = Sources.getDecomposedSpellingLoc(Loc);
  StringRef Line = Sources.getBufferData(File).substr(Offset).split('\n').first;
  if (Line.contains("pack") || Line.contains("clang"))
    TakesLibrary = TakesStandard = false;
}

} // namespace cmem
