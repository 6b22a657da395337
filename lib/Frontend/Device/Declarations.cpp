//===- Declarations.cpp - What an edit must know of the text --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/ParsedUnit.h"
#include "Frontend/Scan/Qualifiers.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cmem {

static bool isWritten(const Attr *A) {
  return !A->isImplicit() && !A->isInherited();
}

/// Where the user wrote the keyword, with the macros that brought it from there
/// to \p V. Invalid if it is not written as such, or not in a file of theirs.
static SourceLocation keywordOf(ParsedUnit &Unit, const VarDecl *V,
                                std::vector<std::string> &Macros) {
  const SourceManager &Sources = Unit.Where.sources();
  const auto *A = V->getAttr<CUDAConstantAttr>();
  for (const auto *Each : V->specific_attrs<CUDAConstantAttr>())
    A = isWritten(Each) ? Each : A;
  if (!A || !isWritten(A) || !Unit.Where.isUsers(V->getLocation()))
    return {};
  // The attribute comes from the toolkit's macros, of which the keyword is one.
  SourceLocation Written;
  for (SourceLocation Loc = A->getLocation(); Loc.isValid();
       Loc = Loc.isMacroID() ? Sources.getImmediateMacroCallerLoc(Loc)
                             : SourceLocation()) {
    SourceLocation Spelled = Sources.getSpellingLoc(Loc);
    FileID File = Sources.getFileID(Spelled);
    if (!Sources.getFileEntryRefForID(File) || !Unit.Where.isUsers(Spelled)) {
      if (Written.isValid())
        return {};
      continue;
    }
    StringRef Token =
        Unit.Where.tokensOf(File)[Unit.Where.tokenAt(Spelled)].Text;
    if (Written.isValid())
      Macros.push_back(Token.str());
    else if (Token == ConstantKeyword)
      // Clang starts the first token of a continuation line at the backslash.
      Written = Spelled.getLocWithOffset(Token.begin() -
                                         Sources.getCharacterData(Spelled));
    else
      return {};
  }
  return Written;
}

/// The variables that one keyword declares, in order.
static SmallVector<const VarDecl *> declaredWith(const VarDecl *V) {
  SmallVector<const VarDecl *> Group;
  for (const Decl *D : V->getLexicalDeclContext()->noload_decls())
    if (const auto *Other = dyn_cast<VarDecl>(D);
        Other && Other->getInnerLocStart() == V->getInnerLocStart())
      Group.push_back(Other);
  return Group;
}

/// All that precedes the first declarator, if it is sure to mean the same when
/// it is written again.
static std::string specifiersOf(ParsedUnit &Unit, const VarDecl *First) {
  Places &Where = Unit.Where;
  const SourceManager &Sources = Where.sources();
  FileID File = Sources.getFileID(First->getLocation());
  ArrayRef<RawToken> Tokens = Where.tokensOf(File);
  size_t End = Where.tokenAt(First->getLocation()), Begin = End;
  auto Include = [&](SourceLocation Loc) {
    Loc = Sources.getExpansionLoc(Loc);
    if (Loc.isValid() && Sources.getFileID(Loc) == File)
      Begin = std::min(Begin, Where.tokenAt(Loc));
  };
  Include(First->getInnerLocStart());
  for (const Attr *A : First->attrs())
    if (isWritten(A))
      Include(A->getLocation());
  if (const auto *Linkage =
          dyn_cast<LinkageSpecDecl>(First->getLexicalDeclContext());
      Linkage && !Linkage->hasBraces())
    Include(Linkage->getBeginLoc());
  while (Begin && Tokens[Begin - 1].Directive.empty() &&
         llvm::is_contained({"[", "(", "::", "gnu", "__attribute__"},
                            Tokens[Begin - 1].Text))
    --Begin;
  // What else stands there is a macro, which may be empty only for these flags.
  if (Begin && Tokens[Begin - 1].Directive.empty() &&
      !llvm::is_contained({";", "{", "}"}, Tokens[Begin - 1].Text))
    return "";

  while (End > Begin && Tokens[End - 1].Text == "*")
    --End;
  std::string Text;
  for (size_t I = Begin; I < End; ++I) {
    const RawToken &T = Tokens[I];
    if (!T.Directive.empty() ||
        llvm::is_contained({"{", "*", "&", "auto", "template"}, T.Text) ||
        (I + 1 == End && (T.Text == "(" || T.Text == "::")))
      return "";
    Text += I > Begin && Tokens[I - 1].Text.end() != T.Text.begin() ? " " : "";
    Text += T.Text;
  }
  return Text;
}

