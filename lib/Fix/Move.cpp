//===- Move.cpp - The edits that move a variable --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Move.h"
#include "cmem/Frontend/RawTokens.h"
#include "cmem/Support/Files.h"
#include "llvm/ADT/StringExtras.h"

namespace cmem {

constexpr StringRef Keyword = "__constant__";

namespace {

/// One declaration in the source: `__constant__ float a[4], b[4];`.
struct Statement {
  const Declaration *First = nullptr;
  /// Each declarator, and the move that it is part of, if any.
  std::map<Location, Move *> Declarators;
  /// What precedes the first declarator, on one line.
  std::string Specifiers;
  /// The comma before each later declarator.
  std::vector<Location> Commas;
};

} // namespace

/// Finds what is needed to split \p S. Fails if the specifiers cannot be told
/// from the first declarator, or define a type.
static bool dissect(Statement &S, StringRef Text) {
  auto OffsetOf = [&](const Location &Where) {
    return offsetOf(Text, Where.Line, Where.Column);
  };
  const Location &First = S.Declarators.begin()->first;
  if (S.First->Start.File != First.File)
    return false;
  StringRef Written =
      Text.slice(OffsetOf(S.First->Start), OffsetOf(First)).rtrim("* \t\r\n");
  if (Written.find_first_of("{*&/#") != StringRef::npos ||
      Written.ends_with("("))
    return false;
  SmallVector<StringRef> Words;
  llvm::SplitString(Written, Words);
  S.Specifiers = llvm::join(Words, " ");
  for (const Location &Name :
       llvm::drop_begin(llvm::make_first_range(S.Declarators))) {
    StringRef Before = Text.take_front(OffsetOf(Name)).rtrim("* \t\r\n");
    StringRef Line = Before.substr(Before.rfind('\n') + 1);
    if (!Before.ends_with(",") || Line.contains("//"))
      return false;
    S.Commas.push_back(
        {Name.File, unsigned(Before.count('\n') + 1), unsigned(Line.size())});
  }
  return true;
}

static void editStatement(Statement &S, StringRef Text) {
  auto IsMoved = [](const Move *M) { return M && M->Refusal.empty(); };
  const Declaration &D = *S.First;
  Move *Previous = S.Declarators.begin()->second;
  std::string Replacement = D.SaysDevice ? "" : "__device__";
  if (IsMoved(Previous)) {
    Edit Change{D.Keyword, Keyword.size(), Replacement};
    if (Previous->AddsConst && S.Declarators.size() == 1)
      Change.Text += D.SaysDevice ? "const" : " const";
    if (Change.Text.empty())
      Change.Length +=
          Text.substr(offsetOf(Text, D.Keyword.Line, D.Keyword.Column) +
                      Keyword.size())
              .starts_with(" ");
    Previous->Edits.push_back(Change);
  }

  auto [Before, After] = StringRef(S.Specifiers).split(Keyword);
  std::string Moved =
      (Before + Replacement + (D.SaysDevice ? After.ltrim() : After)).str();
  for (auto [Comma, Next] :
       llvm::zip(S.Commas,
                 llvm::drop_begin(llvm::make_second_range(S.Declarators)))) {
    StringRef Rest = Text.substr(offsetOf(Text, Comma.Line, Comma.Column) + 1);
    std::string Gap = !Rest.empty() && llvm::isSpace(Rest.front()) ? "" : " ";
    if (IsMoved(Next) != IsMoved(Previous))
      (IsMoved(Next) ? Next : Previous)
          ->Edits.push_back(
              {Comma, 1, "; " + (IsMoved(Next) ? Moved : S.Specifiers) + Gap});
    Previous = Next;
  }
}

void planEdits(llvm::MutableArrayRef<Move> Moves, Copies &Variables) {
  std::map<Location, Statement> Statements;
  for (Move &M : Moves) {
    for (const Copy &C : M.Declared) {
      for (const Declaration &D : C.Var->Declarations) {
        if (D.Keyword.File.empty() && M.Refusal.empty())
          M.Refusal = "its declaration at " + displayLine(D.Name) +
                      " does not itself say __constant__: a macro or a "
                      "library's header does";
        if (D.Keyword.File.empty())
          continue;
        Statements[D.Keyword].First = &D;
        Statements[D.Keyword].Declarators[D.Name] = &M;
      }
    }
  }
  for (ArrayRef<Copy> Group : llvm::make_second_range(Variables.byDefinition()))
    for (const Copy &C : Group)
      for (const Declaration &D : C.Var->Declarations)
        if (auto Found = Statements.find(D.Keyword); Found != Statements.end())
          Found->second.Declarators.try_emplace(D.Name);

  std::vector<Statement *> Indivisible;
  for (auto &[Where, S] : Statements) {
    if (S.Declarators.size() > 1 &&
        !dissect(S, Variables.Text.textOf(Where.File))) {
      S.Commas.clear();
      Indivisible.push_back(&S);
    }
  }
  // One refusal can hold back the other variables of a declaration.
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (Statement *S : Indivisible) {
      auto Members = llvm::make_second_range(S->Declarators);
      if (llvm::all_of(Members,
                       [](const Move *M) { return M && M->Refusal.empty(); }))
        continue;
      for (Move *M : Members) {
        if (M && M->Refusal.empty()) {
          M->Refusal = "it shares the declaration at " +
                       displayLine(S->First->Keyword) +
                       " with a variable that stays";
          Changed = true;
        }
      }
    }
  }
  for (auto &[Where, S] : Statements)
    editStatement(S, Variables.Text.textOf(Where.File));
}

} // namespace cmem
