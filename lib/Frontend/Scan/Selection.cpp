//===- Selection.cpp - Which units need a parse ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Frontend/Selection.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MathExtras.h"
#include <set>

namespace cmem {

/// No layout of the unit is larger.
static uint64_t mostBytes(const UnitSummary &U) {
  uint64_t Most = 0;
  for (const DevicePass &Pass : U.Passes) {
    uint64_t Bytes = 0;
    for (const Variable &V : Pass.Variables)
      Bytes = llvm::SaturatingAdd(Bytes, V.Bytes,
                                  2 * std::max(V.Alignment, V.LoadAlignment));
    Most = std::max(Most, Bytes);
  }
  return Most;
}

/// What is dropped from a link that overflows, or is optimised, depends on all
/// its host code.
static std::vector<bool> inLinkThatDrops(const Codebase &Code) {
  std::vector<bool> Result(Code.Units.size());
  for (const DeviceLink &Link : Code.Build.Links) {
    uint64_t Bytes = 0;
    for (unsigned Member : Link.Units)
      Bytes = llvm::SaturatingAdd(Bytes, mostBytes(Code.Units[Member]));
    if (Link.TakesHostCode != true &&
        Bytes > (Link.LinkTimeOptimized ? 0 : BankBytes))
      for (unsigned Member : Link.Units)
        Result[Member] = true;
  }
  return Result;
}

static bool supplies(const ScanResult &Scan,
                     const std::set<std::string> &Wanted) {
  auto IsWanted = [&](const std::string &Name) { return Wanted.count(Name); };
  return llvm::any_of(Scan.Outline.Imports, IsWanted) ||
         llvm::any_of(Scan.Exports, IsWanted) ||
         (!Wanted.empty() && llvm::is_contained(Scan.Exports, AnyName));
}

/// The `__device__` variables that no device code names. No rule of order has a
/// reader for them.
static llvm::StringSet<> unnamedGlobals(const Codebase &Code) {
  llvm::StringSet<> Declared, Named;
  for (const UnitSummary &U : Code.Units)
    for (const DevicePass &Pass : U.Passes) {
      for (const Variable &V : Pass.Globals)
        Declared.insert(V.Symbol);
      for (const Variable &V : Pass.Variables)
        Named.insert(V.Symbol);
      for (const EntryPoint &Entry : Pass.Entries)
        for (const DeviceUse &Use : Entry.Uses)
          Named.insert(Use.Symbol);
    }
  for (StringRef Symbol : Named.keys())
    Declared.erase(Symbol);
  return Declared;
}

/// Adds the functions that upload. If streams or threads make the order of
/// their calls matter, also adds those through which other units reach them.
static void addCallers(const Codebase &Code, std::set<std::string> &Wanted) {
  llvm::StringSet<> Leading, Unnamed = unnamedGlobals(Code);
  for (const UnitSummary &U : Code.Units) {
    if (llvm::all_of(U.Host.Uses, [&](const HostUse &Use) {
          return Unnamed.contains(Use.Symbol) || !Use.reachesDevice();
        }))
      continue;
    Wanted.insert(U.Host.Uploaders.begin(), U.Host.Uploaders.end());
    if (llvm::any_of(U.Host.Functions,
                     std::mem_fn(&HostFunction::mayBeConcurrent)))
      for (const HostFunction &F : U.Host.Functions)
        if (llvm::is_contained(U.Host.Uploaders, F.Identifier))
          Leading.insert(F.Symbol);
  }
  for (size_t Before = 0;
       std::exchange(Before, Leading.size()) != Leading.size();)
    for (const UnitSummary &U : Code.Units)
      for (const HostFunction &F : U.Host.Functions)
        F.forEachGlobal([&](const Step &, const Term &T) {
          if (Leading.contains(T.Name) && Leading.insert(F.Symbol).second &&
              F.isExported() && F.Symbol != "main")
            Wanted.insert(F.Identifier);
        });
}

Codebase assemble(std::vector<UnitRecord> &Records, BuildDescription Build,
                  bool TakeAll, function_ref<void(ArrayRef<unsigned>)> Parse) {
  Codebase Code;
  Code.Build = std::move(Build);
  std::vector<unsigned> Chosen, Waiting, Idle;
  for (auto [Index, Record] : llvm::enumerate(Records)) {
    Code.Units.push_back(Record.Scan.Outline);
    if (Record.Scan.canBeParsed())
      (Record.mustBeParsed() ? Chosen
       : Record.mayMatter()  ? Waiting
                             : Idle)
          .push_back(Index);
  }
  auto Take = [&](unsigned Index) -> UnitContents & {
    assert(Records[Index].Parsed && "Parse must parse what it is given");
    return static_cast<UnitContents &>(Code.Units[Index]) =
               *std::exchange(Records[Index].Parsed, std::nullopt);
  };

  std::set<std::string> Wanted;
  do {
    Parse(Chosen);
    for (unsigned Index : std::exchange(Chosen, {}))
      for (const std::string &Name : Take(Index).Wanted)
        Wanted.insert(Name);
    addCallers(Code, Wanted);
    std::vector<bool> Drops = inLinkThatDrops(Code);
    llvm::erase_if(Waiting, [&](unsigned Index) {
      bool Matters = Drops[Index] || supplies(Records[Index].Scan, Wanted);
      if (Matters)
        Chosen.push_back(Index);
      return Matters;
    });
  } while (!Chosen.empty());
  if (!TakeAll)
    return Code;

  llvm::append_range(Idle, Waiting);
  Parse(Idle);
  for (unsigned Index : Idle) {
    // An error hides nothing in a unit whose tokens hold nothing.
    uint64_t Before = mostBytes(Code.Units[Index]);
    UnitContents &Parsed = Take(Index);
    // Nothing leads from its host code to an upload.
    Parsed.Host.Functions.clear();
    if (mostBytes(Code.Units[Index]) == Before)
      llvm::erase_if(Parsed.Gaps,
                     [](const Gap &G) { return G.What == Gap::Partial; });
  }
  return Code;
}

} // namespace cmem
