//===- Move.cpp - The edits that move a variable --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Move.h"
#include <set>

namespace cmem {

constexpr StringRef Keyword = "__constant__";

namespace {

/// One declaration in the source: `__constant__ float a[4], b[4];`.
struct Statement {
  /// Each declarator, by its place, and the move that it is part of, if any.
  /// One use of a macro can declare several at one place.
  std::map<std::pair<Location, StringRef>,
           std::pair<const Declaration *, Move *>>
      Declarators;

  auto all() const { return llvm::make_second_range(Declarators); }
  const Declaration &first() const { return *all().begin()->first; }
};

} // namespace

static bool isMoved(const Move *M) { return M && M->Refusal.empty(); }

/// What stands for the keyword in the declaration \p D of \p M.
static std::string replacementOf(const Declaration &D, const Move &M) {
  SmallVector<StringRef> Words;
  if (M.AddsConst && M.AddsExtern && !D.SaysExtern)
    Words.push_back("extern");
  if (!D.SaysDevice)
    Words.push_back("__device__");
  if (M.AddsConst)
    Words.push_back("const");
  return llvm::join(Words, " ");
}

/// The variables that one keyword moves get the same words.
static bool agreeOnWords(const Statement &S) {
  std::set<std::string> Spellings;
  bool Changed = false;
  for (auto [D, M] : S.all())
    if (isMoved(M))
      Spellings.insert(replacementOf(*D, *M));
  for (auto [D, M] : S.all()) {
    if (Spellings.size() < 2 || !isMoved(M))
      continue;
    Changed = true;
    if (llvm::any_of(S.all(), [](auto Each) {
          return isMoved(Each.second) && Each.second->AddsConst;
        }))
      for (Move *Each : llvm::make_second_range(S.all()))
        (Each ? Each : M)->AddsConst = false;
    else
      M->Refusal = "the uses of the macro at " + displayLine(D->Keyword) +
                   " need different edits";
    break;
  }
  return Changed;
}

static void editStatement(const Statement &S) {
  assert(!S.Declarators.empty() && "a statement declares something");
  const Declaration &D = S.first();
  Move *Previous = S.all().begin()->second;
  if (isMoved(Previous)) {
    std::string Words = replacementOf(D, *Previous);
    Previous->Edits.push_back(
        {D.Keyword,
         unsigned(Keyword.size() + (Words.empty() && D.SpaceFollowsKeyword)),
         Words});
  }
  auto [Before, After] = StringRef(D.Specifiers).split(Keyword);
  for (auto [Later, Next] : llvm::drop_begin(S.all())) {
    std::string Words = isMoved(Next) ? replacementOf(D, *Next) : Keyword.str();
    if (isMoved(Next) != isMoved(Previous))
      (isMoved(Next) ? Next : Previous)
          ->Edits.push_back({Later->Comma, 1,
                             ("; " + Before + Words +
                              (Words.empty() ? After.ltrim() : After) +
                              (Later->SpaceFollowsComma ? "" : " "))
                                 .str()});
    Previous = Next;
  }
}

void planEdits(llvm::MutableArrayRef<Move> Moves, const Linked &Link) {
  std::map<Location, Statement> Statements;
  for (Move &M : Moves) {
    for (const Copy &C : M.Declared) {
      for (const Declaration &D : C.Var->Declarations) {
        if (D.Keyword.File.empty() && M.Refusal.empty())
          M.Refusal = "its declaration at " + displayLine(D.Name) +
                      " has no __constant__ that can be edited: a flag, a "
                      "template or a library's header supplies it";
        if (!D.Keyword.File.empty())
          Statements[D.Keyword].Declarators[{D.Name, C.Var->Identifier}] = {&D,
                                                                            &M};
      }
    }
  }
  for (ArrayRef<Copy> Group : llvm::make_second_range(Link.byDefinition()))
    for (const Copy &C : Group)
      for (const Declaration &D : C.Var->Declarations)
        if (auto Found = Statements.find(D.Keyword); Found != Statements.end())
          Found->second.Declarators.try_emplace({D.Name, C.Var->Identifier}, &D,
                                                nullptr);

  // One refusal can hold back the other variables of a declaration.
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (Move &M : Moves)
      if (isMoved(&M) && M.NeedsConst && !M.AddsConst)
        M.Refusal = AliasRefusal;
    for (const auto &[Where, S] : Statements) {
      Changed |= agreeOnWords(S);
      if (llvm::all_of(S.all(),
                       [](auto D) { return !D.first->Specifiers.empty(); }) ||
          llvm::all_of(S.all(), [](auto D) { return isMoved(D.second); }))
        continue;
      for (Move *M : llvm::make_second_range(S.all())) {
        if (!isMoved(M))
          continue;
        M->Refusal = (S.first().Macros.empty() ? "it shares the declaration at "
                                               : "it shares the macro at ") +
                     displayLine(Where) + " with a variable that stays";
        Changed = true;
      }
    }
  }
  for (const Statement &S : llvm::make_second_range(Statements))
    editStatement(S);
  std::set<Location> Edited;
  for (Move &M : Moves)
    for (const Location &Where : M.Skipped)
      if (isMoved(&M) && !Statements.count(Where) &&
          Edited.insert(Where).second)
        M.Edits.push_back({Where, unsigned(Keyword.size()), "__device__"});
}

} // namespace cmem
