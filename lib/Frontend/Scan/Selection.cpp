//===- Selection.cpp - Which units need a parse ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Frontend/Selection.h"

#include "cmem/Frontend/Mentions.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MathExtras.h"

namespace cmem {

/// No layout of the unit is larger.
static uint64_t mostBytes(const UnitSummary &U) {
  uint64_t Most = 0;
  for (const DevicePass &Pass : U.Passes) {
    uint64_t Bytes = 0;
    for (const Variable &V : Pass.Variables)
      Bytes = llvm::SaturatingAdd(Bytes, V.Bytes, 2 * V.Alignment);
    Most = std::max(Most, Bytes);
  }
  return Most;
}

/// What nvlink drops from a link that overflows depends on all its host code.
static std::vector<bool> inOverflowingLink(const Codebase &Code) {
  std::vector<bool> Result(Code.Units.size());
  for (const DeviceLink &Link : Code.Build.Links) {
    uint64_t Bytes = 0;
    for (unsigned Member : Link.Units)
      Bytes = llvm::SaturatingAdd(Bytes, mostBytes(Code.Units[Member]));
    for (unsigned Member : Link.Units)
      Result[Member] = Result[Member] || Bytes > BankBytes;
  }
  return Result;
}

Codebase assemble(std::vector<UnitRecord> &Records, BuildDescription Build,
                  bool TakeAll, function_ref<void(ArrayRef<unsigned>)> Parse) {
  Codebase Code;
  Code.Build = std::move(Build);
  std::vector<unsigned> Chosen, Waiting;
  for (auto [Index, Record] : llvm::enumerate(Records)) {
    Code.Units.push_back(Record.Scan.Outline);
    if (Record.mustBeParsed() ||
        (TakeAll && Record.Scan.Outline.State == Status::Analyzed))
      Chosen.push_back(Index);
    else if (Record.mayMatter())
      Waiting.push_back(Index);
  }

  Mentions Text;
  llvm::StringSet<> Sought;
  while (!Chosen.empty()) {
    Parse(Chosen);
    std::vector<StringRef> Names;
    for (unsigned Index : std::exchange(Chosen, {})) {
      Code.Units[Index] = *Records[Index].Parsed;
      for (const std::string &Name : Code.Units[Index].Wanted)
        if (Sought.insert(Name).second)
          Names.emplace_back(Name);
    }

    std::vector<bool> Overflows = inOverflowingLink(Code);
    // By whether a definition is wanted too, which it is only under -rdc.
    llvm::StringMap<bool> Verdicts[2];
    auto NamesAny = [&](const SourceFile &File, bool Relocatable) {
      auto [Verdict, IsNew] = Verdicts[Relocatable].try_emplace(File.Path);
      if (IsNew)
        Verdict->second = llvm::any_of(Names, [&](StringRef Name) {
          return Text.has(File.Path, Name,
                          Relocatable ? Mentions::InCode : Mentions::Used);
        });
      return Verdict->second;
    };
    llvm::erase_if(Waiting, [&](unsigned Index) {
      const ScanResult &Scan = Records[Index].Scan;
      bool Matters =
          Overflows[Index] || (Scan.PastesNames && !Names.empty()) ||
          llvm::any_of(Scan.Outline.Sources, [&](const SourceFile &File) {
            return NamesAny(File, Scan.Outline.Mode.Relocatable);
          });
      if (Matters)
        Chosen.push_back(Index);
      return Matters;
    });
  }
  return Code;
}

} // namespace cmem
