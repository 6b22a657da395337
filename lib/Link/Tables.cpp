//===- Tables.cpp - Which declarations are one variable -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Link/Linked.h"

namespace cmem {

Copies::Copies(const Codebase &Code) : Code(Code), LinksOf(Code.Units.size()) {
  for (unsigned Unit = 0; Unit < Code.Units.size(); ++Unit) {
    for (unsigned Pass = 0; Pass < Code.Units[Unit].Passes.size(); ++Pass) {
      for (const Variable &V : Code.pass({Unit, Pass}).Variables) {
        Defined[{V.Where, V.Name}].push_back({{Unit, Pass}, &V});
        BySymbol[V.Symbol].push_back({{Unit, Pass}, &V});
      }
    }
  }
  for (auto [Index, Link] : llvm::enumerate(Code.Build.Links))
    for (unsigned Member : Link.Units)
      LinksOf[Member].push_back(Index);
}

ArrayRef<Copy> Copies::named(StringRef Symbol) const {
  auto Found = BySymbol.find(Symbol);
  return Found == BySymbol.end() ? ArrayRef<Copy>() : ArrayRef(Found->second);
}

bool Copies::mayShareLink(unsigned A, unsigned B) const {
  if (!Code.Build.KnowsRdc)
    return true;
  return Code.Units[A].Mode.Relocatable && Code.Units[B].Mode.Relocatable &&
         (LinksOf[A].empty() || LinksOf[B].empty() ||
          llvm::any_of(LinksOf[A], [&](unsigned L) {
            return llvm::is_contained(LinksOf[B], L);
          }));
}

bool Copies::isShareable(const Copy &C) const {
  return C.Var->Link != Linkage::Local && mayShareLink(C.In.Unit, C.In.Unit);
}

std::vector<Copy> Copies::aliasesOf(const Copy &C) const {
  auto DefinesStrongly = [](const Copy &Each) {
    return Each.Var->Form.IsDefinition && Each.Var->Link == Linkage::Strong;
  };
  std::vector<Copy> Aliases;
  for (const Copy &Other : named(C.Var->Symbol))
    // No link takes two strong definitions.
    if (Other.In.Unit == C.In.Unit ||
        (isShareable(C) && isShareable(Other) &&
         mayShareLink(C.In.Unit, Other.In.Unit) &&
         !(DefinesStrongly(C) && DefinesStrongly(Other))))
      Aliases.push_back(Other);
  return Aliases;
}

Copy Copies::definitionOf(const Copy &C) const {
  if (!C.Var->Form.IsDefinition)
    for (const Copy &Alias : aliasesOf(C))
      if (Alias.Var->Form.IsDefinition)
        return Alias;
  return C;
}

std::vector<const HostUse *> Copies::hostUses(const Copy &C) const {
  std::vector<const HostUse *> Uses;
  for (const HostUse &Use : Code.Units[C.In.Unit].Host.Uses)
    if (Use.Symbol == C.Var->Symbol)
      Uses.push_back(&Use);
  return Uses;
}

const Gap *Copies::unseenUse(const Copy &C) const {
  StringRef Name = C.Var->Identifier;
  auto Naming = [&](ArrayRef<Gap> Gaps, ArrayRef<Gap::Kind> Kinds) {
    const Gap *Found = nullptr;
    for (Gap::Kind What : Kinds)
      Found = Found ? Found : findGap(Gaps, What, Name);
    return Found;
  };
  for (const Copy &Alias : aliasesOf(C)) {
    const UnitSummary &U = Code.Units[Alias.In.Unit];
    if (const Gap *Found =
            U.fault() ? U.fault() : Naming(U.Gaps, Gap::SkippedUse))
      return Found;
  }
  if (const Gap *Found = Naming(Code.Build.Gaps, Gap::Lookup);
      Found || !isShareable(C))
    return Found;

  static const Gap Library{
      Gap::OtherUnits, {}, "no link is known that would show all who use it"};
  if (Code.Units[C.In.Unit].Mode.Relocatable && LinksOf[C.In.Unit].empty())
    return &Library;
  for (unsigned Link : LinksOf[C.In.Unit])
    if (!Code.Build.Links[Link].Gaps.empty())
      return &Code.Build.Links[Link].Gaps.front();
  for (auto [Index, U] : llvm::enumerate(Code.Units))
    if (const Gap *Found =
            U.fault() ? U.fault()
                      : Naming(U.Gaps, {Gap::ExternalUse, Gap::Skipped});
        Found && mayShareLink(C.In.Unit, Index))
      return Found;
  const Gap *Others = findGap(Code.Build.Gaps, Gap::OtherUnits);
  return Others ? Others : Naming(Code.Build.Gaps, Gap::ExternalUse);
}

const Gap *Copies::unseenCopy(const Copy &C) const {
  const Variable &V = *C.Var;
  for (const Gap &G : Code.Build.Gaps)
    if (G.What == Gap::Includer && G.Subject == V.Where.File &&
        G.names(V.Identifier))
      return &G;
  if (V.Where.File == Code.Units[C.In.Unit].File)
    return nullptr;
  for (const UnitSummary &U : Code.Units)
    if (U.status() == Status::Failed || (U.fault() && U.includes(V.Where.File)))
      return U.fault();
  return findGap(Code.Build.Gaps, Gap::OtherUnits);
}

} // namespace cmem
