//===- NvccMacros.cpp - The macros by which code knows nvcc ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Parse/NvccMacros.h"
#include "Frontend/FileOwner.h"
#include "Frontend/Parse/Gcc.h"
#include "cmem/Build/Macros.h"
#include "cmem/Frontend/Arguments.h"
#include "cmem/Support/Files.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/HeaderSearchOptions.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/MacroArgs.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace clang;

namespace cmem {
namespace {

/// Changes the macros' definitions as the preprocessor enters and leaves the
/// headers that must see Clang's.
class MacroSwitch : public PPCallbacks {
public:
  MacroSwitch(Preprocessor &PP, IncludeStack &Stack, unsigned Major,
              unsigned Minor);

  void MacroExpands(const Token &Name, const MacroDefinition &Definition,
                    SourceRange, const MacroArgs *Arguments) override;

private:
  bool seesNvcc() const;
  void onFileChange(const IncludeStack::OpenFile *Left, SourceLocation Loc);
  void undefine(IdentifierInfo *Name, SourceLocation Loc);
  void endPrelude(SourceLocation Loc);
  void swapDefinitions(SourceLocation Loc);

  Preprocessor &PP;
  const IncludeStack &Stack;
  /// An empty value takes the macro away.
  std::map<std::string, std::string> Values;
  /// The definitions that are not in force. Null for none.
  SmallVector<std::pair<IdentifierInfo *, MacroInfo *>> Spare;
  /// Stand for `__has_attribute` and its kin, and answer as GCC does.
  llvm::SmallPtrSet<const MacroInfo *, 8> Questions;
  /// The host compiler's major version, if it is GCC.
  unsigned Gcc = 0;
  bool ShowsNvcc = false;
};

} // namespace

MacroSwitch::MacroSwitch(Preprocessor &PP, IncludeStack &Stack, unsigned Major,
                         unsigned Minor)
    : PP(PP), Stack(Stack),
      Values{{"CUDA_VERSION", ""},
             {"__NVCC__", "1"},
             {"__CUDACC_VER_MAJOR__", std::to_string(Major)},
             {"__CUDACC_VER_MINOR__", std::to_string(Minor)},
             {"__CUDACC_VER_BUILD__", "0"}} {
  Stack.Listeners.emplace_back(
      [this](auto *Left, SourceLocation Loc) { onFileChange(Left, Loc); });
  for (const auto &Macro : PP.getPreprocessorOpts().Macros)
    if (auto [Name, Value] = StringRef(Macro.first).split('=');
        Name.consume_front(ShownPrefix) || Name.consume_front(HiddenPrefix))
      Values[Name.str()] = Value;
  if (Values.count("__GNUG__") && llvm::to_integer(Values["__GNUC__"], Gcc)) {
    Values.merge(macrosOfGcc(Gcc, PP.getLangOpts()));
    Values["__VERSION__"] = '"' + Values["__GNUC__"] + "." +
                            Values["__GNUC_MINOR__"] + "." +
                            Values["__GNUC_PATCHLEVEL__"] + '"';
    for (StringRef Name : questionsOfGcc(Gcc))
      Values.erase(Name.str());
  }
}

MacroInfo *makeMacro(Preprocessor &PP, StringRef Body) {
  Token Whole;
  Whole.startToken();
  Whole.setKind(tok::string_literal);
  PP.CreateString(Body, Whole);
  const char *Text = Whole.getLiteralData();
  Lexer Raw(Whole.getLocation(), PP.getLangOpts(), Text, Text,
            Text + Body.size());
  SmallVector<Token> Tokens;
  for (Token Next; Raw.LexFromRawLexer(Next), Next.isNot(tok::eof);) {
    if (Next.is(tok::raw_identifier))
      PP.LookUpIdentifierInfo(Next);
    Next.clearFlag(Token::StartOfLine);
    Tokens.push_back(Next);
  }
  assert(!Tokens.empty() && "a made-up macro has a body");
  MacroInfo *Macro = PP.AllocateMacroInfo(Whole.getLocation());
  Macro->setTokens(Tokens, PP.getPreprocessorAllocator());
  Macro->setDefinitionEndLoc(Tokens.back().getLocation());
  return Macro;
}

void MacroSwitch::undefine(IdentifierInfo *Name, SourceLocation Loc) {
  PP.appendMacroDirective(Name, new (PP.getPreprocessorAllocator())
                                    UndefMacroDirective(Loc));
}

/// Takes away the macros of the headers that Clang's wrapper needed and nvcc
/// does not include. The project may include them again.
void MacroSwitch::endPrelude(SourceLocation Loc) {
  SmallVector<IdentifierInfo *> Unwanted;
  for (const IdentifierInfo *Name : llvm::make_first_range(PP.macros()))
    if (const MacroInfo *Macro = PP.getMacroInfo(Name);
        Macro && ((Gcc && isIdleMacro(Name->getName())) ||
                  llvm::is_contained({"math_constants.h", "host_runtime.h",
                                      "storage_class.h", "func_macro.h"},
                                     llvm::sys::path::filename(
                                         PP.getSourceManager().getFilename(
                                             Macro->getDefinitionLoc())))))
      Unwanted.push_back(PP.getIdentifierInfo(Name->getName()));
  for (IdentifierInfo *Name : Unwanted)
    undefine(Name, Loc);
}

/// Clang calls this before it takes the body, which can so become the answer.
void MacroSwitch::MacroExpands(const Token &Name,
                               const MacroDefinition &Definition, SourceRange,
                               const MacroArgs *Arguments) {
  MacroInfo *Macro = Definition.getMacroInfo();
  if (!Questions.contains(Macro))
    return;
  std::string Asked;
  for (const Token *T = Arguments->getUnexpArgument(0); T->isNot(tok::eof); ++T)
    Asked += PP.getSpelling(*T);
  StringRef Subject = Asked;
  Subject.consume_front("gnu::") || Subject.consume_front("__gnu__::");
  PP.CreateString(llvm::utostr(answerOfGcc(Name.getIdentifierInfo()->getName(),
                                           Subject, Gcc, PP)),
                  const_cast<Token &>(Macro->tokens().front()));
}

void MacroSwitch::swapDefinitions(SourceLocation Loc) {
  if (Gcc && Spare.empty()) {
    for (StringRef Name : questionsOfGcc(Gcc)) {
      MacroInfo *Macro = makeMacro(PP, "0");
      Macro->setIsFunctionLike();
      Macro->setParameterList(PP.getIdentifierInfo("name"),
                              PP.getPreprocessorAllocator());
      Questions.insert(Macro);
      Spare.emplace_back(PP.getIdentifierInfo(Name), Macro);
    }
  }
  for (const auto &[Name, Value] : std::exchange(Values, {}))
    Spare.emplace_back(PP.getIdentifierInfo(Name),
                       Value.empty() ? nullptr : makeMacro(PP, Value));
  for (auto &[Name, Other] : Spare) {
    MacroInfo *Current = PP.getMacroInfo(Name);
    // The prelude's stands in for the toolkit's headers alone.
    if (ShowsNvcc && Current && Name->isStr("CUDA_VERSION") &&
        !(Current->getNumTokens() &&
          Current->tokens().front().is(tok::identifier)))
      Other = Current;
    if (Other)
      PP.appendDefMacroDirective(Name, Other, Loc);
    else if (Current)
      undefine(Name, Loc);
    Other = Current;
  }
}

bool MacroSwitch::seesNvcc() const {
  const auto &[File, Ref, Whose, IsOutside] = Stack.open().back();
  // Clang's own definitions, the list of what is precompiled, and all that the
  // toolkit includes.
  if (!Ref ||
      (Stack.open().size() == 1 &&
       isWithin(Ref->getName(), BuiltinDirectory)) ||
      llvm::any_of(Stack.open(), [](const auto &Each) {
        return Each.Whose == Owner::Toolkit;
      }))
    return false;
  if (Whose != Owner::Platform)
    return true;
  // A library may be installed among the platform's headers.
  static llvm::StringMap<bool> Known;
  auto [Found, IsNew] = Known.try_emplace(Ref->getName());
  for (StringRef Word : {"__NVCC__", "__CUDACC_VER_M", "__constant__"})
    Found->second |=
        IsNew && PP.getSourceManager().getBufferData(File).contains(Word);
  return Found->second;
}

void MacroSwitch::onFileChange(const IncludeStack::OpenFile *Left,
                               SourceLocation Loc) {
  if (Left && Left->Ref && Left->Ref->getName().ends_with(PreludeName))
    endPrelude(Loc);
  if (!Stack.open().empty() && ShowsNvcc != seesNvcc()) {
    ShowsNvcc = !ShowsNvcc;
    swapDefinitions(
        PP.getSourceManager().getLocForStartOfFile(Stack.open().back().ID));
  }
}

void defineNvccMacros(Preprocessor &PP, IncludeStack &Stack, unsigned Major,
                      unsigned Minor) {
  PP.addPPCallbacks(std::make_unique<MacroSwitch>(PP, Stack, Major, Minor));
}

void adoptInferredDirectories(Preprocessor &PP) {
  for (const auto &Macro : PP.getPreprocessorOpts().Macros)
    if (auto [Name, File] = StringRef(Macro.first).split('=');
        Name.consume_front(AliasPrefix))
      for (const std::string &Spelling :
           {'"' + llvm::fromHex(Name) + '"', '<' + llvm::fromHex(Name) + '>'})
        PP.getHeaderSearchInfo().AddIncludeAlias(Spelling, llvm::fromHex(File));
  if (llvm::none_of(PP.getPreprocessorOpts().Macros,
                    [](const auto &M) { return M.first == InferredMark; }))
    return;
  clang::HeaderSearch &Search = PP.getHeaderSearchInfo();
  FileOwner Files(Search.getHeaderSearchOpts());
  for (const auto &Entry : Search.getHeaderSearchOpts().UserEntries)
    for (DirectoryLookup &Place : Search.search_dir_range())
      if (Entry.Group == frontend::After && Place.getName() == Entry.Path &&
          !isStock(Files.of(Entry.Path)))
        Place = DirectoryLookup(*Place.getDirRef(), SrcMgr::C_User, false);
}

} // namespace cmem
