//===- Liveness.cpp - Which variables a link keeps ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Liveness.h"

namespace cmem {

bool dropsDeadVariables(const Bank &B, const Codebase &Code) {
  auto AnyUnit = [&](auto Holds) {
    return llvm::any_of(B.Units,
                        [&](unsigned U) { return Holds(Code.Units[U]); });
  };
  return !B.Link->Debug && B.Link->TakesHostCode != true &&
         !AnyUnit([](const UnitSummary &U) { return U.Mode.Unoptimized; }) &&
         AnyUnit([](const UnitSummary &U) {
           // Only nvcc's objects tell the linker what the host refers to.
           return U.Mode.Rules == Compiler::Nvcc && !U.Mode.Standalone &&
                  llvm::any_of(U.Host.Launches,
                               [](const Launch &L) { return !L.IsSupposed; });
         });
}

void Liveness::mark(PassRef At, StringRef Symbol, bool IsCertain) {
  const Variable *V = Code.pass(At).find(Symbol);
  if (!V)
    return;
  auto [Known, IsNew] = Live.try_emplace(keyOf(At, *V), IsCertain);
  if (!IsNew && (Known->second || !IsCertain))
    return;
  Known->second = IsCertain;
  // The initialiser may be in another unit than the use.
  for (PassRef Other : V->Link == Linkage::Local ? ArrayRef(At) : Passes)
    if (const Variable *Defined = Code.pass(Other).find(Symbol))
      for (const std::string &Pointee : Defined->PointsTo)
        mark(Other, Pointee, IsCertain);
}

void Liveness::markNamedByHost(PassRef At) {
  const DevicePass &Pass = Code.pass(At);
  std::vector<const Variable *> Named;
  for (const HostUse *Use : Link.hostOf(At.Unit).Uses)
    Named.push_back(Pass.find(Use->Symbol));
  for (const Variable &V : Pass.Variables) {
    // A host function in cuRAND's header names its table.
    if (V.OnDevice.IsHeldByGlobal ||
        StringRef(V.Identifier).starts_with("__cr_lgamma"))
      Named.push_back(&V);
    for (const std::string &Pointee : V.PointsTo)
      Named.push_back(IsOptimized ? Pass.find(Pointee) : nullptr);
  }
  llvm::erase(Named, nullptr);
  for (const Variable &V : Pass.Variables) {
    if (llvm::none_of(Named, [&](const Variable *Other) {
          // The pattern takes in specialisations, and a static's longer names.
          return Other == &V ||
                 (IsOptimized && Other->Link == V.Link &&
                  (V.Link == Linkage::Local
                       ? StringRef(V.Identifier).ends_with(Other->Identifier)
                       : V.Where == Other->Where));
        }))
      continue;
    mark(At, V.Symbol, true);
    NamedByHost.insert(keyOf(At, V));
  }
}

void Liveness::markRead(PassRef At, const DeviceUse &Use) {
  const Variable *V = Code.pass(At).find(Use.Symbol);
  // What the host never names is as good as const to the optimiser.
  if (!V || Use.IsFolded || (IsOptimized && Use.IsFixed))
    return;
  // Unrolling a loop turns the reads of a const table into literals.
  bool MayFold = (IsOptimized || V->Form.hasFixedValue()) &&
                 llvm::none_of(Code.Reads, [&](const Read &R) {
                   return llvm::is_contained(Passes, R.VariableIn) &&
                          R.Symbol == Use.Symbol &&
                          R.Source == AddressSource::RunTime;
                 });
  // From sm_100, so does any read of a table of zeros.
  MayFold |= IsOptimized && V->Form.IsAllZero &&
             Code.pass(At).Targets.back().Arch >= FoldsZeroTables;
  mark(At, Use.Symbol, !MayFold);
}

Liveness::Liveness(const Linked &Link, ArrayRef<PassRef> Passes,
                   bool IsOptimized)
    : Link(Link), Code(Link.Code), Passes(Passes), IsOptimized(IsOptimized) {
  LinkedProgram Program(Link.Files, Passes);
  std::vector<DeviceFunction> Launched;
  for (PassRef At : Passes) {
    markNamedByHost(At);
    // Which kernels of built code are launched is not known.
    if (const UnitSummary &U = Code.Units[At.Unit]; U.isBuilt())
      for (PassRef In : Passes)
        for (const Variable &V : Code.pass(In).Variables)
          if (In == At || llvm::binary_search(U.Imports, V.Identifier))
            mark(In, V.Symbol, /*IsCertain=*/false);
    for (const Launch &Each : Code.Units[At.Unit].Host.Launches) {
      if (Each.IsSupposed)
        continue;
      llvm::append_range(Launched, Program.find(At, Each.Kernel));
      // The optimiser's pattern takes in overloads and instantiations.
      for (PassRef In : IsOptimized ? Passes : ArrayRef<PassRef>())
        for (const EntryPoint &Entry : Code.pass(In).Entries)
          if ((In == At || Entry.Link != Linkage::Local) && Entry.IsKernel &&
              StringRef(Each.Kernel)
                  .contains(std::to_string(Entry.Identifier.size()) +
                            Entry.Identifier))
            Launched.push_back({In, &Entry});
    }
  }
  for (auto [At, Entry] : Program.closure(Launched))
    for (const DeviceUse &Use : Entry->Uses)
      markRead(At, Use);
}

} // namespace cmem
