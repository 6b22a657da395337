//===- SourceText.cpp - The sources that findings point to ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Report/SourceText.h"
#include "clang-tidy/NoLintDirectiveHandler.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/TextDiagnostic.h"
#include "clang/Lex/Lexer.h"
#include "clang/Tooling/Core/Diagnostic.h"
#include "llvm/Support/VirtualFileSystem.h"

using namespace clang;

namespace cmem {

struct SourceText::Impl {
  FileID load(StringRef Path) {
    auto [Entry, IsNew] = Loaded.try_emplace(Path);
    auto Buffer =
        IsNew ? llvm::expectedToOptional(readFile(Path)) : std::nullopt;
    if (Buffer) {
      StringRef Text = withoutByteOrderMark((*Buffer)->getBuffer());
      FileEntryRef Ref =
          Files.getVirtualFileRef(displayPath(Path), Text.size(), 0);
      Sources.overrideFileContents(
          Ref, llvm::MemoryBuffer::getMemBuffer(Text, Ref.getName()));
      Entry->second = Sources.createFileID(Ref, {}, SrcMgr::C_User);
      Stored[Path] = std::move(*Buffer);
    }
    return Entry->second;
  }

  SourceLocation find(const Location &Where) {
    FileID Id = Where.Line ? load(Where.File) : FileID();
    if (Id.isInvalid())
      return {};
    // This fills the table of lines, so that the next call need not search.
    Sources.getLineNumber(Id, 0);
    return Sources.translateLineCol(Id, Where.Line, std::max(Where.Column, 1U));
  }

  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> Stored;
  DiagnosticOptions Options;
  LangOptions Language;
  DiagnosticsEngine Engine{DiagnosticIDs::create(), Options,
                           new IgnoringDiagConsumer};
  FileManager Files{{},
                    llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>()};
  SourceManager Sources{Engine, Files};
  tidy::NoLintDirectiveHandler NoLint;
  llvm::StringMap<FileID> Loaded;
};

SourceText::SourceText() : Self(std::make_unique<Impl>()) {}
SourceText::~SourceText() = default;

StringRef SourceText::stored(StringRef Path) {
  return Self->load(Path).isValid() ? Self->Stored[Path]->getBuffer() : "";
}

StringRef SourceText::line(const Location &Where) {
  SourceLocation Start = Self->find({Where.File, Where.Line, 1});
  if (Start.isInvalid())
    return "";
  auto [File, Offset] = Self->Sources.getDecomposedLoc(Start);
  return Self->Sources.getBufferData(File).substr(Offset).take_until(
      [](char C) { return isVerticalWhitespace(C); });
}

unsigned SourceText::extent(const Location &Where) {
  StringRef Rest = line(Where).substr(Where.Column - 1);
  unsigned Length = 0;
  for (unsigned Next = 0, Depth = 0; Next < Rest.size(); ++Next) {
    char C = Rest[Next];
    if (!Depth && C != '[' && C != '.' && !isAsciiIdentifierContinue(C))
      break;
    Depth += (C == '[') - (C == ']');
    Length = Depth ? Length : Next + 1;
  }
  return std::max(Length, 1U);
}

unsigned SourceText::characterColumn(const Location &Where) {
  std::string Before = validText(line(Where).take_front(Where.Column - 1));
  return 1 + llvm::count_if(Before, [](unsigned char Byte) {
           return (Byte & 0xC0) != 0x80;
         });
}

std::string SourceText::expression(const Location &Where) {
  SourceLocation Start = Self->find(Where);
  if (Start.isInvalid())
    return "";
  auto [File, Offset] = Self->Sources.getDecomposedLoc(Start);
  StringRef Text = Self->Sources.getBufferData(File);
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.LineComment = true;
  Lexer Lex(Self->Sources.getLocForStartOfFile(File), Language, Text.begin(),
            Text.begin() + Offset, Text.end());
  constexpr size_t Longest = 200;
  std::string Result;
  int Depth = 0;
  bool WantsOperand = true;
  for (Token T; Result.size() < Longest;) {
    Lex.LexFromRawLexer(T);
    bool Opens = T.isOneOf(tok::l_paren, tok::l_square);
    bool Selects = T.isOneOf(tok::period, tok::arrow, tok::coloncolon);
    if (T.isOneOf(tok::eof, tok::semi) ||
        !(Depth || WantsOperand || Opens || Selects))
      break;
    Depth += Opens - (Depth && T.isOneOf(tok::r_paren, tok::r_square));
    WantsOperand = Selects || T.isOneOf(tok::star, tok::amp);
    Result += Lexer::getSpelling(T, Self->Sources, Language);
  }
  llvm::erase_if(Result, llvm::isSpace);
  return validText(Result);
}

bool SourceText::hasNoLint(const Location &Where, StringRef Check) {
  SourceLocation Loc = Self->find(Where);
  DiagnosticStorage Arguments;
  SmallVector<tooling::Diagnostic, 1> Unmatched;
  bool Found =
      Loc.isValid() &&
      Self->NoLint.shouldSuppress(
          DiagnosticsEngine::Warning,
          Diagnostic(&Self->Engine, Loc, 0, Arguments, ""), Check, Unmatched,
          /*AllowIO=*/true, /*EnableNoLintBlocks=*/true);
  for (const tooling::Diagnostic &D : Unmatched)
    Problems.push_back(displayLine({Where.File, Self->Sources.getLineNumber(
                                                    Self->load(Where.File),
                                                    D.Message.FileOffset)}) +
                       ": " + D.Message.Message);
  return Found;
}

void SourceText::print(raw_ostream &Out, const Location &Where,
                       std::optional<Severity> Level, StringRef Message,
                       bool ShowsLine) {
  constexpr DiagnosticsEngine::Level Levels[] = {DiagnosticsEngine::Remark,
                                                 DiagnosticsEngine::Warning,
                                                 DiagnosticsEngine::Error};
  Self->Options.ShowColors = Out.colors_enabled();
  Self->Options.ShowCarets = ShowsLine;
  SourceLocation Loc = Self->find(Where);
  SmallVector<CharSourceRange, 1> Range;
  if (Loc.isValid())
    Range.push_back(CharSourceRange::getCharRange(
        Loc, Loc.getLocWithOffset(extent(Where))));
  else if (!Where.File.empty())
    Out << displayLine(Where) << ": ";
  TextDiagnostic(Out, Self->Language, Self->Options)
      .emitDiagnostic(FullSourceLoc(Loc, Self->Sources),
                      Level ? Levels[size_t(*Level)] : DiagnosticsEngine::Note,
                      Message, Range, {});
}

} // namespace cmem
