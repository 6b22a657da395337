//===- HostProgram.cpp - The host functions of all units, joined ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostProgram.h"

using namespace llvm;

namespace cmem::races {

static bool mayBeConcurrent(const HostFunction *F) {
  return any_of(F->Blocks, [](const FlowBlock &Block) {
    return any_of(Block.Steps, [](const Step &S) {
      return is_contained(
                 {Step::Spawn, Step::TransferAsync, Step::BeginCapture},
                 S.What) ||
             (S.What == Step::Launch && !S.Arguments.empty() &&
              S.Arguments.back().What != Term::Literal);
    });
  });
}

HostProgram::HostProgram(const Linked &Link) : Link(Link) {
  const Codebase &Code = Link.Code;
  std::vector<Function> All;
  for (unsigned File : seq(Code.fileCount()))
    for (const HostFunction &F : Code.hostOf(File).Functions)
      if (Link.hostFunction(File, F.Symbol).Graph == &F)
        All.push_back({&F, File});
  for (unsigned Unit : seq<unsigned>(Code.Units.size()))
    for (const HostUse *Use : Link.hostOf(Unit).Uses)
      if (Use->mayFill() && Use->What != HostUse::Upload)
        FilledUnseen.insert(table(Unit, Use->Symbol));

  DenseSet<const HostFunction *> Called;
  for (const Function &F : All)
    F.Graph->forEachGlobal([&](const Step &S, const Term &T) {
      if ((S.What == Step::Call || S.What == Step::Spawn) &&
          &T == S.Arguments.data())
        Called.insert(Link.hostFunction(F.File, T.Name).Graph);
    });
  for (const Function &F : All) {
    if (Called.contains(F.Graph))
      continue;
    DenseSet<const HostFunction *> Seen;
    Reach Uploaded;
    findUploads(F, Seen, Uploaded);
    if (any_of(Seen, mayBeConcurrent))
      Concurrent.insert(F.Graph);
    if (!Uploaded.empty())
      Roots.emplace_back(F, std::move(Uploaded));
  }
}

void HostProgram::findUploads(const Function &From,
                              DenseSet<const HostFunction *> &Seen,
                              Reach &Into) const {
  if (!From.Graph || !Seen.insert(From.Graph).second)
    return;
  From.Graph->forEachGlobal([&](const Step &, const Term &T) {
    if (const Variable *V = table(From.File, T.Name))
      Into.insert(V);
    else
      findUploads(Link.hostFunction(From.File, T.Name), Seen, Into);
  });
}

std::vector<Function> HostProgram::roots() const {
  std::vector<Function> Found;
  // In the default stream of one thread, only a first upload can come too late.
  for (const Function &F : make_first_range(Roots))
    if (F.Graph->Symbol == "main" || Concurrent.contains(F.Graph))
      Found.push_back(F);
  return Found;
}

bool HostProgram::isFilledOnlyBy(const Function &Root,
                                 const Variable &V) const {
  return Root.Graph->Symbol == "main" && !V.Form.IsInitialized &&
         !V.Form.IsExternC && !FilledUnseen.contains(&V) &&
         none_of(Roots, [&](const auto &Other) {
           return Other.first.Graph != Root.Graph && Other.second.contains(&V);
         });
}

const Kernel &HostProgram::kernel(unsigned File, StringRef Symbol) {
  auto [Found, IsNew] = Kernels.try_emplace({File, Symbol.str()});
  Kernel &Result = Found->second;
  if (!IsNew)
    return Result;
  // A read for any target is one that can race.
  for (const DeviceFunction &Root : Link.kernel(File, Symbol)) {
    Result.Name = Root.Entry->Name;
    for (const LinkedProgram *Device : Link.programsWith(Root.In))
      for (auto [At, Entry] : Device->closure(Root))
        for (const DeviceUse &Use : Entry->Uses)
          if (const Variable *V = table(At.Unit, Use.Symbol);
              V && !Use.IsFolded)
            if (std::pair Read(V, Use.Bytes >= V->Bytes);
                !is_contained(Result.Reads, Read))
              Result.Reads.push_back(Read);
  }
  return Result;
}

} // namespace cmem::races
