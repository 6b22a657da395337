//===- Renames.cpp - The same finding under other names -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A name was changed only if the old one is gone. So a second kernel, or a
/// second table, is never taken for the first, and each entry still accounts
/// for one finding.
///
//===----------------------------------------------------------------------===//

#include "Terms.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cmem {

static bool isInWord(char C) { return isAlnum(C) || C == '_'; }

/// The words of \p Text and what lies between them, without any qualifier.
static SmallVector<StringRef> piecesOf(StringRef Text) {
  SmallVector<StringRef> Pieces;
  while (!Text.empty()) {
    StringRef Piece =
        Text.take_front(std::max<size_t>(Text.take_while(isInWord).size(), 1));
    Text = Text.drop_front(Piece.size());
    if (!isInWord(Piece.front()) || !Text.consume_front("::"))
      Pieces.push_back(Piece);
  }
  return Pieces;
}

/// Whether the texts agree, but for names that \p MayChange.
static bool hasSameShape(StringRef Old, StringRef Now,
                         function_ref<bool(StringRef)> MayChange) {
  auto IsName = [](StringRef Piece) {
    return isInWord(Piece.front()) && !isDigit(Piece.front());
  };
  return equal(piecesOf(Old), piecesOf(Now),
               [&](StringRef Before, StringRef After) {
                 return Before == After ||
                        (IsName(Before) && IsName(After) && MayChange(Before));
               });
}

bool isRenamedCause(StringRef Old, StringRef Now, StringRef Source) {
  SmallVector<StringRef> Words = piecesOf(Source);
  return hasSameShape(Old, Now, [&](StringRef Name) {
    return !Words.empty() && !is_contained(Words, Name) &&
           !Old.split(' ').first.contains(("-" + Name).str());
  });
}

Renames::Renames(const Report &R, const BaselineFile &Old) {
  for (const UnitSummary &U : R.Code.Units) {
    for (const DevicePass &Pass : U.Passes) {
      for (const Variable &V :
           concat<const Variable>(Pass.Variables, Pass.Globals))
        Current.insert(V.Name);
      for (const EntryPoint &Entry : Pass.Entries)
        Current.insert(Entry.Name);
      for (const Signature &Kernel : Pass.Signatures)
        Current.insert(Kernel.Name);
    }
  }
  for (const BaselineFile::Size &Each : Old.Sizes)
    Recorded.insert(Each.Symbol);
  for (const BaselineFile::KnownFinding &Each : Old.Findings)
    for (const KernelShare &Kernel : Each.Kernels)
      Recorded.insert(Kernel.Name);
}

/// The old name is gone, and the new one was not there.
bool Renames::isRenamed(StringRef Old, StringRef Now) const {
  return Old == Now || (!Current.contains(Old) && !Recorded.contains(Now) &&
                        hasSameShape(Old, Now, [](StringRef) { return true; }));
}

bool Renames::explain(BaselineFile::KnownFinding &Old,
                      const BaselineFile::KnownFinding &Now) const {
  // What the language names cannot have been renamed.
  auto IsOwn = [](StringRef Name) {
    return Name != "threadIdx" && Name != "blockIdx";
  };
  if (Old.Check != Now.Check || !isRenamed(Old.Symbol, Now.Symbol) ||
      !(Old.Expression.empty()
            ? hasSameShape(Old.Code, Now.Code, IsOwn)
            : hasSameShape(Old.Expression, Now.Expression, IsOwn)))
    return false;
  auto Has = [](ArrayRef<KernelShare> Kernels, StringRef Name) {
    return any_of(Kernels,
                  [&](const KernelShare &Each) { return Each.Name == Name; });
  };
  for (const KernelShare &After : Now.Kernels)
    for (KernelShare &Before : Old.Kernels)
      if (!Has(Old.Kernels, After.Name) && !Has(Now.Kernels, Before.Name) &&
          Before.Ways >= After.Ways && isRenamed(Before.Name, After.Name))
        Before.Name = After.Name;
  return true;
}

} // namespace cmem
