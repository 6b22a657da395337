//===- ReadJobs.cpp - Slices that must be run together --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Link/ReadJobs.h"
#include "llvm/ADT/IntEqClasses.h"
#include <map>
#include <set>

namespace cmem {

std::vector<ProgramPart> ReadJob::parts(const Linked &Link) const {
  std::vector<ProgramPart> Parts;
  Parts.reserve(Passes.size());
  for (PassRef At : Passes)
    Parts.push_back({Link.Code.pass(At).Code, Link.hostOf(At.Unit).Launches});
  return Parts;
}

std::vector<Read> ReadJob::place(ArrayRef<KernelReads> Results) const {
  std::vector<Read> Reads;
  for (const KernelReads &Alike : Results)
    for (const std::string &Kernel : Alike.Kernels)
      for (const LaneRead &R : Alike.Reads)
        Reads.push_back({R, Kernel, Passes[Alike.Part], Passes[R.SymbolPart]});
  return Reads;
}

/// Divides the passes of one link into groups with no call between them.
static void addGroups(const Codebase &Code, const LinkedProgram &Program,
                      std::set<std::vector<PassRef>> &Groups) {
  auto Passes = llvm::filter_to_vector(Program.passes(), [&](PassRef At) {
    return !Code.pass(At).Code.Bitcode.empty();
  });
  llvm::IntEqClasses Classes(Passes.size());
  for (auto [Index, At] : llvm::enumerate(Passes))
    for (const EntryPoint &Entry : Code.pass(At).Entries)
      for (const std::string &Symbol : Entry.Calls)
        if (auto Callees = Program.find(At, Symbol);
            !Callees.empty() && llvm::is_contained(Passes, Callees.front().In))
          Classes.join(Index,
                       llvm::find(Passes, Callees.front().In) - Passes.begin());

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

std::vector<ReadJob> planReadJobs(const Linked &Link) {
  std::set<std::vector<PassRef>> Groups;
  for (const LinkedProgram &Program : Link.programs())
    addGroups(Link.Code, Program, Groups);
  std::vector<ReadJob> Jobs;
  Jobs.reserve(Groups.size());
  for (const std::vector<PassRef> &Group : Groups)
    Jobs.push_back({Group});
  return Jobs;
}

} // namespace cmem
