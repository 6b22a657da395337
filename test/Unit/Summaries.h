//===- Summaries.h - Hand-made unit summaries -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_TEST_UNIT_SUMMARIES_H
#define CMEM_TEST_UNIT_SUMMARIES_H

#include "cmem/Model/Codebase.h"

namespace cmem {

/// Adds a unit with one pass, for sm_90.
inline UnitSummary &addUnit(Codebase &Code, StringRef File,
                            bool Relocatable = false) {
  UnitSummary &Unit = Code.Units.emplace_back();
  Unit.File = File;
  Unit.Mode.Relocatable = Relocatable;
  Unit.Passes.push_back({{{90}}});
  Code.Build.KnowsRdc = true;
  return Unit;
}

/// Defines it on the unit's next line.
inline Variable &addTable(UnitSummary &Unit, StringRef Name,
                          uint64_t Bytes = 4) {
  std::vector<Variable> &All = Unit.Passes.back().Variables;
  Variable &V = All.emplace_back();
  V.Name = V.Identifier = V.Symbol = Name;
  V.Where = {Unit.File, unsigned(All.size()), 20};
  V.Bytes = Bytes;
  return V;
}

inline EntryPoint &addKernel(UnitSummary &Unit, StringRef Name) {
  Unit.Defines.push_back(Name.str());
  llvm::sort(Unit.Defines);
  return Unit.Passes.back().Entries.emplace_back(
      EntryPoint{Name.str(), Name.str(), Name.str()});
}

} // namespace cmem

#endif // CMEM_TEST_UNIT_SUMMARIES_H
