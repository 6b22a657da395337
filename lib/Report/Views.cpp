//===- Views.cpp - Lists that several formats show ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Views.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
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
    if (Each.Source == AddressSource::Literals || Each.IsGeneric ||
        Each.Where.File.empty() || !R.shows(Each.Where, Each.KernelIn.Unit) ||
        (Each.IsParameter && !R.Options[Each.KernelIn.Unit].needsParameters()))
      continue;
    Read &Known = Worst
                      .try_emplace({Each.Where, R.Code.variableName(Each),
                                    R.Code.kernelName(Each)},
                                   Each)
                      .first->second;
    auto RankOfCost = [](const Read &Of) {
      return std::tuple(Of.diverges(), Of.Cost && Of.Cost->TimeShare,
                        Of.Cost ? Of.Cost->share() : 0);
    };
    std::optional<ReadCost> Cost =
        (RankOfCost(Each) > RankOfCost(Known) ? Each : Known).Cost;
    if (std::pair(Each.Result, Each.Ways) > std::pair(Known.Result, Known.Ways))
      Known = Each;
    Known.Cost = Cost;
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

std::vector<KernelRow> shownKernels(const Report &R) {
  std::map<std::pair<unsigned, StringRef>, KernelRow> BySymbol;
  for (Footprint &F : footprintsOf(R.Link))
    BySymbol[{F.Unit, F.Kernel->Symbol}] = {F.Unit, F.Kernel->Name,
                                            F.Kernel->Where, F.Bytes,
                                            std::move(F.Variables)};
  for (auto [Unit, U] : llvm::enumerate(R.Code.Units)) {
    if (!R.Options[Unit].needsParameters() && !U.isBuilt())
      continue;
    for (const DevicePass &Pass : U.Passes) {
      for (const Signature &Kernel : Pass.Signatures) {
        KernelRow Blank{unsigned(Unit), Kernel.Name, Kernel.Where};
        std::optional<uint64_t> &Most =
            BySymbol.try_emplace({Unit, Kernel.Symbol}, Blank)
                .first->second.ParameterBytes;
        Most = std::max(Most.value_or(0), Kernel.Bytes);
      }
    }
  }
  std::vector<KernelRow> Rows;
  for (KernelRow &Row : llvm::make_second_range(BySymbol))
    if (R.ShowsUnit[Row.Unit])
      Rows.push_back(std::move(Row));
  llvm::stable_sort(Rows, [](const KernelRow &A, const KernelRow &B) {
    return std::tie(A.Unit, A.Where) < std::tie(B.Unit, B.Where);
  });
  return Rows;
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
  std::vector<DivergentVariable> Variables;
  for (ArrayRef<size_t> Group : groupByTable(R.Findings)) {
    DivergentVariable &V = Variables.emplace_back();
    for (size_t Index : Group) {
      const Finding &F = *V.Reads.emplace_back(&R.Findings[Index]);
      if (F.Read->Ways <= V.Ways)
        continue;
      V.Ways = F.Read->Ways;
      V.Addresses = (F.Read->IsExact ? "" : "up to ") + grouped(V.Ways);
    }
    V.Where = V.worst().Var ? V.worst().Var->Where : V.worst().Where;
  }
  return Variables;
}

/// \p V's worst read, with its impact and the count of the \p Hidden others.
static Finding leadOf(const DivergentVariable &V, size_t Hidden) {
  Finding Lead = V.worst();
  // Of each chain, the nearest step and the root.
  Lead.Notes.clear();
  ArrayRef<Note> Notes = V.worst().Notes;
  for (auto [Index, N] : llvm::enumerate(Notes))
    if (N.In == Note::None || !Index || Index + 1 == Notes.size() ||
        Notes[Index - 1].In != N.In || Notes[Index + 1].In != N.In)
      Lead.Notes.push_back(N);
  std::string Text =
      (quote(Lead.Subject) + " is of " + enumName(V.cost().Level) + " impact")
          .str();
  if (V.cost().Level == Impact::Low) {
    Text += ", so a move is unlikely to pay";
    // The nearest cause and the estimate are enough.
    if (Lead.Notes.size() > 2)
      Lead.Notes.erase(Lead.Notes.begin() + 1, Lead.Notes.end() - 1);
  }
  if (Hidden)
    Text += "; " + counted(Hidden, "more read") + " of it " +
            (Hidden > 1 ? "diverge" : "diverges");
  if (Hidden && V.cost().Cost)
    Text += ", and all together cost " + rounded(*V.cost().Cost);
  Lead.Notes.push_back({V.Where, Text});
  return Lead;
}

std::vector<Finding> overviewOf(const Report &R) {
  std::vector<Finding> Shown;
  for (const DivergentVariable &V : divergentVariables(R)) {
    auto Errors =
        llvm::filter_to_vector(llvm::drop_begin(V.Reads), [](const Finding *F) {
          return F->Level == Severity::Error;
        });
    Finding Lead = leadOf(V, V.Reads.size() - 1 - Errors.size());
    auto Twin = llvm::find_if(Shown, [&](const Finding &Other) {
      return Other.Where == Lead.Where && Other.Read->IsAmbiguous &&
             Lead.Read->IsAmbiguous && Other.Level == Lead.Level &&
             Lead.Level != Severity::Error;
    });
    if (Twin == Shown.end()) {
      Shown.push_back(std::move(Lead));
    } else {
      Twin->Notes.push_back(
          {Lead.Where, "the pointer may also lead to " + quote(Lead.Subject)});
      Twin->Notes.push_back(Lead.Notes.back());
      llvm::append_range(Twin->Advice, Lead.Advice);
    }
    for (const Finding *F : Errors)
      Shown.push_back(*F);
  }
  llvm::copy_if(R.Findings, std::back_inserter(Shown),
                [](const Finding &F) { return !F.Read; });
  // A wrong result or a full bank matters more than a read of low impact.
  auto Rank = [](const Finding &F) {
    return std::tuple(F.Level, F.IsOverflow,
                      !F.Read                             ? 1
                      : F.Read->Table.Level > Impact::Low ? 2
                                                          : 0);
  };
  llvm::stable_sort(Shown, [&](const Finding &A, const Finding &B) {
    return Rank(A) > Rank(B);
  });
  return Shown;
}

} // namespace cmem
