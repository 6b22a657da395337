//===- HostFiles.cpp - What C and C++ files do with constants -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Link/HostFiles.h"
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
    if (!V || !V->Form.IsDefinition || V->Link == Linkage::Local ||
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

static void addUses(Codebase &Code, const HostFileSummary &File) {
  Gap Unplaced{
      Gap::ExternalUse, {File.File}, displayPath(File.File) + " may use it"};
  for (const HostUse &Use : File.Host.Uses) {
    std::vector<UnitSummary *> Definers = definersOf(Code, Use.Symbol);
    for (UnitSummary *U : Definers)
      U->Host.Uses.push_back(Use);
    for (const UnitSummary &U : Code.Units)
      for (const DevicePass &Pass : U.Passes)
        if (const Variable *V = Pass.find(Use.Symbol); V && Definers.empty())
          Unplaced.Names.push_back(V->Identifier);
  }
  if (!Unplaced.Names.empty())
    Code.Build.Gaps.push_back(std::move(Unplaced));
  for (Gap G : File.Gaps) {
    if (G.What != Gap::SkippedUse && G.What != Gap::Skipped)
      continue;
    G.What = Gap::ExternalUse;
    Code.Build.Gaps.push_back(std::move(G));
  }
}

static void addLaunches(Codebase &Code, const HostFileSummary &File) {
  for (Launch Each : File.Host.Launches) {
    // A file that only C++ compiles may call it with any arguments.
    Each.IfImported.clear();
    for (UnitSummary &U : Code.Units)
      if (llvm::any_of(U.Passes, [&](const DevicePass &Pass) {
            return llvm::any_of(Pass.Entries, [&](const EntryPoint &Entry) {
              return Entry.Symbol == Each.Kernel &&
                     Entry.Link != Linkage::Local;
            });
          }))
        U.Host.Launches.push_back(Each);
  }
}

/// Under -rdc, a unit's stand-in for a variable is a global of the host's too.
static void addDefinitions(Codebase &Code, const HostFileSummary &File) {
  for (HostUse Each : File.Host.Definitions) {
    Each.Callee = File.File;
    for (UnitSummary *U : definersOf(Code, Each.Symbol))
      if (const Variable *V = U->Passes.back().find(Each.Symbol);
          V->Link == Linkage::Strong && V->Where == Each.Where)
        U->Host.Definitions.push_back(Each);
  }
}

void addHostFiles(Codebase &Code, ArrayRef<HostFileSummary> Files) {
  for (const HostFileSummary &File : Files) {
    auto Fault = llvm::find_if(File.Gaps, std::mem_fn(&Gap::isUnsound));
    if (Fault != File.Gaps.end()) {
      Code.Build.Gaps.push_back(
          {Gap::HostFile,
           {File.File},
           displayPath(File.File) +
               " fills each variable that it names, since it could not be "
               "parsed: " +
               Fault->Message,
           Fault->Subject});
      continue;
    }
    addUses(Code, File);
    addLaunches(Code, File);
    addDefinitions(Code, File);
    Code.HostFunctions.push_back(File.Host.Functions);
    for (const SymbolCall &Call : File.Host.Calls) {
      if (Call.hasNoVariable())
        likeliestOwner(Code, Call.Symbol).Host.Calls.push_back(Call);
      else
        for (UnitSummary *U : definersOf(Code, Call.Symbol))
          U->Host.Calls.push_back(Call);
    }
  }
}

} // namespace cmem
