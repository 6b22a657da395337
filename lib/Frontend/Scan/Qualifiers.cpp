//===- Qualifiers.cpp - Where a text says __constant__ --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Qualifiers.h"
#include "RawTokens.h"
#include "cmem/Support/Files.h"
#include "llvm/Support/Regex.h"

namespace cmem {

Location placeIn(StringRef Text, StringRef Part) {
  assert(Text.begin() <= Part.begin() && Part.end() <= Text.end());
  StringRef Before = Text.take_front(Part.begin() - Text.begin());
  return {"", unsigned(Before.count('\n') + 1),
          unsigned(Before.size() - Before.rfind('\n'))};
}

/// The first declaration in \p Literal, or nothing if it only speaks of one.
static StringRef declarationIn(StringRef Literal) {
  for (size_t At = Literal.find(ConstantKeyword); At != StringRef::npos;
       At = Literal.find(ConstantKeyword, At + 1)) {
    StringRef Before = Literal.take_front(At).rtrim(" \t");
    for (StringRef Specifier : {"__device__", "const", "static", "inline",
                                "\"C\\\"", "extern", "\\t"})
      if (Before.consume_back(Specifier))
        Before = Before.rtrim(" \t");
    StringRef Rest = Literal.substr(At);
    if ((Before.empty() || Before.ends_with("\\n") ||
         StringRef("\"(;{}\n\\").contains(Before.back())) &&
        Rest.substr(ConstantKeyword.size()).starts_with(" "))
      return Rest.take_until(
          [](char C) { return StringRef("[;=\"\\\n").contains(C); });
  }
  return "";
}

std::optional<Gap> gapInString(StringRef Literal, const Location &Where) {
  StringRef Declared = declarationIn(Literal);
  // PTX has its own word, which is also a suffix of loads.
  static const llvm::Regex Ptx(
      "(^|[^a-z]|\\\\[nt])(\\.const[ \t]+\\.[^[;=\"\\\n]*)");
  if (SmallVector<StringRef, 3> Parts; Declared.empty() &&
                                       Literal.contains(".const") &&
                                       Ptx.match(Literal, &Parts))
    Declared = Parts[2];
  if (Declared.empty())
    return std::nullopt;
  return Gap{Gap::InString, Where,
             "__constant__ in a string, at " + displayLine(Where),
             Declared.str()};
}

std::vector<Qualifier> findQualifiers(StringRef Text) {
  std::vector<Qualifier> Found;
  if (!Text.contains(ConstantKeyword) && !Text.contains("constant)") &&
      !Text.contains("(constant"))
    return Found;

  std::vector<RawToken> Tokens;
  forEachRawToken(Text, [&](const RawToken &T) { Tokens.push_back(T); });
  bool IsExtern = false;
  for (size_t I = 0; I < Tokens.size(); ++I) {
    const RawToken &T = Tokens[I];
    auto Before = [&](size_t Count) {
      return I < Count ? "" : Tokens[I - Count].Text;
    };
    IsExtern = T.Text == "extern" ||
               (IsExtern && !llvm::is_contained({";", "{", "}"}, T.Text));
    if (T.What == RawToken::String && !declarationIn(T.Text).empty())
      Found.push_back({placeIn(Text, T.Text), false, false, T.Text});

    bool IsAttribute =
        T.Text == "constant" && Before(1) == "(" &&
        (Before(2) == "__location__" || Before(3) == "__attribute__");
    // The toolkit defines the keyword, and portable code defines it away.
    bool IsMacro = T.Directive == "define";
    if (!(IsAttribute || T.Text == ConstantKeyword) ||
        !(T.Directive.empty() || IsMacro) ||
        (IsMacro && (Before(1) == "define" || IsAttribute)))
      continue;

    Qualifier Own{placeIn(Text, T.Text), IsExtern, IsMacro};
    Own.IsKeyword = !IsAttribute;
    int Depth = IsAttribute ? (Before(2) == "(" ? 2 : 1) : 0;
    bool InValue = false;
    for (size_t J = I + 1; J + 1 < Tokens.size(); ++J) {
      StringRef Word = Tokens[J].Text;
      if (Word == ";" || (IsMacro && Tokens[J].Directive != T.Directive))
        break;
      Depth += llvm::is_contained({"(", "[", "{"}, Word) -
               llvm::is_contained({")", "]", "}"}, Word);
      InValue = Depth ? InValue : Word == "=" || (InValue && Word != ",");
      Own.IsExtern |= Word == "extern";
      if (!Depth && !InValue && Tokens[J].What == RawToken::Identifier &&
          llvm::is_contained({"[", "=", ",", ";", "{"}, Tokens[J + 1].Text))
        Own.Names.push_back(Word.str());
    }
    Found.push_back(std::move(Own));
  }
  return Found;
}

bool definesQualifiersApart(StringRef Text) {
  if (!Text.contains(ConstantKeyword))
    return false;
  std::vector<std::string> OfConstant, OfDevice;
  std::string *Body = nullptr;
  StringRef Previous;
  forEachRawToken(Text, [&](const RawToken &T) {
    bool IsName = std::exchange(Previous, T.Text) == "define";
    if (T.Directive != "define")
      Body = nullptr;
    else if (IsName && T.Text == ConstantKeyword)
      Body = &OfConstant.emplace_back();
    else if (IsName && T.Text == "__device__")
      Body = &OfDevice.emplace_back();
    else if (Body)
      *Body += T.Text;
  });
  return !OfConstant.empty() && OfConstant != OfDevice;
}

} // namespace cmem
