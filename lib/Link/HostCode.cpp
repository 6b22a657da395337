//===- HostCode.cpp - Where launches, uploads and calls lead --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Link/Linked.h"
#include "cmem/Support/Files.h"

using namespace llvm;

namespace cmem {

Binding Linked::bindKernel(unsigned File, StringRef Symbol) const {
  SmallVector<unsigned> Candidates;
  const EntryPoint *Any = nullptr;
  for (const DeviceFunction &F : Kernels.lookup(Symbol)) {
    if (F.Entry->Link == Linkage::Local || F.In.Unit == File)
      continue;
    Candidates.push_back(F.In.Unit);
    Any = F.Entry;
  }
  if (!Any || (Code.isUnit(File) &&
               !is_contained(Code.hostOf(File).ExternalKernels, Symbol)))
    return {};
  Candidates.erase(unique(Candidates), Candidates.end());
  if (Any->Link == Linkage::Strong)
    return Files.bind(File, Candidates, Any->Identifier);
  // The linker may keep any of a template's instantiations.
  return {filter_to_vector<1>(
      Candidates, [&](unsigned Unit) { return Files.mayMeet(File, Unit); })};
}

std::vector<DeviceFunction> Linked::kernel(unsigned File,
                                           StringRef Symbol) const {
  Binding Others = bindKernel(File, Symbol);
  std::vector<DeviceFunction> Found;
  for (const DeviceFunction &F : Kernels.lookup(Symbol))
    if (F.In.Unit == File || is_contained(Others.Files, F.In.Unit))
      Found.push_back(F);
  return Found;
}

void Linked::addLaunches(unsigned File) {
  for (const Launch &Each : Code.hostOf(File).Launches) {
    Binding Chosen = bindKernel(File, Each.Kernel);
    if (Chosen.Rival)
      noteGuess(File, Kernels[Each.Kernel].front().Entry->Name, Chosen);
    for (unsigned Unit : Chosen.Files)
      Hosts[Unit].Launches.push_back(Each);
  }
}

/// A library's own launches of a kernel do not speak for its users, if it
/// offers them the kernel or only tries it with one thread.
void Linked::addUsersOfLibraries(unsigned Unit) {
  if (!Files.isInLibrary(Unit))
    return;
  std::vector<Launch> &Launches = Hosts[Unit].Launches;
  for (const DevicePass &Pass : Code.Units[Unit].Passes) {
    for (const EntryPoint &Entry : Pass.Entries) {
      bool IsLaunched = false, IsOnlyTried = true;
      for (const auto &[Kernel, Shape, IsSupposed, IfImported] : Launches) {
        IsLaunched |= Kernel == Entry.Symbol;
        IsOnlyTried &= Kernel != Entry.Symbol ||
                       Shape.BlockX * Shape.BlockY * Shape.BlockZ == 1;
      }
      // A kernel with no launch is taken to have any shape as it is.
      if (Entry.Link == Linkage::Strong && IsLaunched &&
          (Entry.IsPublic || IsOnlyTried))
        Launches.push_back({Entry.Symbol, {}, /*IsSupposed=*/true});
    }
  }
}

void Linked::addUsesOfCallers(unsigned Unit) {
  for (const UseIfCalled &Each : Code.hostOf(Unit).UsesIfCalled)
    if (any_of(seq(Code.fileCount()), [&](unsigned File) {
          return is_contained(Code.hostOf(File).Callees, Each.Symbol) &&
                 !Files.bind(File, Unit, Each.Identifier).Files.empty();
        }))
      Hosts[Unit].Uses.push_back(&Each.Use);
}

bool Linked::isStarted(const DeviceFunction &F) const {
  return Called.count(F.Entry) ||
         any_of(Hosts[F.In.Unit].Launches,
                [&](const Launch &L) { return L.Kernel == F.Entry->Symbol; });
}

Binding Linked::bindFunction(unsigned File, StringRef Symbol) const {
  SmallVector<unsigned> Candidates;
  StringRef Name;
  for (const HostFunctionRef &F : HostFunctions.lookup(Symbol)) {
    if (F.File == File)
      return {{File}};
    if (!F.Graph->IsLocal && !F.Graph->IsInline) {
      Candidates.push_back(F.File);
      Name = F.Graph->Name;
    }
  }
  return Files.bind(File, Candidates, Name);
}

HostFunctionRef Linked::hostFunction(unsigned File, StringRef Symbol) const {
  Binding Chosen = bindFunction(File, Symbol);
  for (const HostFunctionRef &F : HostFunctions.lookup(Symbol))
    if (Chosen.Files.size() == 1 && F.File == Chosen.Files.front())
      return F;
  return {};
}

void Linked::addHostFunctions() {
  for (unsigned File : seq(Code.fileCount()))
    for (const HostFunction &F : Code.hostOf(File).Functions)
      if (F.isWellFormed() &&
          (Code.isUnit(File) ||
           !Code.HostFiles[File - Code.Units.size()].fault()))
        HostFunctions[F.Symbol].push_back({&F, File});

  // A guess matters only for a function that uploads.
  for (unsigned File : seq(Code.fileCount())) {
    for (const HostFunction &F : Code.hostOf(File).Functions) {
      F.forEachGlobal([&](const Step &, const Term &T) {
        Binding Chosen = bindFunction(File, T.Name);
        if (!Chosen.Rival)
          return;
        StringRef Name = HostFunctions[T.Name].front().Graph->Name;
        if (is_contained(Code.hostOf(*Chosen.Rival).Uploaders, Name))
          noteGuess(File, Name, Chosen);
      });
    }
  }
}

void Linked::addHostFile(unsigned File) {
  const HostFileSummary &Own = Code.HostFiles[File - Code.Units.size()];
  if (const Gap *Fault = Own.fault())
    return Gaps.push_back({Gap::HostFile,
                           {Own.File},
                           displayPath(Own.File) +
                               " fills each variable that it names, since it "
                               "could not be parsed: " +
                               Fault->Message,
                           Fault->Subject});
  addLaunches(File);

  // Each namesake may be filled, and none is sure to be the one.
  auto UnitsWith = [&](StringRef Symbol) {
    Binding Chosen = bindTable(File, Symbol);
    if (Chosen.Rival)
      noteGuess(File, named(Symbol).front().Var->Name, Chosen);
    if (!all_equal(map_range(Chosen.Files, [&](unsigned Unit) {
          return table(Unit, Symbol)->Var->Where;
        })))
      Chosen.Files.clear();
    return Chosen.Files;
  };
  Gap Unplaced{
      Gap::ExternalUse, {Own.File}, displayPath(Own.File) + " may use it"};
  for (const HostUse &Use : Own.Host.Uses) {
    SmallVector<unsigned, 1> Units = UnitsWith(Use.Symbol);
    for (unsigned Unit : Units)
      Hosts[Unit].Uses.push_back(&Use);
    if (Units.empty() && !named(Use.Symbol).empty())
      Unplaced.Names.push_back(named(Use.Symbol).front().Var->Identifier);
  }
  if (!Unplaced.Names.empty())
    Gaps.push_back(std::move(Unplaced));
  for (const Gap &G : Own.Gaps)
    if (G.What == Gap::SkippedUse || G.What == Gap::Skipped)
      Gaps.emplace_back(G).What = Gap::ExternalUse;

  for (const HostUse &Definition : Own.Host.Definitions)
    for (unsigned Unit : UnitsWith(Definition.Symbol))
      if (const Variable *V = table(Unit, Definition.Symbol)->Var;
          V->Link == Linkage::Strong && V->Where == Definition.Where)
        Hosts[Unit].Redefined.emplace_back(V, File);

  for (const SymbolCall &Call : Own.Host.Calls) {
    SmallVector<unsigned, 1> Units;
    if (!Call.hasNoVariable()) {
      Units = UnitsWith(Call.Symbol);
    } else {
      // A string names no variable, so any unit can report it.
      for (ArrayRef<Copy> Group : make_second_range(Defined))
        if (Group.front().Var->Identifier == Call.Symbol)
          Units.push_back(Group.front().In.Unit);
      Units = Files.bind(File, Units).Files;
      Units.resize(1);
    }
    for (unsigned Unit : Units)
      Hosts[Unit].Calls.push_back(&Call);
  }
}

} // namespace cmem
