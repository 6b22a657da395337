//===- Copies.cpp - Which declarations are one variable -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Checks/Copies.h"
#include <set>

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
    return Each.Var->IsDefinition && Each.Var->Link == Linkage::Strong;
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
  if (!C.Var->IsDefinition)
    for (const Copy &Alias : aliasesOf(C))
      if (Alias.Var->IsDefinition)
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

bool Copies::isNamedInAny(ArrayRef<std::string> Files, const Variable &V) {
  return llvm::any_of(Files, [&](const std::string &File) {
    return Text.has(File, V.Identifier);
  });
}

bool Copies::mayBeUsedUnseen(const Copy &C) {
  const Variable &V = *C.Var;
  for (const Copy &Alias : aliasesOf(C)) {
    const UnitSummary &U = Code.Units[Alias.In.Unit];
    if (U.State != Status::Analyzed ||
        llvm::any_of(U.Unseen, [&](const UnseenName &N) {
          return N.Name == V.Identifier;
        }))
      return true;
  }
  if (!isShareable(C))
    return false;
  // A library's users are outside the build.
  if (!Code.IsWhole ||
      (Code.Units[C.In.Unit].Mode.Relocatable && LinksOf[C.In.Unit].empty()))
    return true;
  for (auto [Index, U] : llvm::enumerate(Code.Units))
    if (mayShareLink(C.In.Unit, Index) &&
        (U.State != Status::Analyzed ||
         // It may declare the variable without the keyword, or in a skipped
         // region.
         (llvm::none_of(named(V.Symbol),
                        [Unit = Index](const Copy &Each) {
                          return Each.In.Unit == Unit;
                        }) &&
          Text.has(U.File, V.Identifier))))
      return true;
  // The uses of a host file that was parsed are with the definition.
  std::vector<std::string> Unparsed = Code.Build.HostSources;
  for (const HostUse *Use : hostUses(definitionOf(C)))
    llvm::erase(Unparsed, Use->Where.File);
  return isNamedInAny(Unparsed, V) || isNamedInAny(Code.Build.Unlisted, V) ||
         isNamedInAny(Code.Build.LeftOut, V);
}

bool Copies::mayBeIncludedUnseen(const Copy &C) {
  const Variable &V = *C.Var;
  if (V.Where.File == Code.Units[C.In.Unit].File)
    return false;
  return !Code.IsWhole || isNamedInAny(Code.Build.Unlisted, V) ||
         isNamedInAny(Code.Build.LeftOut, V) ||
         llvm::any_of(Code.Units, [&](const UnitSummary &U) {
           return U.State == Status::Failed ||
                  (U.State == Status::Partial &&
                   llvm::any_of(U.Sources, [&](const SourceFile &S) {
                     return S.Path == V.Where.File;
                   }));
         });
}

bool Copies::mayBeLookedUp(const Variable &V) {
  if (!ProgramFiles) {
    std::set<std::string> Files(Code.Build.HostSources.begin(),
                                Code.Build.HostSources.end());
    Files.insert(Code.Build.LeftOut.begin(), Code.Build.LeftOut.end());
    for (const UnitSummary &U : Code.Units)
      for (const SourceFile &Source : U.Sources)
        Files.insert(Source.Path);
    ProgramFiles.emplace(Files.begin(), Files.end());
    if (llvm::none_of(Files, [&](const std::string &File) {
          return Text.textOf(File).contains("GetGlobal");
        }))
      ProgramFiles->clear();
  }
  return llvm::any_of(*ProgramFiles, [&](const std::string &File) {
    return Text.has(File, V.Identifier, Mentions::Quoted) ||
           Text.has(File, V.Symbol, Mentions::Quoted);
  });
}

} // namespace cmem
