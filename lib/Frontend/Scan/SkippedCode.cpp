//===- SkippedCode.cpp - The user's text that a unit does not compile -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Frontend/SkippedCode.h"
#include "Frontend/Places.h"
#include "Qualifiers.h"
#include "RawTokens.h"
#include "cmem/Support/Files.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cmem {

class SkippedCode::Recorder : public PPCallbacks {
public:
  Recorder(SkippedCode &Into, const SourceManager &Sources)
      : Into(Into), Sources(Sources) {}

  void LexedFileChanged(FileID Id, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    if (Reason != LexedFileChangeReason::EnterFile || SrcMgr::isSystem(Kind))
      return;
    OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(Id);
    if (!Ref)
      return;
    File &Own = Into.Files[Ref->getUniqueID()];
    if (Own.Inclusions.empty()) {
      SmallString<256> Path(Ref->getName());
      Sources.getFileManager().makeAbsolutePath(Path);
      Own.Name = Path.str();
      Own.Text = Sources.getBufferData(Id);
    }
    Open[Id] = {&Own, Own.Inclusions.size()};
    Own.Inclusions.emplace_back();
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation Endif) override {
    // The directives that bound it are not a part of it.
    if (auto [Own, Index] = Open.lookup(Sources.getFileID(Range.getBegin()));
        Own)
      Own->Inclusions[Index].emplace_back(
          Sources.getSpellingLineNumber(Range.getBegin()) + 1,
          Sources.getSpellingLineNumber(Endif) - 1);
  }

private:
  SkippedCode &Into;
  const SourceManager &Sources;
  llvm::DenseMap<FileID, std::pair<File *, size_t>> Open;
};

void SkippedCode::watch(Preprocessor &PP) {
  PP.addPPCallbacks(std::make_unique<Recorder>(*this, PP.getSourceManager()));
}

void SkippedCode::onToken(const Token &T, Preprocessor &PP) {
  if (!tok::isStringLiteral(T.getKind()) || !T.getLiteralData())
    return;
  StringRef Literal(T.getLiteralData(), T.getLength());
  if (!Literal.contains("const"))
    return;
  Places Where(PP.getSourceManager());
  if (Where.isUsers(T.getLocation()))
    if (auto Found = gapInString(Literal, Where.locate(T.getLocation())))
      addGap(Strings, std::move(*Found));
}

std::vector<SkippedLines> SkippedCode::finish(std::vector<Gap> &Gaps) {
  std::vector<SkippedLines> Result;
  std::vector<Gap> Found = Strings;
  for (const File &Own : llvm::make_second_range(Files)) {
    Ranges Common = Own.Inclusions.front();
    for (const Ranges &Other : llvm::drop_begin(Own.Inclusions))
      for (auto [First, Last] : std::exchange(Common, {}))
        for (auto [From, To] : Other)
          if (std::max(First, From) <= std::min(Last, To))
            Common.emplace_back(std::max(First, From), std::min(Last, To));
    bool IsApart = definesQualifiersApart(Own.Text);
    if (Common.empty() && !IsApart)
      continue;

    std::string Path = canonicalPath(Own.Name);
    if (IsApart)
      Found.push_back({Gap::QualifierMacro,
                       {Path},
                       displayPath(Path) + " defines __constant__ as a macro, "
                                           "and not __device__ as the same"});
    for (auto [First, Last] : Common)
      Result.push_back({Path, First, Last});
    for (Qualifier &Q : findQualifiers(Own.Text)) {
      Q.Where.File = Path;
      if (Q.String.empty() && llvm::any_of(Common, [&](auto Range) {
            return Range.first <= Q.Where.Line && Q.Where.Line <= Range.second;
          }))
        Found.push_back(
            {Gap::Skipped, Q.Where,
             "__constant__ in code that the preprocessor skipped, at " +
                 displayLine(Q.Where),
             llvm::join(Q.Names, ", "), Q.Names, /*Cure=*/"",
             Q.IsKeyword && !Q.IsInMacro && Q.Names.size() == 1});
    }
  }
  // Files are in the order of their inodes.
  llvm::sort(Found, [](auto &A, auto &B) { return A.key() < B.key(); });
  llvm::append_range(Gaps, Found);
  llvm::sort(Result, [](const SkippedLines &A, const SkippedLines &B) {
    return std::tie(A.File, A.First) < std::tie(B.File, B.First);
  });
  return Result;
}

std::vector<Gap> findSkippedUses(ArrayRef<SkippedLines> Skipped,
                                 const llvm::StringSet<> &Names) {
  std::vector<Gap> Gaps;
  while (!Skipped.empty() && !Names.empty()) {
    const std::string &Path = Skipped.front().File;
    ArrayRef<SkippedLines> Own = Skipped.take_while(
        [&](const SkippedLines &Each) { return Each.File == Path; });
    Skipped = Skipped.drop_front(Own.size());
    auto Buffer = llvm::expectedToOptional(readFile(Path));
    StringRef Text = Buffer ? (*Buffer)->getBuffer() : "";
    for (const SkippedLines &Lines : Own) {
      std::string Part = Text.slice(offsetOf(Text, Lines.First, 1),
                                    offsetOf(Text, Lines.Last + 1, 1))
                             .str();
      Gap Found{Gap::SkippedUse, {Path, Lines.First, 1}};
      StringRef Previous;
      forEachRawToken(Part, [&](const RawToken &T) {
        if (std::exchange(Previous, T.Text) != "define" &&
            (T.Directive.empty() || T.Directive == "define") &&
            Names.contains(T.Text) && !Found.names(T.Text))
          Found.Names.push_back(T.Text.str());
      });
      Found.Message = "the preprocessor skipped code that names it, at " +
                      displayLine(Found.Where);
      if (!Found.Names.empty())
        Gaps.push_back(std::move(Found));
    }
  }
  return Gaps;
}

} // namespace cmem
