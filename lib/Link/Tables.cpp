//===- Tables.cpp - Which declarations are one variable -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Link/Linked.h"

using namespace llvm;

namespace cmem {

void Linked::addTables() {
  for (auto [Unit, U] : enumerate(Code.Units)) {
    for (auto [Index, Pass] : enumerate(U.Passes)) {
      for (auto [Listed, Into] : {std::pair(&Pass.Variables, &Defined),
                                  std::pair(&Pass.Globals, &Globals)}) {
        for (const Variable &V : *Listed) {
          Copy C{{unsigned(Unit), unsigned(Index)}, &V};
          (*Into)[{V.Where, V.Name}].push_back(C);
          Tables[V.Symbol].push_back(C);
        }
      }
    }
  }
  for (const auto &[Key, Group] : symbols()) {
    for (const Copy &C : Group) {
      if (C.Var->Form.IsDefinition || !isShareable(C))
        continue;
      Binding Chosen = bindTable(C.In.Unit, C.Var->Symbol);
      noteGuess(C.In.Unit, C.Var->Name, Chosen);
      Definers[{C.In.Unit, C.Var->Symbol}] = Chosen.Files;
    }
  }
}

ArrayRef<Copy> Linked::named(StringRef Symbol) const {
  auto Found = Tables.find(Symbol);
  return Found == Tables.end() ? ArrayRef<Copy>() : ArrayRef(Found->second);
}

bool Linked::isShareable(const Copy &C) const {
  return C.Var->Link != Linkage::Local &&
         Files.mayShareLink(C.In.Unit, C.In.Unit);
}

/// A host file can reach a variable only if -rdc makes it a global of the host.
Binding Linked::bindTable(unsigned File, StringRef Symbol) const {
  SmallVector<unsigned> Candidates;
  bool AreWeak = true;
  for (const Copy &C : named(Symbol)) {
    if (!C.Var->Form.IsDefinition || !isShareable(C) ||
        !(Code.isUnit(File) ? Files.mayShareLink(File, C.In.Unit)
                            : Code.Units[C.In.Unit].Mode.Relocatable))
      continue;
    Candidates.push_back(C.In.Unit);
    AreWeak &= C.Var->Link == Linkage::Weak;
  }
  Candidates.erase(unique(Candidates), Candidates.end());
  Binding Chosen = Files.bind(File, Candidates);
  if (AreWeak)
    Chosen.Rival.reset();
  return Chosen;
}

bool Linked::areOneMemory(const Copy &A, const Copy &B) const {
  if (A.In.Unit == B.In.Unit)
    return true;
  if (!isShareable(A) || !isShareable(B) ||
      !Files.mayShareLink(A.In.Unit, B.In.Unit))
    return false;
  if (A.Var->Form.IsDefinition && B.Var->Form.IsDefinition)
    return !A.Var->isStrongDefinition() || !B.Var->isStrongDefinition();
  auto DefinersOf = [&](const Copy &C) {
    return C.Var->Form.IsDefinition
               ? ArrayRef(C.In.Unit)
               : ArrayRef(Definers.at({C.In.Unit, C.Var->Symbol}));
  };
  ArrayRef<unsigned> OfA = DefinersOf(A), OfB = DefinersOf(B);
  return OfA.empty() || OfB.empty() ||
         any_of(OfA, [&](unsigned Unit) { return is_contained(OfB, Unit); });
}

std::vector<Copy> Linked::aliasesOf(const Copy &C) const {
  std::vector<Copy> Aliases;
  copy_if(named(C.Var->Symbol), std::back_inserter(Aliases),
          [&](const Copy &Other) { return areOneMemory(C, Other); });
  assert(!Aliases.empty() && "a copy is its own alias");
  return Aliases;
}

Copy Linked::definitionOf(const Copy &C) const {
  if (!C.Var->Form.IsDefinition)
    for (const Copy &Alias : aliasesOf(C))
      if (Alias.Var->Form.IsDefinition)
        return Alias;
  return C;
}

std::optional<Copy> Linked::table(unsigned File, StringRef Symbol) const {
  if (named(Symbol).empty())
    return std::nullopt;
  if (!Code.isUnit(File)) {
    Binding Chosen = bindTable(File, Symbol);
    return Chosen.Files.empty() ? std::nullopt
                                : table(Chosen.Files.front(), Symbol);
  }
  const Copy *Own =
      find_if(named(Symbol), [&](const Copy &C) { return C.In.Unit == File; });
  if (Own == named(Symbol).end())
    return std::nullopt;
  std::vector<Copy> Aliases = aliasesOf(definitionOf(*Own));
  auto First =
      find_if(Aliases, [](const Copy &C) { return C.Var->Form.IsDefinition; });
  return First == Aliases.end() ? Aliases.front() : *First;
}

std::vector<const HostUse *> Linked::hostUses(const Copy &C) const {
  std::vector<const HostUse *> Uses;
  copy_if(Hosts[C.In.Unit].Uses, std::back_inserter(Uses),
          [&](const HostUse *Use) { return Use->Symbol == C.Var->Symbol; });
  return Uses;
}

} // namespace cmem
