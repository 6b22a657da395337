//===- AssumedRdc.cpp - Code that only -rdc can build ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Link/AssumedRdc.h"
#include "cmem/Link/Programs.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cmem {

std::vector<std::string> findRelocatable(ArrayRef<UnitRecord> Records,
                                         std::vector<Gap> &Gaps) {
  Codebase Code;
  for (const UnitRecord &Record : Records)
    Code.Units.push_back(Record.Scan.Outline);
  Programs Files(Code);
  std::set<std::string> Found;
  for (auto [Unit, Record] : enumerate(Records)) {
    StringRef Own = Code.pathOf(Unit), Root = sys::path::parent_path(Own);
    std::string Sign =
        Record.Scan.LaunchesOnDevice ? "launches a kernel from a kernel" : "";
    std::set<std::string> Needed = {Own.str()};
    for (const std::string &Name : Record.Scan.DeviceImports) {
      auto Definers =
          filter_to_vector(seq(Code.fileCount()), [&](unsigned Other) {
            return Code.pathOf(Other) != Own &&
                   binary_search(Code.Units[Other].Defines, Name);
          });
      for (unsigned Other : Files.bind(Unit, Definers).Files) {
        Needed.insert(Code.pathOf(Other));
        if (Sign.empty())
          Sign = "calls " + quote(Name) + " of " +
                 displayPath(Code.pathOf(Other)) + " on the device";
        while (!isWithin(Code.pathOf(Other), Root))
          Root = sys::path::parent_path(Root);
      }
    }
    if (Sign.empty() || Code.Units[Unit].Mode.Relocatable)
      continue;
    // A build seldom gives the flag to only a part of one program's directory.
    for (unsigned Other : seq(Code.fileCount()))
      if (isWithin(Code.pathOf(Other), Root) &&
          Files.areLikelyToMeet(Unit, Other))
        Needed.insert(Code.pathOf(Other));
    if (!Found.count(Own.str()))
      Gaps.push_back({Gap::AssumedRdc,
                      {Own.str()},
                      "-rdc=true for " + counted(Needed.size(), "unit") +
                          ", since " + displayPath(Own) + " " + Sign});
    Found.merge(Needed);
  }
  return {Found.begin(), Found.end()};
}

} // namespace cmem
