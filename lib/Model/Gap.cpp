//===- Gap.cpp - What a run did not see, decide or know -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Model/Gap.h"
#include "llvm/Support/Regex.h"

namespace cmem {

Gap gapAt(Gap::Kind What, const Location &Where, const Twine &Message) {
  Gap Result{What, Where, Message.str(), Message.str()};
  // Clang names a lambda or an unnamed type by its place.
  static const llvm::Regex Place(" at [^)]*:[0-9]+:[0-9]+");
  while (Place.match(Result.Subject))
    Result.Subject = Place.sub("", Result.Subject);
  if (Where.Line)
    Result.Message =
        (displayLine(Where) + ":" + Twine(Where.Column) + ": " + Message).str();
  return Result;
}

void addGap(std::vector<Gap> &Gaps, Gap New) {
  if (!llvm::is_contained(Gaps, New))
    Gaps.push_back(std::move(New));
}

const Gap *findGap(ArrayRef<Gap> Gaps, Gap::Kind What, StringRef Name) {
  const Gap *Found = llvm::find_if(Gaps, [&](const Gap &G) {
    return G.What == What && (Name.empty() || G.names(Name));
  });
  return Found == Gaps.end() ? nullptr : Found;
}

} // namespace cmem
