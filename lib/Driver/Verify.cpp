//===- Verify.cpp - Computed banks beside built ones ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Verify.h"
#include "cmem/Binary/Binary.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include <map>

using namespace llvm;

namespace cmem {

static sys::TimePoint<> timeOf(StringRef Path) {
  sys::fs::file_status Status;
  return sys::fs::status(Path, Status) ? sys::TimePoint<>()
                                       : Status.getLastModificationTime();
}

/// The built units to compare \p B with, or why there are none.
static Expected<Codebase> readObject(const Bank &B, const Codebase &Code,
                                     const std::string &Object) {
  if (Object.empty())
    return makeError("the build names no object for it");
  std::string Name = displayPath(Object);
  if (!sys::fs::exists(Object))
    return makeError(Name + " has not been built");
  sys::TimePoint<> BuiltAt = timeOf(Object);
  for (unsigned Member : B.Units) {
    std::vector<SourceFile> Sources = Code.Units[Member].Sources;
    Sources.push_back({Code.Units[Member].File});
    for (const SourceFile &Source : Sources)
      if (timeOf(Source.Path) > BuiltAt)
        return makeError(Name + " is older than " + displayPath(Source.Path));
  }
  Expected<BuiltFile> File = readBuiltCode(Object);
  if (!File)
    return makeError(Name + " cannot be read: " + toString(File.takeError()));
  for (const UnitSummary &U : File->Units)
    if (U.fault())
      return makeError("in " + Name + ", " + U.fault()->Message);
  return Codebase{std::move(File->Units)};
}

/// "'a' takes 8 bytes there, not 4".
static std::string firstDifference(const Layout &Computed,
                                   const Layout &Built) {
  std::map<StringRef, std::pair<uint64_t, uint64_t>> Sizes;
  for (const Slot &S : Computed.Slots)
    Sizes[S.Var->Identifier].first += S.Var->Bytes;
  for (const Slot &S : Built.Slots)
    Sizes[S.Var->Identifier].second += S.Var->Bytes;
  for (const auto &[Name, Both] : Sizes)
    if (Both.first != Both.second && !Name.starts_with("("))
      return quote(Name) + " takes " + counted(Both.second, "byte") +
             " there, not " + grouped(Both.first);
  return "the padding differs";
}

/// Empty if they agree for \p Own's target.
static Expected<std::string> compare(const TargetLayout &Own,
                                     const Banks &Built, StringRef Object) {
  static const Layout Empty;
  // A final link holds other banks too, and Clang embeds nothing for no code.
  SmallVector<const Layout *> Candidates;
  bool HasCode = false;
  for (const Bank &B : Built.OfUnits) {
    for (const TargetLayout &Each : B.ByTarget) {
      HasCode = true;
      if (Each.For.Arch == Own.For.Arch)
        Candidates.push_back(&Each.Contents);
    }
  }
  if (!HasCode)
    Candidates.push_back(&Empty);
  if (Candidates.empty() && Own.For.IsAssembled)
    return makeError(displayPath(Object) + " has no code for " +
                     Own.For.name());
  if (Candidates.empty() || any_of(Candidates, [&](const Layout *L) {
        return Own.Contents.Least <= L->Bytes && L->Bytes <= Own.Contents.Most;
      }))
    return "";
  const Layout &Fullest = **max_element(
      Candidates, [](auto *A, auto *B) { return A->Bytes < B->Bytes; });
  return "for " + Own.For.name() + ", " + displayPath(Object) + " has " +
         counted(Fullest.Bytes, "byte") + " and the source gives " +
         grouped(Own.Contents.Bytes) + "; " +
         firstDifference(Own.Contents, Fullest);
}

static Expected<std::string> verify(const Bank &B, const Codebase &Code,
                                    const std::string &Object) {
  Expected<Codebase> Built = readObject(B, Code, Object);
  if (!Built)
    return Built.takeError();
  Banks Laid = layOutBanks(Linked(*Built));
  for (const TargetLayout &Own : B.ByTarget)
    if (Expected<std::string> Difference = compare(Own, Laid, Object);
        !Difference || !Difference->empty())
      return Difference;
  return "";
}

Verification verifyBanks(const Report &R, ArrayRef<std::string> Objects) {
  assert(Objects.size() == R.Code.Units.size());
  Verification Result;
  for (const Bank &B : concat<const Bank>(R.Laid.OfUnits, R.Laid.OfLinks)) {
    auto IsSource = [&](unsigned Unit) {
      return R.Code.Units[Unit].Mode.Input == InputKind::Cuda;
    };
    if (!R.shows(B) || none_of(B.Units, IsSource))
      continue;
    Gap Found{Gap::SizeDiffers,
              {B.Link ? "" : R.Code.Units[B.Units.front()].File},
              bankName(B, R.Code) + ": ",
              B.Link ? B.Link->Name : ""};
    Expected<std::string> Difference =
        verify(B, R.Code, B.Link ? B.Link->Output : Objects[B.Units.front()]);
    if (Difference && Difference->empty()) {
      ++Result.Agreeing;
      continue;
    }
    Found.What = Difference ? Gap::SizeDiffers : Gap::Unverified;
    Found.Subject += Difference ? *Difference : "";
    Found.Message +=
        Difference ? *Difference : toString(Difference.takeError());
    Result.Gaps.push_back(std::move(Found));
  }
  return Result;
}

} // namespace cmem
