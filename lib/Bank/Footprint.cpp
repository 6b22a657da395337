//===- Footprint.cpp - The constants that a kernel can read ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Bank/Bank.h"
#include <map>

namespace cmem {

static Footprint measure(const Codebase &Code, const LinkedProgram &Program,
                         PassRef At, const EntryPoint &Kernel) {
  std::map<std::pair<std::string, unsigned>, uint64_t> Covered;
  for (auto [In, Entry] : Program.closure({{At, &Kernel}})) {
    for (const DeviceUse &Use : Entry->Uses) {
      const Variable *V = Code.pass(In).find(Use.Symbol);
      if (!V || Use.IsFolded ||
          (V->Form.IsDefinition && V->InBank == Presence::Absent))
        continue;
      uint64_t &Bytes =
          Covered[{V->Name, V->Link == Linkage::Local ? In.Unit + 1 : 0}];
      Bytes = std::min(Bytes + Use.Bytes, V->Bytes);
    }
  }
  Footprint Result{At.Unit, &Kernel};
  for (auto &[Key, Bytes] : Covered) {
    Result.Variables.push_back(Key.first);
    Result.Bytes += Bytes;
  }
  return Result;
}

std::vector<Footprint> footprintsOf(const Linked &Link) {
  std::map<std::tuple<unsigned, Location, StringRef>, Footprint> Largest;
  for (const LinkedProgram &Program : Link.programs()) {
    for (PassRef At : Program.passes()) {
      for (const EntryPoint &Entry : Link.Code.pass(At).Entries) {
        if (!Entry.IsKernel)
          continue;
        Footprint Own = measure(Link.Code, Program, At, Entry);
        Footprint &Known = Largest[{At.Unit, Entry.Where, Entry.Symbol}];
        if (Own.Bytes > Known.Bytes)
          Known = std::move(Own);
      }
    }
  }

  std::vector<Footprint> Footprints;
  for (Footprint &Each : llvm::make_second_range(Largest))
    if (Each.Bytes)
      Footprints.push_back(std::move(Each));
  return Footprints;
}

} // namespace cmem
