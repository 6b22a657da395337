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

SharedHeaders::SharedHeaders(Preprocessor &PP)
    : Sources(PP.getSourceManager()),
      Whose(PP.getHeaderSearchInfo().getHeaderSearchOpts()) {}

void SharedHeaders::onUserToken(const Token &T) {
  TakesLibrary = false;
  Braces += T.is(tok::l_brace) - T.is(tok::r_brace);
}

void SharedHeaders::refuseLibrary() {
  TakesLibrary = false;
  if (Settled < Found.size() && Open.back() != Users)
    Found.erase(Found.begin() + Settled, Found.end());
}

void SharedHeaders::InclusionDirective(SourceLocation, const Token &,
                                       StringRef Name, bool IsAngled,
                                       CharSourceRange,
                                       OptionalFileEntryRef File, StringRef,
                                       StringRef, const Module *, bool,
                                       SrcMgr::CharacteristicKind Kind) {
  bool FromUser = Open.back() == Users;
  if (FromUser)
    Settled = Found.size();
  if (!File || !SrcMgr::isSystem(Kind) || llvm::is_contained(Open, Predefined))
    return;
  bool IsToolkit = Whose.of(File->getName(), true) == Origin::Toolkit;
  bool IsStock = IsToolkit || Whose.isPlatform(File->getName());
  bool IsStandard =
      IsStock && Name.find_first_of("./") == Name.npos && Name != "cassert";
  bool Qualifies = IsStandard ? TakesStandard && !Braces
                              : TakesLibrary && FromUser &&
                                    (IsToolkit || !IsStock) && Name != "omp.h";
  // A library may configure those after it.
  TakesLibrary &= IsStock;
  if (Qualifies && IsAngled &&
      llvm::none_of(Found, [&](const auto &H) { return H.Name == Name; }))
    Found.push_back({Name.str()});
}

void SharedHeaders::LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                                     SrcMgr::CharacteristicKind Kind, FileID,
                                     SourceLocation) {
  if (Reason == LexedFileChangeReason::ExitFile)
    return Open.pop_back();
  OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(File);
  bool IsSystem = SrcMgr::isSystem(Kind);
  Open.push_back(!Ref        ? Predefined
                 : !IsSystem ? Users
                 : Whose.isPlatform(Ref->getName()) ||
                         Whose.of(Ref->getName(), true) == Origin::Toolkit
                     ? Stock
                     : Library);
  if (Ref && Open.back() != Users && Settled < Found.size())
    Found.back().Bytes += Ref->getSize();
}

void SharedHeaders::noteTest(const Token &Name,
                             const MacroDefinition &Definition) {
  if (Open.back() == Users && !Definition)
    Claimed.insert(Name.getIdentifierInfo());
}

static bool looksLikeGuard(StringRef Name) {
  Name = Name.rtrim('_');
  return Name.ends_with("H") || Name.ends_with("HPP") ||
         Name.ends_with("INCLUDED");
}

void SharedHeaders::noteChange(const Token &Name, bool IsEmpty) {
  StringRef Text = Name.getIdentifierInfo()->getName();
  if (Open.back() == Users) {
    Claimed.insert(Name.getIdentifierInfo());
  } else if (Claimed.contains(Name.getIdentifierInfo())) {
    refuseLibrary();
    TakesStandard = false;
  }
  if (Open.back() == Predefined || Open.back() == Stock ||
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
  if (Open.back() != Users)
    return;
  auto [File, Offset] = Sources.getDecomposedSpellingLoc(Loc);
  StringRef Line = Sources.getBufferData(File).substr(Offset).split('\n').first;
  if (Line.contains("pack") || Line.contains("clang"))
    TakesLibrary = TakesStandard = false;
}

} // namespace cmem
