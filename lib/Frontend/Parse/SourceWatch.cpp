//===- SourceWatch.cpp - What a parse leaves out of its AST ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Frontend/Summarize.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cmem {
namespace {

class SkipRecorder : public PPCallbacks {
public:
  SkipRecorder(SourceWatch &Watch, const SourceManager &Sources)
      : Watch(Watch), Sources(Sources) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    if (!SrcMgr::isSystem(Kind) && Sources.getFileEntryRefForID(File))
      Watch.Skipped.try_emplace(File);
  }

  void SourceRangeSkipped(SourceRange Range, SourceLocation) override {
    auto [File, Begin] = Sources.getDecomposedLoc(Range.getBegin());
    if (auto Found = Watch.Skipped.find(File); Found != Watch.Skipped.end())
      Found->second.emplace_back(Begin, Sources.getFileOffset(Range.getEnd()));
  }

private:
  SourceWatch &Watch;
  const SourceManager &Sources;
};

} // namespace

void SourceWatch::attach(Preprocessor &Target,
                         std::function<void(const Token &)> OnToken) {
  PP = &Target;
  PP->addPPCallbacks(
      std::make_unique<SkipRecorder>(*this, PP->getSourceManager()));
  PP->setTokenWatcher([this, OnToken = std::move(OnToken)](const Token &T) {
    if (T.is(tok::identifier))
      Names.push_back({T.getIdentifierInfo(), T.getLocation()});
    if (OnToken)
      OnToken(T);
  });
}

} // namespace cmem
