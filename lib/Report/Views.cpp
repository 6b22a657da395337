//===- Views.cpp - Lists that several formats show ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Views.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/Path.h"

namespace cmem {

bool Report::isInFocus(StringRef File) const {
  return Focus.empty() || llvm::any_of(Focus, [&](StringRef Path) {
           return isWithin(File, Path);
         });
}

std::vector<const ReportedGap *> leadingGaps(const Report &R) {
  std::vector<const ReportedGap *> Leading;
  for (const ReportedGap &G : R.Gaps)
    if (!G.Unit || Leading.empty() || Leading.back()->Unit != G.Unit)
      Leading.push_back(&G);
  return Leading;
}

std::vector<Read> shownReads(const Report &R) {
  std::map<std::tuple<Location, std::string, std::string>, Read> Worst;
  for (Read Each : R.Code.Reads) {
    if (const Variable *V = R.Code.variableOf(Each);
        V && Each.Where.File.empty())
      Each.Where = V->Where;
    if (Each.Source == AddressSource::Literals || Each.Where.File.empty() ||
        !R.shows(Each.Where, Each.KernelIn.Unit) ||
        (Each.IsParameter && !R.Options[Each.KernelIn.Unit].needsParameters()))
      continue;
    Read &Known = Worst
                      .try_emplace({Each.Where, R.Code.variableName(Each),
                                    R.Code.kernelName(Each)},
                                   Each)
                      .first->second;
    if (std::pair(Each.Result, Each.Ways) > std::pair(Known.Result, Known.Ways))
      Known = Each;
  }
  auto Reads = llvm::make_second_range(Worst);
  return {Reads.begin(), Reads.end()};
}

std::vector<const Bank *> shownBanks(const Report &R) {
  std::vector<const Bank *> Shown = R.Laid.real();
  llvm::erase_if(
      Shown, [&](const Bank *B) { return !B->First.Bytes || !R.shows(*B); });
  llvm::stable_sort(Shown, [](const Bank *A, const Bank *B) {
    return A->bytes() > B->bytes();
  });
  return Shown;
}

static std::vector<Subtotal>
totalsBy(const Report &R,
         function_ref<std::string(const UnitSummary &)> NameOf) {
  std::map<std::string, Subtotal> ByName;
  for (unsigned Index : R.Laid.Summed) {
    std::string Name = NameOf(R.Code.Units[Index]);
    if (Name.empty() || !R.ShowsUnit[Index])
      continue;
    Subtotal &Sum = ByName.try_emplace(Name, Subtotal{Name}).first->second;
    ++Sum.Units;
    Sum.Bytes = llvm::SaturatingAdd(Sum.Bytes, R.Laid.OfUnits[Index].bytes());
  }
  auto Found = llvm::make_second_range(ByName);
  std::vector<Subtotal> Totals(Found.begin(), Found.end());
  llvm::stable_sort(Totals, [](const Subtotal &A, const Subtotal &B) {
    return A.Bytes > B.Bytes;
  });
  return Totals;
}

std::vector<Subtotal> totalsByLibrary(const Report &R) {
  return totalsBy(R, [](const UnitSummary &U) { return U.Library; });
}

std::vector<Subtotal> totalsByDirectory(const Report &R) {
  return totalsBy(R, [](const UnitSummary &U) {
    std::string Directory =
        llvm::sys::path::parent_path(displayPath(U.File)).str();
    return Directory.empty() ? "." : Directory;
  });
}

std::vector<DivergentVariable> divergentVariables(const Report &R) {
  std::map<std::pair<Location, std::string>, std::vector<const Finding *>>
      Grouped;
  for (const Finding &F : R.Findings)
    if (F.Read && F.Level != Severity::Remark)
      Grouped[{F.Var ? F.Var->Where : F.Where, F.Subject}].push_back(&F);
  std::multimap<std::pair<unsigned, size_t>, DivergentVariable, std::greater<>>
      Ranked;
  for (auto &[Key, Reads] : Grouped) {
    const Divergence &Worst =
        *(*llvm::max_element(Reads, [](const Finding *A, const Finding *B) {
           return A->Read->Ways < B->Read->Ways;
         }))->Read;
    Ranked.insert({{Worst.Ways, Reads.size()},
                   {Key.second, Key.first, unsigned(Reads.size()),
                    (Worst.IsExact ? "" : "up to ") + grouped(Worst.Ways)}});
  }
  auto Variables = llvm::make_second_range(Ranked);
  return {Variables.begin(), Variables.end()};
}

} // namespace cmem
