//===- Program.cpp - The host functions of all units, joined --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Program.h"
#include <set>

using namespace llvm;

namespace cmem::races {

static void forEachGlobal(const Term &T,
                          function_ref<void(const Term &)> Visit) {
  if (T.What == Term::Global)
    Visit(T);
  for (const Term &Part : T.Parts)
    forEachGlobal(Part, Visit);
}

static void
forEachGlobal(const HostFunction &F,
              function_ref<void(const Step &, const Term &)> Visit) {
  for (const FlowBlock &Block : F.Blocks)
    for (const Step &S : Block.Steps)
      for (const Term &Argument : S.Arguments)
        forEachGlobal(Argument, [&](const Term &T) { Visit(S, T); });
}

/// A summary is a file, and may have been damaged.
static bool isWellFormed(const HostFunction &F) {
  return !F.Blocks.empty() && all_of(F.Blocks, [&](const FlowBlock &Block) {
    return (!Block.IsLoop || Block.Next.size() == 2) &&
           all_of(Block.Next,
                  [&](unsigned To) { return To < F.Blocks.size(); });
  });
}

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

Program::Program(const Codebase &Code, ConstantFinder FindConstant)
    : Code(Code), FindConstant(FindConstant) {
  std::vector<Function> All;
  for (auto [Unit, U] : enumerate(Code.Units)) {
    for (const HostFunction &F : U.Host.Functions)
      if (isWellFormed(F))
        Functions[F.Symbol].push_back(
            All.emplace_back(Function{&F, unsigned(Unit)}));
    for (const HostUse &Use : U.Host.Uses)
      if (Use.What == HostUse::Escape || Use.What == HostUse::DeviceAddress)
        FilledUnseen.insert(FindConstant(Unit, Use.Symbol));
  }
  for (auto [Index, OfFile] : enumerate(Code.HostFunctions))
    for (const HostFunction &F : OfFile)
      if (isWellFormed(F))
        Functions[F.Symbol].push_back(All.emplace_back(
            Function{&F, unsigned(Code.Units.size() + Index)}));
  DenseSet<const HostFunction *> Called;
  for (const Function &F : All)
    forEachGlobal(*F.Graph, [&](const Step &S, const Term &T) {
      if ((S.What == Step::Call || S.What == Step::Spawn) &&
          &T == S.Arguments.data())
        Called.insert(function(F.Unit, T.Name).Graph);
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

void Program::findUploads(const Function &From,
                          DenseSet<const HostFunction *> &Seen,
                          Reach &Into) const {
  if (!From.Graph || !Seen.insert(From.Graph).second)
    return;
  forEachGlobal(*From.Graph, [&](const Step &, const Term &T) {
    if (const Variable *V = FindConstant(From.Unit, T.Name))
      Into.insert(V);
    else
      findUploads(function(From.Unit, T.Name), Seen, Into);
  });
}

std::vector<Function> Program::roots() const {
  std::vector<Function> Found;
  // In the default stream of one thread, only a first upload can come too late.
  for (const Function &F : make_first_range(Roots))
    if (F.Graph->Symbol == "main" || Concurrent.contains(F.Graph))
      Found.push_back(F);
  return Found;
}

bool Program::isFilledOnlyBy(const Function &Root, const Variable &V) const {
  return Root.Graph->Symbol == "main" && !V.Form.IsInitialized &&
         !V.Form.IsExternC && !FilledUnseen.contains(&V) &&
         none_of(Roots, [&](const auto &Other) {
           return Other.first.Graph != Root.Graph && Other.second.contains(&V);
         });
}

Function Program::function(unsigned Unit, StringRef Symbol) const {
  auto Found = Functions.find(Symbol);
  if (Found == Functions.end())
    return {};
  Function Other;
  bool IsAmbiguous = false;
  for (const Function &Each : Found->second) {
    if (Each.Unit == Unit)
      return Each;
    if (Each.Graph->IsLocal || Each.Graph->IsInline)
      continue;
    IsAmbiguous |= Other.Graph != nullptr;
    Other = Each;
  }
  return IsAmbiguous ? Function() : Other;
}

const Kernel &Program::kernel(unsigned Unit, StringRef Symbol) {
  auto [Found, IsNew] = Kernels.try_emplace({Unit, Symbol.str()});
  if (!IsNew)
    return Found->second;
  std::vector<LinkedCalls::Function> Own, Others;
  std::vector<PassRef> Relocatable;
  for (auto [Index, U] : enumerate(Code.Units)) {
    if (U.Passes.empty())
      continue;
    PassRef At{unsigned(Index), unsigned(U.Passes.size() - 1)};
    if (U.Mode.Relocatable)
      Relocatable.push_back(At);
    for (const EntryPoint &Entry : U.Passes.back().Entries)
      if (Entry.Symbol == Symbol &&
          (Index == Unit || Entry.Link != Linkage::Local))
        (Index == Unit ? Own : Others).emplace_back(At, &Entry);
  }
  if (Own.empty() && Others.size() == 1 &&
      (Unit >= Code.Units.size() ||
       is_contained(Code.Units[Unit].Host.ExternalKernels, Symbol)))
    Own = Others;
  Kernel &Result = Found->second;
  for (auto [At, Entry] : LinkedCalls(Code, Relocatable).closure(Own)) {
    if (Result.Name.empty())
      Result.Name = Entry->Name;
    for (const DeviceUse &Use : Entry->Uses)
      if (const Variable *V = FindConstant(At.Unit, Use.Symbol);
          V && !Use.IsFolded)
        Result.Reads.emplace_back(V, Use.Bytes >= V->Bytes);
  }
  return Result;
}

} // namespace cmem::races
