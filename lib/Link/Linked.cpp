//===- Linked.cpp - Device programs, and the order of the link ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Link/Linked.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace llvm;

namespace cmem {

LinkedProgram::LinkedProgram(const Programs &Files, std::vector<PassRef> Passes)
    : Files(&Files), Passes(std::move(Passes)) {
  for (PassRef At : passes())
    for (const EntryPoint &Entry : Files.Code.pass(At).Entries)
      BySymbol[Entry.Symbol].push_back({At, &Entry});
}

SmallVector<DeviceFunction, 1> LinkedProgram::find(PassRef From,
                                                   StringRef Symbol) const {
  SmallVector<DeviceFunction, 1> Found = BySymbol.lookup(Symbol);
  SmallVector<unsigned> Others;
  for (const DeviceFunction &F : Found)
    if (F.Entry->Link != Linkage::Local)
      Others.push_back(F.In.Unit);
  Binding Chosen = Files->bind(From.Unit, Others);
  erase_if(Found, [&](const DeviceFunction &F) {
    return F.In.Unit != From.Unit && !is_contained(Chosen.Files, F.In.Unit);
  });
  return Found;
}

std::vector<DeviceFunction>
LinkedProgram::closure(ArrayRef<DeviceFunction> Roots) const {
  std::vector<DeviceFunction> Reached;
  SmallPtrSet<const EntryPoint *, 16> Seen;
  auto Add = [&](const DeviceFunction &F) {
    if (Seen.insert(F.Entry).second)
      Reached.push_back(F);
  };
  for_each(Roots, Add);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows.
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (const std::string &Symbol : Reached[Next].Entry->Calls)
      if (auto Callees = find(Reached[Next].In, Symbol); !Callees.empty())
        Add(Callees.front());
  return Reached;
}

Linked::Linked(const Codebase &Code)
    : Code(Code), Files(Code), Hosts(Code.Units.size()) {
  addPrograms();
  addTables();
  addHostFunctions();
  for (auto [U, Own] : zip_equal(Code.Units, Hosts)) {
    Own.Launches = U.Host.Launches;
    append_range(Own.Uses, make_pointer_range(U.Host.Uses));
    append_range(Own.Calls, make_pointer_range(U.Host.Calls));
  }
  for (unsigned File : seq(Code.fileCount()))
    Code.isUnit(File) ? addLaunches(File) : addHostFile(File);
  for (unsigned Unit : seq<unsigned>(Code.Units.size())) {
    addUsersOfLibraries(Unit);
    addUsesOfCallers(Unit);
  }
  if (!Guessed.empty())
    Gaps.push_back(
        {Gap::UnknownLinks,
         {},
         "which definition of " + listed(map_to_vector(Guessed, quote)) +
             " is meant, as in " + displayPath(Code.pathOf(FirstGuesser)) +
             "; the nearest was taken",
         "namesakes"});
}

void Linked::addPrograms() {
  auto AddLink = [&](ArrayRef<unsigned> Members) {
    for (const Target &For : Code.targetsOf(Members))
      if (std::vector<PassRef> Passes = Code.passesFor(Members, For);
          All.empty() || !equal(All.back().passes(), Passes))
        All.emplace_back(Files, std::move(Passes));
  };
  for (const DeviceLink &Link : Code.Build.Links)
    AddLink(Link.Units);
  AddLink(Code.unlinkedUnits());
  for (auto [Unit, U] : enumerate(Code.Units))
    if (!U.Mode.Relocatable)
      AddLink(Unit);

  for (const LinkedProgram &Program : All) {
    for (PassRef At : Program.passes()) {
      ProgramsWith[At].push_back(&Program);
      for (const EntryPoint &Entry : Code.pass(At).Entries)
        for (const std::string &Symbol : Entry.Calls)
          for (const DeviceFunction &Callee : Program.find(At, Symbol))
            Called.insert(Callee.Entry);
    }
  }
  for (PassRef At : make_first_range(ProgramsWith))
    for (const EntryPoint &Entry : Code.pass(At).Entries)
      if (Entry.IsKernel)
        Kernels[Entry.Symbol].push_back({At, &Entry});
}

ArrayRef<const LinkedProgram *> Linked::programsWith(PassRef At) const {
  auto Found = ProgramsWith.find(At);
  return Found == ProgramsWith.end() ? ArrayRef<const LinkedProgram *>()
                                     : ArrayRef(Found->second);
}

void Linked::noteGuess(unsigned From, StringRef Name, const Binding &Chosen) {
  if (!Chosen.Rival || is_contained(Guessed, Name))
    return;
  if (Guessed.empty())
    FirstGuesser = From;
  Guessed.push_back(Name);
}

raw_ostream &operator<<(raw_ostream &OS, const Linked &Link) {
  auto NameOf = [&](PassRef At) {
    return displayPath(Link.Code.Units[At.Unit].File);
  };
  for (const LinkedProgram &Program : Link.programs()) {
    OS << "program\n";
    for (PassRef At : Program.passes()) {
      const DevicePass &Pass = Link.Code.pass(At);
      OS << "  " << NameOf(At) << " for " << Pass.Targets.back().name() << "\n";
      for (const Variable &V : Pass.Variables) {
        OS << "    table " << V.Name << " of "
           << NameOf(Link.definitionOf({At, &V}).In) << "\n";
        for (const HostUse *Use : Link.hostUses({At, &V}))
          OS << "      " << enumName(Use->What) << " at "
             << displayLine(Use->Where) << "\n";
        if (std::optional<Gap> Why = Link.unseen({At, &V}, Question::Fill))
          OS << "      unseen: " << Why->Message << "\n";
      }
      for (const EntryPoint &Entry : Pass.Entries) {
        OS << "    function " << Entry.Name << "\n";
        for (const auto &[In, Callee] :
             drop_begin(Program.closure({{At, &Entry}})))
          OS << "      reaches " << Callee->Name << " of " << NameOf(In)
             << "\n";
        for (const Launch &Each : Link.hostOf(At.Unit).Launches)
          if (Each.Kernel == Entry.Symbol)
            OS << "      launched at " << displayLine(Each.Shape.Where) << "\n";
      }
    }
  }
  for (const Gap &Each : Link.gaps())
    OS << "gap " << enumName(Each.What) << ": " << Each.Message << "\n";
  return OS;
}

} // namespace cmem
