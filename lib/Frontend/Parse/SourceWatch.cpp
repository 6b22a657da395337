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

class FileRecorder : public PPCallbacks {
public:
  FileRecorder(SourceWatch &Watch, const SourceManager &Sources)
      : Watch(Watch), Sources(Sources) {}

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override {
    if (Reason == LexedFileChangeReason::EnterFile && !SrcMgr::isSystem(Kind) &&
        Sources.getFileEntryRefForID(File))
      Watch.UserFiles.push_back(File);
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
      std::make_unique<FileRecorder>(*this, PP->getSourceManager()));
  PP->setTokenWatcher([this, OnToken = std::move(OnToken)](const Token &T) {
    if (T.is(tok::identifier))
      Names.push_back({T.getIdentifierInfo(), T.getLocation()});
    if (OnToken)
      OnToken(T);
  });
}

void SourceWatch::onError(const Diagnostic &Info) {
  // A warning that a flag has made an error leaves the AST whole.
  if (Info.getDiags()->getDiagnosticIDs()->isWarningOrExtension(Info.getID()))
    return;
  SmallString<128> Message;
  Info.FormatDiagnostic(Message);
  Errors.push_back({Info.getID(), Info.getLocation(), Message.str().str()});
}

} // namespace cmem