/// Sets Declaration::End: after the semicolon, and after a comment on its line.
static void findEnd(ParsedUnit &Unit, const VarDecl *V, Declaration &Into) {
  const SourceManager &Sources = Unit.Where.sources();
  SourceLocation Last = Sources.getExpansionRange(V->getEndLoc()).getEnd();
  const IdentifierTable &Names = Unit.AST.Idents;
  if (!V->isFirstDecl() ||
      !V->getDeclContext()->getRedeclContext()->isFileContext() ||
      V->isTemplated() || !V->getLocation().isFileID() ||
      !Unit.Where.isUsers(Last) ||
      Names.find((V->getName() + AccessorSuffix).str()) != Names.end())
    return;
  FileID File = Sources.getFileID(Last);
  StringRef Text = Sources.getBufferData(File);
  for (const RawToken &T :
       Unit.Where.tokensOf(File).drop_front(Unit.Where.tokenAt(Last))) {
    if (!T.Directive.empty())
      return;
    if (T.Text != ";")
      continue;
    size_t End = T.Text.end() - Text.begin();
    StringRef Rest = Text.substr(End).split('\n').first, Comment = Rest.trim();
    Into.HasCrLf = Rest.consume_back("\r");
    if (Comment.starts_with("//")
            ? !Comment.ends_with("\\")
            : Comment.starts_with("/*") &&
                  Comment.find("*/") + 2 == Comment.size())
      End += Rest.size();
    Into.End = Unit.Where.locate(Sources.getComposedLoc(File, End));
    return;
  }
}

static Declaration describe(ParsedUnit &Unit, const VarDecl *V) {
  Declaration Result;
  Result.Name = Unit.Where.locate(V->getLocation());
  findEnd(Unit, V, Result);
  SourceLocation Keyword = keywordOf(Unit, V, Result.Macros);
  if (Keyword.isInvalid())
    return Result;

  const SourceManager &Sources = Unit.Where.sources();
  Result.Keyword = Unit.Where.locate(Keyword);
  Result.SaysDevice =
      llvm::any_of(V->specific_attrs<CUDADeviceAttr>(), isWritten);
  Result.SaysExtern = V->hasExternalStorage();
  Result.SpaceFollowsKeyword =
      Sources.getCharacterData(Keyword)[ConstantKeyword.size()] == ' ';
  SmallVector<const VarDecl *> Group = declaredWith(V);
  if (Group.size() < 2 || !Result.Macros.empty() ||
      llvm::any_of(Group, [&](const VarDecl *Each) {
        return Sources.getFileID(Each->getLocation()) !=
               Sources.getFileID(Keyword);
      }))
    return Result;

  // After the first declarator's name, the keyword is that declarator's alone.
  if (Keyword < Group.front()->getLocation())
    Result.Specifiers = specifiersOf(Unit, Group.front());
  if (V == Group.front())
    return Result;
  ArrayRef<RawToken> Tokens = Unit.Where.tokensOf(Sources.getFileID(Keyword));
  size_t At = Unit.Where.tokenAt(V->getLocation()) - 1;
  while (Tokens[At].Text == "*")
    --At;
  StringRef Comma = Tokens[At].Text;
  if (Comma != "," || !Tokens[At].Directive.empty()) {
    Result.Specifiers.clear();
    return Result;
  }
  Result.Comma = Unit.Where.locate(Keyword.getLocWithOffset(
      Comma.begin() - Sources.getCharacterData(Keyword)));
  Result.SpaceFollowsComma = llvm::isSpace(*Comma.end());
  return Result;
}

std::vector<Declaration> describeDeclarations(ParsedUnit &Unit,
                                              const VarDecl *V) {
  std::vector<Declaration> Result;
  const auto *Special = dyn_cast<VarTemplateSpecializationDecl>(V);
  if (!Special) {
    for (const VarDecl *Each : V->redecls()) {
      const VarDecl *Pattern = Each->getTemplateInstantiationPattern();
      Result.push_back(describe(Unit, Pattern ? Pattern : Each));
    }
    return Result;
  }

  VarTemplateDecl *Template = Special->getSpecializedTemplate();
  for (const VarDecl *Each : Template->getTemplatedDecl()->redecls())
    Result.push_back(describe(Unit, Each));
  // All of a template must move together, and these the AST does not place.
  SmallVector<VarTemplatePartialSpecializationDecl *> Partial;
  Template->getPartialSpecializations(Partial);
  for (const VarDecl *Each : Partial)
    Result.push_back({Unit.Where.locate(Each->getLocation())});
  for (const VarTemplateSpecializationDecl *Each : Template->specializations())
    if (Each->isExplicitInstantiationOrSpecialization())
      Result.push_back({Unit.Where.locate(
          Each->isExplicitSpecialization() ? Each->getLocation()
                                           : Each->getTemplateKeywordLoc())});
  return Result;
}

} // namespace cmem
