//===- Move.cpp - The edits that move a variable --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Move.h"

namespace cmem {

constexpr StringRef Keyword = "__constant__";

namespace {

/// One declaration in the source: `__constant__ float a[4], b[4];`.
struct Statement {
  /// Each declarator, by its place, and the move that it is part of, if any.
  std::map<Location, std::pair<const Declaration *, Move *>> Declarators;

  auto all() const { return llvm::make_second_range(Declarators); }
  const Declaration &first() const { return *all().begin()->first; }
};

} // namespace

static bool isMoved(const Move *M) { return M && M->Refusal.empty(); }

static void editStatement(const Statement &S) {
  const Declaration &D = S.first();
  Move *Previous = S.all().begin()->second;
  std::string Replacement = D.SaysDevice ? "" : "__device__";
  if (isMoved(Previous)) {
    SmallVector<StringRef> Words;
    bool AddsConst = Previous->AddsConst && S.Declarators.size() == 1;
    if (AddsConst && Previous->AddsExtern && !D.SaysExtern)
      Words.push_back("extern");
    if (!D.SaysDevice)
      Words.push_back(Replacement);
    if (AddsConst)
      Words.push_back("const");
    Previous->Edits.push_back(
        {D.Keyword,
         unsigned(Keyword.size() + (Words.empty() && D.SpaceFollowsKeyword)),
         llvm::join(Words, " ")});
  }

  auto [Before, After] = StringRef(D.Specifiers).split(Keyword);
  std::string Moved =
      (Before + Replacement + (D.SaysDevice ? After.ltrim() : After)).str();
  for (auto [Later, Next] : llvm::drop_begin(S.all())) {
    if (isMoved(Next) != isMoved(Previous))
      (isMoved(Next) ? Next : Previous)
          ->Edits.push_back({Later->Comma, 1,
                             "; " + (isMoved(Next) ? Moved : D.Specifiers) +
                                 (Later->SpaceFollowsComma ? "" : " ")});
    Previous = Next;
  }
}

void planEdits(llvm::MutableArrayRef<Move> Moves, const Copies &Variables) {
  std::map<Location, Statement> Statements;
  for (Move &M : Moves) {
    for (const Copy &C : M.Declared) {
      for (const Declaration &D : C.Var->Declarations) {
        if (D.Keyword.File.empty() && M.Refusal.empty())
          M.Refusal = "its declaration at " + displayLine(D.Name) +
                      " does not itself say __constant__: a macro, a "
                      "template or a library's header does";
        if (!D.Keyword.File.empty())
          Statements[D.Keyword].Declarators[D.Name] = {&D, &M};
      }
    }
  }
  for (ArrayRef<Copy> Group : llvm::make_second_range(Variables.byDefinition()))
    for (const Copy &C : Group)
      for (const Declaration &D : C.Var->Declarations)
        if (auto Found = Statements.find(D.Keyword); Found != Statements.end())
          Found->second.Declarators.try_emplace(D.Name, &D, nullptr);

  // One refusal can hold back the other variables of a declaration.
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (const auto &[Where, S] : Statements) {
      if (llvm::all_of(S.all(),
                       [](auto D) { return !D.first->Specifiers.empty(); }) ||
          llvm::all_of(S.all(), [](auto D) { return isMoved(D.second); }))
        continue;
      for (Move *M : llvm::make_second_range(S.all())) {
        if (!isMoved(M))
          continue;
        M->Refusal = "it shares the declaration at " + displayLine(Where) +
                     " with a variable that stays";
        Changed = true;
      }
    }
  }
  for (const Statement &S : llvm::make_second_range(Statements))
    editStatement(S);
}

} // namespace cmem
