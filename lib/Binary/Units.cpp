//===- Units.cpp - A unit for each fatbin ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Units.h"

using namespace llvm;

namespace cmem::binary {

static bool isSameBank(const DevicePass &A, const DevicePass &B) {
  return llvm::equal(A.Variables, B.Variables,
                     [](const Variable &L, const Variable &R) {
                       return std::tie(L.Symbol, L.Bytes, L.Alignment) ==
                              std::tie(R.Symbol, R.Bytes, R.Alignment);
                     });
}

void addImage(UnitSummary &U, Image New) {
  U.Mode.Relocatable |= New.IsRelocatable;
  append_range(U.Imports, New.Imports);
  auto Same = find_if(U.Passes, [&](const DevicePass &Pass) {
    return isSameBank(Pass, New.Pass);
  });
  if (Same == U.Passes.end()) {
    U.Passes.push_back(std::move(New.Pass));
    return;
  }
  append_range(Same->Targets, New.Pass.Targets);
  Same->CompilerBytes = std::max(Same->CompilerBytes, New.Pass.CompilerBytes);
  // Each target repeats most kernels.
  auto Key = [](const Signature &S) { return std::tie(S.Symbol, S.Bytes); };
  std::vector<Signature> &Kernels = Same->Signatures;
  std::move(New.Pass.Signatures.begin(), New.Pass.Signatures.end(),
            std::back_inserter(Kernels));
  sort(Kernels, [&](auto &A, auto &B) { return Key(A) < Key(B); });
  Kernels.erase(
      unique(Kernels, [&](auto &A, auto &B) { return Key(A) == Key(B); }),
      Kernels.end());
}

static Expected<Image> readEntry(const FatbinEntry &Entry, bool IsRelocatable,
                                 Allowance &Left) {
  if (Entry.What == FatbinEntry::LinkTimeIr)
    return makeError("it has only code for link-time optimisation");
  if (Entry.What != FatbinEntry::Cubin && Entry.What != FatbinEntry::Ptx)
    return makeError("an entry of kind " + Twine(Entry.What) +
                     " is not understood");
  SmallVector<char, 0> Storage;
  Expected<StringRef> Bytes = Entry.unpack(Storage, Left);
  if (!Bytes)
    return Bytes.takeError();
  return Entry.What == FatbinEntry::Cubin
             ? readCubin(*Bytes, Left)
             : readPtx(*Bytes, IsRelocatable, Left);
}

Expected<UnitSummary> readEntries(ArrayRef<FatbinEntry> Entries,
                                  bool IsRelocatable, Allowance &Left) {
  UnitSummary U;
  auto Has = [&](FatbinEntry::Kind What, const Target &For) {
    return any_of(Entries, [&](const FatbinEntry &Other) {
      return Other.What == What && Other.For.name() == For.name();
    });
  };
  std::vector<FatbinEntry> Ordered = Entries;
  stable_sort(Ordered,
              [](auto &A, auto &B) { return A.For.Arch < B.For.Arch; });
  if (Error Failure = Left.spendRecords(Ordered.size()))
    return Failure;
  U.Mode.Relocatable = IsRelocatable;
  for (const FatbinEntry &Entry : Ordered) {
    bool IsIr = Entry.What == FatbinEntry::LinkTimeIr;
    U.Mode.LinkTimeOptimized |= IsIr;
    U.Mode.AlsoAssembled |= IsIr && Has(FatbinEntry::Cubin, Entry.For);
    // A cubin says all that the PTX does, and PTX all that can be had of IR.
    if (((IsIr || Entry.What == FatbinEntry::Ptx) &&
         Has(FatbinEntry::Cubin, Entry.For)) ||
        (IsIr && Has(FatbinEntry::Ptx, Entry.For)))
      continue;
    Expected<Image> Read = readEntry(Entry, IsRelocatable, Left);
    if (!Read && Left.isSpent())
      return Read.takeError();
    if (!Read) {
      addGap(U.Gaps, gapAt(Gap::Partial, {},
                           "for " + Entry.For.name() + ", " +
                               toString(Read.takeError())));
      continue;
    }
    Read->Pass.Targets = {Entry.For};
    Read->Pass.Targets.front().IsAssembled =
        Entry.What == FatbinEntry::Cubin ||
        Has(FatbinEntry::LinkTimeIr, Entry.For);
    addImage(U, std::move(*Read));
  }
  return U;
}

} // namespace cmem::binary
