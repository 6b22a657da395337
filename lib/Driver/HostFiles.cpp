//===- HostFiles.cpp - What C and C++ files do with constants -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Driver/HostFiles.h"
#include "cmem/Support/Files.h"

namespace cmem {

/// The units whose variable a host file reaches by \p Symbol. Only -rdc lets it
/// reach one, and nothing says which of two programs' namesakes it means.
static std::vector<UnitSummary *> definersOf(Codebase &Code, StringRef Symbol) {
  std::vector<UnitSummary *> Definers;
  const Variable *First = nullptr;
  for (UnitSummary &U : Code.Units) {
    const Variable *V =
        U.Passes.empty() ? nullptr : U.Passes.back().find(Symbol);
    if (!V || !V->IsDefinition || V->Link == Linkage::Local ||
        !U.Mode.Relocatable)
      continue;
    if (First && First->Where != V->Where)
      return {};
    First = V;
    Definers.push_back(&U);
  }
  return Definers;
}

/// A string names no variable, so any unit can report it.
static UnitSummary &likeliestOwner(Codebase &Code, StringRef Name) {
  for (UnitSummary &U : Code.Units)
    for (const DevicePass &Pass : U.Passes)
      for (const Variable &V : Pass.Variables)
        if (V.Identifier == Name)
          return U;
  return Code.Units.front();
}

void addHostFiles(Codebase &Code, ArrayRef<UnitSummary> Files) {
  for (const UnitSummary &File : Files) {
    if (File.State != Status::Analyzed) {
      Code.Build.Assumptions.push_back(
          displayPath(File.File) +
          " fills each variable that it names, since it could not be parsed: " +
          File.Reason);
      continue;
    }
    for (const HostUse &Use : File.Host.Uses) {
      for (UnitSummary *U : definersOf(Code, Use.Symbol)) {
        U->Host.Uses.push_back(Use);
        for (const UnseenName &Name : File.Unseen)
          if (Name.Name != "__constant__" &&
              !llvm::is_contained(U->Unseen, Name))
            U->Unseen.push_back(Name);
      }
    }
    for (const SymbolCall &Call : File.Host.Calls) {
      if (Call.Given == SymbolCall::String)
        likeliestOwner(Code, Call.Symbol).Host.Calls.push_back(Call);
      else
        for (UnitSummary *U : definersOf(Code, Call.Symbol))
          U->Host.Calls.push_back(Call);
    }
  }
}

} // namespace cmem
