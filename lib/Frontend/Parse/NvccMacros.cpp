//===- NvccMacros.cpp - The macros by which code knows nvcc ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Frontend/NvccMacros.h"
#include "Frontend/Origins.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cmem {
namespace {

/// Changes the macros' definitions as the preprocessor enters and leaves the
/// toolkit.
class MacroSwitch : public PPCallbacks {
public:
  MacroSwitch(Preprocessor &PP, unsigned Major, unsigned Minor)
      : PP(PP), Files(PP.getHeaderSearchInfo().getHeaderSearchOpts()),
        Values{{"__NVCC__", 1},
               {"__CUDACC_VER_MAJOR__", Major},
               {"__CUDACC_VER_MINOR__", Minor},
               {"__CUDACC_VER_BUILD__", 0}} {}

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override;

private:
  MacroInfo *makeMacro(unsigned Value);
  void swapDefinitions(SourceLocation Loc);

  Preprocessor &PP;
  Origins Files;
  SmallVector<std::pair<StringRef, unsigned>> Values;
  /// The definitions that are not in force. Null for none.
  SmallVector<std::pair<IdentifierInfo *, MacroInfo *>> Spare;
  /// For each open file, whether it sees the macros.
  SmallVector<bool> Open;
  bool AreVisible = false;
};

} // namespace

MacroInfo *MacroSwitch::makeMacro(unsigned Value) {
  Token Number;
  Number.startToken();
  Number.setKind(tok::numeric_constant);
  PP.CreateString(std::to_string(Value), Number);
  MacroInfo *Macro = PP.AllocateMacroInfo(Number.getLocation());
  Macro->setTokens(Number, PP.getPreprocessorAllocator());
  Macro->setDefinitionEndLoc(Number.getLocation());
  return Macro;
}

void MacroSwitch::swapDefinitions(SourceLocation Loc) {
  for (auto [Name, Value] : std::exchange(Values, {}))
    Spare.emplace_back(PP.getIdentifierInfo(Name), makeMacro(Value));
  for (auto &[Name, Other] : Spare) {
    MacroInfo *Current = PP.getMacroInfo(Name);
    if (Other)
      PP.appendDefMacroDirective(Name, Other, Loc);
    else if (Current)
      PP.appendMacroDirective(Name, new (PP.getPreprocessorAllocator())
                                        UndefMacroDirective(Loc));
    Other = Current;
  }
}

void MacroSwitch::LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                                   SrcMgr::CharacteristicKind Kind, FileID,
                                   SourceLocation) {
  const SourceManager &Sources = PP.getSourceManager();
  OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(File);
  if (Reason == LexedFileChangeReason::ExitFile)
    Open.pop_back();
  else
    Open.push_back((Open.empty() || Open.back()) &&
                   (!Ref || Files.of(Ref->getName(), SrcMgr::isSystem(Kind)) !=
                                Origin::Toolkit));
  if (!Open.empty() && std::exchange(AreVisible, Open.back()) != Open.back())
    swapDefinitions(Sources.getLocForStartOfFile(File));
}

void defineNvccMacros(Preprocessor &PP, unsigned Major, unsigned Minor) {
  PP.addPPCallbacks(std::make_unique<MacroSwitch>(PP, Major, Minor));
}

} // namespace cmem
