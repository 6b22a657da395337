//===- ExternalNames.cpp - What a stream of tokens takes from other units -===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ExternalNames.h"
#include "cmem/Model/Record.h"

#include "clang/Basic/IdentifierTable.h"
#include "clang/Lex/Token.h"

namespace cmem {

StringRef spellingOf(const clang::Token &T) {
  if (const clang::IdentifierInfo *Name = T.getIdentifierInfo())
    return Name->getName();
  if (T.isLiteral() && T.getLiteralData())
    return {T.getLiteralData(), T.getLength()};
  const char *Punctuator = clang::tok::getPunctuatorSpelling(T.getKind());
  return Punctuator ? Punctuator : "?";
}

bool ExternalNames::skipsAttribute(StringRef Text) {
  if (!InAttribute)
    return InAttribute =
               Text.size() > 6 &&
               llvm::is_contained({"__attribute__", "__launch_bounds__",
                                   "__align__", "alignas"},
                                  Text);
  AttributeParentheses += (Text == "(") - (AttributeParentheses && Text == ")");
  InAttribute = AttributeParentheses;
  return true;
}

/// In a function or a class. A name is judged when the next token comes.
void ExternalNames::addInBraces(const Word &Next) {
  InLocalExtern = Next.Text == "extern" || (InLocalExtern && Last.Text != ";");
  if (!Last.IsIdentifier)
    return;
  bool IsCalled = Next.Text == "(";
  bool FollowsType =
      BeforeLast.IsIdentifier &&
      !llvm::is_contained({"return", "else", "new", "do", "throw", "case"},
                          BeforeLast.Text);
  if (InLocalExtern ||
      (IsCalled &&
       (FollowsType || llvm::is_contained({"*", "&", ">"}, BeforeLast.Text))))
    Declared.insert(Last.Text);
  if (Last.IsOwn && !(IsCalled && FollowsType))
    Used.insert(Last.Text);
}

void ExternalNames::endStatement(bool HasBody) {
  auto Has = [&](StringRef Text) {
    return llvm::any_of(Statement,
                        [&](const Word &W) { return W.Text == Text; });
  };
  auto At = [&](size_t Index) {
    return Index < Statement.size() ? Statement[Index].Text : "";
  };
  bool IsInstantiation = At(0) == "template" && At(1) != "<";
  bool IsExported = IsInstantiation ||
                    (HasBody && !(At(0) == "template" && At(2) != ">") &&
                     !Has("inline") && !Has("static") && !Has("constexpr"));
  if (IsInstantiation && !Has("("))
    Exported.insert(AnyName);

  // In raw text, `DECLARE(name)` may stand for anything.
  bool IsMacroCall = At(1) == "(", IsExtern = Has("extern"), InValue = false;
  int Depth = 0;
  for (auto [Index, W] : llvm::enumerate(Statement)) {
    Depth += (W.Text == "(") - (W.Text == ")");
    InValue |= !Depth && W.Text == "=";
    if (!W.IsIdentifier)
      continue;
    bool IsFunction =
        Depth ? IsMacroCall || (At(Index - 1) == "(" && At(Index + 1) == ")")
              : At(Index + 1) == "(" || At(Index + 1) == "<";
    if (IsFunction || (IsExtern && !Depth))
      (HasBody ? Defined : Declared).insert(W.Text);
    if (IsFunction && IsExported)
      Exported.insert(W.Text);
    if (W.IsOwn && (InValue || Depth))
      Used.insert(W.Text);
  }
  Statement.clear();
}

void ExternalNames::add(StringRef Text, bool IsIdentifier, bool IsOwn) {
  if (skipsAttribute(Text))
    return;
  Word Next{Text, IsIdentifier, IsOwn};
  if (Braces) {
    addInBraces(Next);
    Braces += (Text == "{") - (Text == "}");
  } else if (Text == "{") {
    bool IsScope =
        llvm::any_of(Statement,
                     [](const Word &W) { return W.Text == "namespace"; }) ||
        (BeforeLast.Text == "extern" && !Last.IsIdentifier);
    if (IsScope)
      Statement.clear();
    else
      endStatement(/*HasBody=*/true);
    Braces = !IsScope;
  } else if (Text == ";" || Text == "}") {
    endStatement(/*HasBody=*/false);
  } else {
    Statement.push_back(Next);
  }
  BeforeLast = std::exchange(Last, Next);
}

std::vector<std::string> ExternalNames::imports() const {
  std::vector<std::string> Names;
  for (StringRef Name : Used.keys())
    if (Declared.contains(Name))
      Names.push_back(Name.str());
  llvm::sort(Names);
  return Names;
}

} // namespace cmem
