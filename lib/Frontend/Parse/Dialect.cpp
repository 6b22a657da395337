//===- Dialect.cpp - nvcc's spellings, rewritten for Clang ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Dialect.h"
#include "Frontend/Scan/RawTokens.h"
#include "llvm/ADT/StringExtras.h"

namespace cmem {

static char *writable(StringRef Part) {
  return const_cast<char *>(Part.data());
}

/// How many of \p Tokens make up exactly three \p Bracket, or zero.
static size_t matchTriple(ArrayRef<RawToken> Tokens, char Bracket) {
  size_t Brackets = 0, Count = 0;
  for (; Count < Tokens.size() && Brackets < 3; ++Count) {
    StringRef Text = Tokens[Count].Text;
    if (Text.count(Bracket) != Text.size())
      return 0;
    Brackets += Text.size();
  }
  return Brackets == 3 ? Count : 0;
}

static void joinTriple(ArrayRef<RawToken> Tokens) {
  char *Begin = writable(Tokens.front().Text), Bracket = *Begin;
  char *End = writable(Tokens.back().Text) + Tokens.back().Text.size();
  // Line breaks between the brackets move behind them.
  std::stable_partition(Begin, End, [&](char C) { return C == Bracket; });
}

static void joinLaunchBrackets(ArrayRef<RawToken> Tokens) {
  for (size_t I = 1; I < Tokens.size(); ++I) {
    size_t Opening = matchTriple(Tokens.drop_front(I), '<');
    if (!Opening || Tokens[I - 1].Text == "operator")
      continue;
    for (size_t J = I + Opening; J < Tokens.size() && Tokens[J].Text != ";";
         ++J) {
      size_t Closing = matchTriple(Tokens.drop_front(J), '>');
      if (!Closing || (J + Closing < Tokens.size() &&
                       Tokens[J + Closing].Text.starts_with(">")))
        continue;
      joinTriple(Tokens.slice(I, Opening));
      joinTriple(Tokens.slice(J, Closing));
      I = J + Closing;
      break;
    }
  }
}

static void protectRegisters(ArrayRef<RawToken> Tokens) {
  bool InAssembly = false;
  for (const RawToken &T : Tokens) {
    if (T.What == RawToken::Identifier)
      InAssembly |= T.Text.trim('_') == "asm";
    else if (T.Text == ":" || T.Text == "::" || T.Text == ";")
      InAssembly = false;
    if (!InAssembly || T.What != RawToken::String)
      continue;
    for (size_t I = 0; I + 2 < T.Text.size(); ++I) {
      char Next = T.Text[I + 1];
      if (T.Text[I] != '%')
        continue;
      bool IsModifier = Next == 'n' && llvm::isDigit(T.Text[I + 2]);
      if ((llvm::isAlpha(Next) || Next == '_') && !IsModifier)
        writable(T.Text)[I] = PercentStandIn;
      I += Next == '%';
    }
  }
}

/// nvcc needs no comma between the operands of an `asm`.
static void separateOperands(ArrayRef<RawToken> Tokens) {
  bool InAssembly = false;
  for (auto [T, Next] : llvm::zip(Tokens, Tokens.drop_front())) {
    InAssembly = T.Text != ";" && (InAssembly || T.Text.trim('_') == "asm");
    if (!InAssembly || T.Text != ")" || Next.What != RawToken::String ||
        !llvm::all_of(Next.Text.trim('"').ltrim("=+"), llvm::isLower) ||
        Next.Text.trim('"').ltrim("=+").size() != 1)
      continue;
    if (char *Before = writable(Next.Text) - 1;
        *Before == ' ' || *Before == '\t')
      *Before = ',';
  }
}

/// Clang ignores the alignment in `using T = float __align__(16);`, and takes
/// it before the `=`.
static void moveAliasAttributes(ArrayRef<RawToken> Tokens) {
  for (size_t I = 0; I + 3 < Tokens.size(); ++I) {
    if (Tokens[I].Text != "using" || Tokens[I + 2].Text != "=")
      continue;
    ArrayRef<RawToken> Type = Tokens.drop_front(I + 2).take_until(
        [](const RawToken &T) { return T.Text == ";" || T.Text == "<"; });
    const RawToken *Mark = llvm::find_if(Type, [](const RawToken &T) {
      return T.Text == "__align__" || T.Text == "__attribute__";
    });
    char *Begin = writable(Type.front().Text) - 1,
         *End = writable(Type.back().Text) + Type.back().Text.size();
    if (Mark != Type.end() && Type.back().Text == ")" && *Begin == ' ' &&
        Mark->Text.begin()[-1] == ' ' && std::find(Begin, End, '\n') == End)
      std::rotate(Begin, writable(Mark->Text) - 1, End);
  }
}

void rewriteUserSource(std::string &Text) {
  StringRef Source = Text;
  bool HasAssembly = Source.contains('%') && Source.contains("asm");
  bool HasLaunch = false;
  for (size_t At = Source.find('<'); At != StringRef::npos && !HasLaunch;
       At = Source.find('<', At + 1)) {
    StringRef Rest = Source.substr(At + 1).ltrim();
    HasLaunch = Rest.consume_front("<") && Rest.ltrim().starts_with("<");
  }
  bool HasAlias = false;
  for (StringRef Mark : {"__align__", "((aligned"})
    for (size_t At = Source.find(Mark); At != StringRef::npos && !HasAlias;
         At = Source.find(Mark, At + 1))
      HasAlias =
          Source.slice(Source.rfind('\n', At) + 1, At).contains("using ");
  if (!HasAssembly && !HasLaunch && !HasAlias)
    return;
  std::vector<RawToken> Tokens;
  forEachRawToken(Source, [&](const RawToken &T) { Tokens.push_back(T); });
  protectRegisters(Tokens);
  if (!Tokens.empty())
    separateOperands(Tokens);
  joinLaunchBrackets(Tokens);
  if (HasAlias)
    moveAliasAttributes(Tokens);
}

} // namespace cmem
