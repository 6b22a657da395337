//===- Codebase.cpp - All units of a run ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Model/Codebase.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include <map>

namespace cmem {

const Variable *Codebase::variableOf(const Read &R) const {
  return R.IsParameter ? nullptr : pass(R.VariableIn).find(R.Symbol);
}

std::string Codebase::variableName(const Read &R) const {
  const Variable *V = variableOf(R);
  return V ? V->Name : R.Symbol;
}

std::string Codebase::kernelName(PassRef In, StringRef Symbol) const {
  const EntryPoint *Entry = pass(In).entry(Symbol);
  return Entry ? Entry->Name : Symbol.str();
}

std::vector<Target> Codebase::targetsOf(ArrayRef<unsigned> Members) const {
  std::map<std::pair<unsigned, std::string>, Target> Found;
  auto IsBuilt = [&](unsigned Member) { return Units[Member].isBuilt(); };
  bool AreAllBuilt = llvm::all_of(Members, IsBuilt);
  for (unsigned Member : Members)
    for (const DevicePass &Pass : Units[Member].Passes)
      for (const Target &For : Pass.Targets)
        if (AreAllBuilt || !IsBuilt(Member))
          Found.try_emplace({For.Arch, For.Suffix}, For)
              .first->second.IsAssembled |= For.IsAssembled;
  auto Targets = llvm::make_second_range(Found);
  return {Targets.begin(), Targets.end()};
}

std::vector<PassRef> Codebase::passesFor(ArrayRef<unsigned> Members,
                                         const Target &For) const {
  std::vector<PassRef> Passes;
  for (unsigned Member : Members) {
    // A unit that lacks the target supplies the newest before it.
    unsigned Best = 0, BestRank = 0;
    for (auto [Index, Pass] : llvm::enumerate(Units[Member].Passes))
      for (const Target &Own : Pass.Targets)
        if (unsigned Rank = 2 * Own.Arch + (Own.Suffix == For.Suffix);
            Own.Arch <= For.Arch && Rank > BestRank)
          std::tie(Best, BestRank) = std::pair(Index, Rank);
    if (!Units[Member].Passes.empty())
      Passes.push_back({Member, Best});
  }
  return Passes;
}

std::vector<unsigned> Codebase::unlinkedUnits() const {
  llvm::BitVector Linked(Units.size());
  for (const DeviceLink &Link : Build.Links)
    for (unsigned Member : Link.Units)
      Linked.set(Member);
  std::vector<unsigned> Unlinked;
  for (auto [Index, U] : llvm::enumerate(Units))
    if (U.Mode.Relocatable && !Linked[Index])
      Unlinked.push_back(Index);
  return Unlinked;
}

} // namespace cmem
