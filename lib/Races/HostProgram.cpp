//===- HostProgram.cpp - Host functions and kernels, joined ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostProgram.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace cmem::races {

bool HostProgram::matters(unsigned File, const Term &Global) {
  return table(File, Global.Name) || !kernel(File, Global.Name).Reads.empty() ||
         Leading.contains(Link.hostFunction(File, Global.Name).Graph);
}

bool HostProgram::matters(const Function &In, const FlowBlock &Block) {
  auto [Found, IsNew] = Matters.try_emplace(&Block);
  if (IsNew)
    Block.forEachGlobal([&, Found = Found](const Step &, const Term &T) {
      Found->second |= matters(In.File, T);
    });
  return Found->second;
}

HostProgram::HostProgram(const Linked &Link) : Link(Link) {
  const Codebase &Code = Link.Code;
  for (unsigned Unit : seq<unsigned>(Code.Units.size()))
    for (const HostUse *Use : Link.hostOf(Unit).Uses)
      if (Use->mayFill() && Use->What != HostUse::Upload)
        FilledUnseen.insert(table(Unit, Use->Symbol));

  // In the order of the files, so that reports repeat.
  MapVector<const HostFunction *, Root> All;
  DenseMap<const HostFunction *, SetVector<const HostFunction *>> Users;
  for (unsigned File : seq(Code.fileCount()))
    for (const HostFunction &F : Code.hostOf(File).Functions)
      if (Link.hostFunction(File, F.Symbol).Graph == &F)
        All[&F] = {{&F, File}, {}, false, F.mayBeConcurrent()};
  for (auto &[F, Own] : All) {
    F->forEachGlobal([&, &Own = Own](const Step &, const Term &T) {
      if (const Variable *V = table(Own.Start.File, T.Name))
        Own.Named.insert(V);
    });
    NamedOnHost.insert_range(Own.Named);
  }
  SmallVector<const HostFunction *> Pending;
  for (auto &[F, Own] : All) {
    F->forEachGlobal([&, F = F, &Own = Own](const Step &S, const Term &T) {
      if (matters(Own.Start.File, T))
        Leading.insert(F);
      if (const HostFunction *Callee =
              Link.hostFunction(Own.Start.File, T.Name).Graph) {
        Users[Callee].insert(F);
        All[Callee].IsCalled |= S.What == Step::Call && Callee != F;
      }
    });
    Pending.push_back(F);
  }
  while (!Pending.empty()) {
    const Root &Callee = All[Pending.pop_back_val()];
    for (const HostFunction *F : Users[Callee.Start.Graph]) {
      Root &User = All[F];
      bool Changed = set_union(User.Named, Callee.Named);
      Changed |=
          Leading.contains(Callee.Start.Graph) && Leading.insert(F).second;
      if ((Callee.IsConcurrent && !std::exchange(User.IsConcurrent, true)) ||
          Changed)
        Pending.push_back(F);
    }
  }
  for (const auto &[F, Own] : All)
    if (Leading.contains(F))
      Roots.push_back(Own);
}

bool HostProgram::isFilledOnlyBy(const Function &Start,
                                 const Variable &V) const {
  return Start.Graph->Symbol == "main" && !V.Form.IsInitialized &&
         !V.Form.IsExternC && !V.OnDevice.MayBeWritten &&
         !FilledUnseen.contains(&V) && none_of(Roots, [&](const Root &Other) {
           return Other.Start.Graph != Start.Graph && !Other.IsCalled &&
                  Other.Named.contains(&V);
         });
}

const Kernel &HostProgram::kernel(unsigned File, StringRef Symbol) {
  auto [Found, IsNew] = Kernels.try_emplace({File, Symbol.str()});
  Kernel &Result = Found->second;
  if (!IsNew)
    return Result;
  // A read for any target is one that can race.
  for (const DeviceFunction &Start : Link.kernel(File, Symbol)) {
    Result.Name = Start.Entry->Name;
    for (const LinkedProgram *Device : Link.programsWith(Start.In))
      for (auto [At, Entry] : Device->closure(Start))
        for (const DeviceUse &Use : Entry->Uses)
          if (const Variable *V = table(At.Unit, Use.Symbol);
              NamedOnHost.contains(V) && !Use.IsFolded && !Use.IsDead)
            Result.Reads.push_back({V, &Use});
  }
  return Result;
}

} // namespace cmem::races
