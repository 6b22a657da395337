//===- ReadJobs.cpp - Slices that must be run together --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Link/ReadJobs.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringSet.h"
#include <map>
#include <set>

namespace cmem {

std::vector<ProgramPart> ReadJob::parts(const Codebase &Code) const {
  std::vector<ProgramPart> Parts;
  for (auto [At, Started] : llvm::zip(Passes, Launches))
    Parts.push_back({Code.pass(At).Code, Started});
  return Parts;
}

void ReadJob::finish(Codebase &Code,
                     Expected<std::vector<KernelReads>> Reads) const {
  if (!Reads) {
    std::string Reason = toString(Reads.takeError());
    for (PassRef At : Passes)
      addGap(Code.Units[At.Unit].Gaps,
             gapAt(Gap::Partial, {}, "its reads were not analysed: " + Reason));
    return;
  }
  for (const KernelReads &Alike : *Reads)
    for (const std::string &Kernel : Alike.Kernels)
      for (const LaneRead &R : Alike.Reads)
        Code.Reads.push_back(
            {R, Kernel, Passes[Alike.Part], Passes[R.SymbolPart]});
}

/// Divides the passes of one link into groups with no call between them.
static void addGroups(const Codebase &Code, std::vector<PassRef> Passes,
                      std::set<std::vector<PassRef>> &Groups) {
  llvm::erase_if(
      Passes, [&](PassRef At) { return Code.pass(At).Code.Bitcode.empty(); });
  LinkedCalls Calls(Code, Passes);
  llvm::IntEqClasses Classes(Passes.size());
  for (auto [Index, At] : llvm::enumerate(Passes))
    for (const EntryPoint &Entry : Code.pass(At).Entries)
      for (const std::string &Symbol : Entry.Calls)
        if (const LinkedCalls::Function *Callee = Calls.find(Symbol))
          Classes.join(Index,
                       llvm::find(Passes, Callee->first) - Passes.begin());
  std::map<unsigned, std::vector<PassRef>> ByLeader;
  for (auto [Index, At] : llvm::enumerate(Passes))
    ByLeader[Classes.findLeader(Index)].push_back(At);
  for (std::vector<PassRef> &Group : llvm::make_second_range(ByLeader))
    // A group that touches no constant has only been waiting for a caller.
    if (llvm::any_of(Group, [&](PassRef At) {
          return llvm::any_of(Code.pass(At).Entries, [](const EntryPoint &E) {
            return E.IsKernel || !E.Uses.empty();
          });
        }))
      Groups.insert(std::move(Group));
}

std::vector<ReadJob> planReadJobs(const Codebase &Code) {
  std::set<std::vector<PassRef>> Groups;
  std::vector<std::vector<unsigned>> Links = {Code.unlinkedUnits()};
  for (const DeviceLink &Link : Code.Build.Links)
    Links.push_back(Link.Units);
  for (const std::vector<unsigned> &Members : Links)
    for (const Target &For : Code.targetsOf(Members))
      addGroups(Code, Code.passesFor(Members, For), Groups);

  llvm::StringMap<std::vector<std::pair<unsigned, const Launch *>>> FromOutside;
  for (auto [Index, U] : llvm::enumerate(Code.Units)) {
    llvm::StringSet<> External(llvm::from_range, U.Host.ExternalKernels);
    for (const Launch &Each : U.Host.Launches)
      if (External.contains(Each.Kernel))
        FromOutside[Each.Kernel].emplace_back(Index, &Each);
    for (unsigned Pass = 0; Pass < U.Passes.size() && !U.Mode.Relocatable;
         ++Pass)
      addGroups(Code, {{unsigned(Index), Pass}}, Groups);
  }

  std::vector<ReadJob> Jobs;
  for (const std::vector<PassRef> &Group : Groups) {
    ReadJob &Job = Jobs.emplace_back();
    Job.Passes = Group;
    for (PassRef At : Group) {
      std::vector<Launch> &Launches =
          Job.Launches.emplace_back(Code.Units[At.Unit].Host.Launches);
      for (const EntryPoint &Entry : Code.pass(At).Entries)
        if (Entry.IsSliced && Entry.Link != Linkage::Local)
          for (auto [From, Each] : FromOutside.lookup(Entry.Symbol))
            if (From != At.Unit)
              Launches.push_back(*Each);
    }
  }
  return Jobs;
}

} // namespace cmem
