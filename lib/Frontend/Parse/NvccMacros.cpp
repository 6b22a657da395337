//===- NvccMacros.cpp - The macros by which code knows nvcc ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Frontend/NvccMacros.h"
#include "Frontend/Origins.h"
#include "cmem/Build/Macros.h"
#include "cmem/Frontend/Arguments.h"
#include "cmem/Support/Files.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include <map>

using namespace clang;

namespace cmem {
namespace {

/// Changes the macros' definitions as the preprocessor enters and leaves the
/// headers that must see Clang's.
class MacroSwitch : public PPCallbacks {
public:
  MacroSwitch(Preprocessor &PP, unsigned Major, unsigned Minor);

  void LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                        SrcMgr::CharacteristicKind Kind, FileID,
                        SourceLocation) override;

private:
  enum View : uint8_t { Nvcc, Clang, ClangThroughout };

  View viewOf(FileID File, bool IsSystem) const;
  MacroInfo *makeMacro(StringRef Value);
  void swapDefinitions(SourceLocation Loc);

  Preprocessor &PP;
  Origins Files;
  /// An empty value takes the macro away.
  std::map<std::string, std::string> Values;
  /// The definitions that are not in force. Null for none.
  SmallVector<std::pair<IdentifierInfo *, MacroInfo *>> Spare;
  SmallVector<View> Open;
  bool ShowsNvcc = false;
};

} // namespace

MacroSwitch::MacroSwitch(Preprocessor &PP, unsigned Major, unsigned Minor)
    : PP(PP), Files(PP.getHeaderSearchInfo().getHeaderSearchOpts()),
      // A command that release 0.1.0 translated says no more than this.
      Values{{"__NVCC__", "1"},
             {"__CUDACC_VER_MAJOR__", std::to_string(Major)},
             {"__CUDACC_VER_MINOR__", std::to_string(Minor)},
             {"__CUDACC_VER_BUILD__", "0"}} {
  for (const auto &Macro : PP.getPreprocessorOpts().Macros)
    if (auto [Name, Value] = StringRef(Macro.first).split('=');
        Name.consume_front(ShownPrefix) || Name.consume_front(HiddenPrefix))
      Values[Name.str()] = Value;
}

MacroInfo *MacroSwitch::makeMacro(StringRef Value) {
  Token Number;
  Number.startToken();
  Number.setKind(tok::numeric_constant);
  PP.CreateString(Value, Number);
  MacroInfo *Macro = PP.AllocateMacroInfo(Number.getLocation());
  Macro->setTokens(Number, PP.getPreprocessorAllocator());
  Macro->setDefinitionEndLoc(Number.getLocation());
  return Macro;
}

void MacroSwitch::swapDefinitions(SourceLocation Loc) {
  for (const auto &[Name, Value] : std::exchange(Values, {}))
    Spare.emplace_back(PP.getIdentifierInfo(Name),
                       Value.empty() ? nullptr : makeMacro(Value));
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

MacroSwitch::View MacroSwitch::viewOf(FileID File, bool IsSystem) const {
  const SourceManager &Sources = PP.getSourceManager();
  OptionalFileEntryRef Ref = Sources.getFileEntryRefForID(File);
  if (!Open.empty() && Open.back() == ClangThroughout)
    return ClangThroughout;
  // Clang's own definitions, and the list of what is precompiled.
  if (!Ref || (Open.empty() && isWithin(Ref->getName(), BuiltinDirectory)))
    return Clang;
  if (Files.of(Ref->getName(), IsSystem) == Origin::Toolkit)
    return ClangThroughout;
  if (!IsSystem || !Files.isPlatform(Ref->getName()))
    return Nvcc;
  // A library may be installed among the platform's headers.
  static llvm::StringMap<View> Known;
  auto [Found, IsNew] = Known.try_emplace(Ref->getName(), Clang);
  for (StringRef Word : {"__NVCC__", "__CUDACC_VER_M", "__constant__"})
    if (IsNew && Sources.getBufferData(File).contains(Word))
      Found->second = Nvcc;
  return Found->second;
}

void MacroSwitch::LexedFileChanged(FileID File, LexedFileChangeReason Reason,
                                   SrcMgr::CharacteristicKind Kind, FileID,
                                   SourceLocation) {
  if (Reason == LexedFileChangeReason::ExitFile)
    Open.pop_back();
  else
    Open.push_back(viewOf(File, SrcMgr::isSystem(Kind)));
  if (!Open.empty() && ShowsNvcc != (Open.back() == Nvcc)) {
    ShowsNvcc = !ShowsNvcc;
    swapDefinitions(PP.getSourceManager().getLocForStartOfFile(File));
  }
}

void defineNvccMacros(Preprocessor &PP, unsigned Major, unsigned Minor) {
  PP.addPPCallbacks(std::make_unique<MacroSwitch>(PP, Major, Minor));
}

void adoptInferredDirectories(Preprocessor &PP) {
  if (llvm::none_of(PP.getPreprocessorOpts().Macros,
                    [](const auto &M) { return M.first == InferredMark; }))
    return;
  clang::HeaderSearch &Search = PP.getHeaderSearchInfo();
  Origins Files(Search.getHeaderSearchOpts());
  for (const auto &Entry : Search.getHeaderSearchOpts().UserEntries)
    for (DirectoryLookup &Place : Search.search_dir_range())
      if (Entry.Group == frontend::After && Place.getName() == Entry.Path &&
          Files.of(Entry.Path, /*IsSystem=*/true) != Origin::Toolkit)
        Place = DirectoryLookup(*Place.getDirRef(), SrcMgr::C_User, false);
}

} // namespace cmem
