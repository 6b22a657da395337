//===- Safety.cpp - Whether a move keeps the program's meaning ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Move.h"
#include "cmem/Support/Files.h"
#include <set>

namespace cmem {

static bool canBeConst(const Copy &C, const Linked &Link) {
  const Variable &V = *C.Var;
  const UnitSummary &U = Link.Code.Units[C.In.Unit];
  // Zeros are there to be replaced. A unit that launches nothing may be a
  // module, whose loader fills the variable by its name.
  if ((V.Form.IsDefinition && V.Form.IsAllZero) ||
      (V.Link != Linkage::Local &&
       llvm::none_of(Link.aliasesOf(C), [&](const Copy &Alias) {
         return !Link.hostOf(Alias.In.Unit).Launches.empty();
       })))
    return false;
  // With Clang, const puts it back in the bank.
  if (V.Hazards.ForbidsConst || V.Form.HoldsPointers || V.Form.IsExternC ||
      V.Link == Linkage::Weak || U.Mode.Rules != Compiler::Nvcc ||
      U.Mode.Standalone)
    return false;
  return Link.hostUses(C).empty() && !Link.unseen(C, Question::Write);
}

static std::string obstacle(const Copy &C, const Linked &Link) {
  const Variable &V = *C.Var;
  const UnitSummary &U = Link.Code.Units[C.In.Unit];
  if (U.Mode.Input != InputKind::Cuda)
    return U.isBuilt() ? displayPath(U.File) + " defines it, and is built code"
                       : "it edits only CUDA source";
  if (V.Hazards.NeedsConstantSpace)
    return "assembly or an address-space test needs it in constant memory";
  if (U.Mode.Rules == Compiler::Clang && V.Form.IsConst)
    return "Clang keeps a const __device__ table in constant memory; make it "
           "constexpr, or drop the const";
  std::optional<Gap> Unseen = Link.unseen(C, Question::Redeclare);
  return Unseen ? Unseen->Message : "";
}

Move considerMove(const Variable &V, const Linked &Link) {
  Move M;
  std::set<const Variable *> Seen;
  // An edit changes all that is declared at its place, in any unit.
  auto AddPlace = [&](const Location &Where) {
    const Linked::ByDefinition &All = Link.byDefinition();
    for (auto Next = All.lower_bound({Where, ""});
         Next != All.end() && Next->first.first == Where; ++Next)
      for (const Copy &C : Next->second)
        if (Seen.insert(C.Var).second)
          M.Declared.push_back(C);
  };
  AddPlace(V.Where);
  assert(Seen.count(&V) && "the variable is one of the link's");
  for (size_t Next = 0; Next < M.Declared.size(); ++Next) {
    Copy C = M.Declared[Next];
    for (const Copy &Alias : Link.aliasesOf(C))
      AddPlace(Alias.Var->Where);
    for (const Location &Keyword : Link.skippedKeywords(C))
      M.Skipped.insert(Keyword);
    for (const Copy &Other : Link.named(C.Var->Symbol))
      for (const Declaration &Theirs : Other.Var->Declarations)
        if (M.Skipped.count(Theirs.Keyword) ||
            llvm::any_of(C.Var->Declarations, [&](const Declaration &Own) {
              return Own.Name == Theirs.Name;
            }))
          AddPlace(Other.Var->Where);
  }

  // Without an initialiser somewhere, a const table could not be defined.
  M.AddsConst = llvm::any_of(
      M.Declared, [](const Copy &C) { return C.Var->Form.IsInitialized; });
  for (const Copy &C : M.Declared) {
    M.AddsConst &= M.Skipped.empty() && canBeConst(C, Link);
    M.AddsExtern |= C.Var->Link == Linkage::Strong &&
                    (Link.Code.Units[C.In.Unit].Mode.Relocatable ||
                     C.Var->Declarations.size() > 1);
    if (M.Refusal.empty())
      M.Refusal = obstacle(C, Link);
  }
  return M;
}

} // namespace cmem
