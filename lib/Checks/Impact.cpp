//===- Impact.cpp - Which tables are worth a change -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The measurements behind the thresholds are in docs/evidence.md.
///
//===----------------------------------------------------------------------===//

#include "Impact.h"
#include "cmem/Support/Wording.h"
#include <map>
#include <set>

using namespace llvm;

namespace cmem {

/// Replays for each instruction.
constexpr double HighCost = 0.1, MediumCost = 0.05;
/// A table that has this much is ranked by the sum of all in its kernel that
/// are below HighCost.
constexpr double ContributingCost = 0.01;
/// A kernel that takes less of a profile's time is not worth a change.
constexpr double MinTimeShare = 0.01;

using KernelKey = std::pair<PassRef, StringRef>;

namespace {
/// The reads of one variable that count.
struct Table {
  std::map<KernelKey, ReadCost> ByKernel;
  bool IsMeasured = false, HasUnknown = false;
  std::set<StringRef> Unmeasured;
};
} // namespace

static bool isMeasured(const Read *R) { return R->Cost && R->Cost->TimeShare; }

static Table sumUp(ArrayRef<const Read *> Reads) {
  Table Result;
  Result.IsMeasured = any_of(Reads, isMeasured);
  std::map<std::pair<KernelKey, unsigned>, ReadCost> ByRun;
  for (const Read *R : Reads) {
    if (Result.IsMeasured && !isMeasured(R)) {
      Result.Unmeasured.insert(R->Kernel);
    } else if (!R->Cost) {
      Result.HasUnknown = true;
    } else {
      auto [Sum, IsNew] =
          ByRun.try_emplace({{R->KernelIn, R->Kernel}, R->Cost->Run}, *R->Cost);
      if (!IsNew)
        Sum->second.Replays += R->Cost->share() * Sum->second.Instructions;
    }
  }
  for (const auto &[Key, Sum] : ByRun)
    if (ReadCost &Worst = Result.ByKernel[Key.first];
        Sum.share() >= Worst.share())
      Worst = Sum;
  return Result;
}

static TableCost rate(const Table &T,
                      const std::map<KernelKey, double> &OfSmallTables) {
  TableCost Result{T.HasUnknown ? Impact::Medium : Impact::Low};
  for (const auto &[Kernel, Cost] : T.ByKernel) {
    double Share = Cost.share();
    double Ranked = Share < ContributingCost
                        ? Share
                        : std::max(Share, OfSmallTables.at(Kernel));
    if (Ranked >= MediumCost && Cost.TimeShare.value_or(1) >= MinTimeShare)
      Result.Level = std::max(
          Result.Level, Ranked >= HighCost ? Impact::High : Impact::Medium);
    Result.Cost = std::max(Result.Cost.value_or(0), Share);
    if (Cost.TimeShare)
      Result.TimeShare =
          Result.TimeShare.value_or(0) + *Cost.TimeShare * Share / (1 + Share);
  }
  return Result;
}

static std::string explain(const Codebase &Code, const Read &Worst,
                           const Table &T) {
  if (!Worst.Cost)
    return "how often it is read could not be estimated";
  const ReadCost &Cost = *Worst.Cost;
  std::string Replays = rounded(Cost.share());
  Replays += Replays == "1" ? " replay" : " replays";
  Replays += " for each instruction of " + quote(Code.kernelName(Worst));
  if (!Cost.TimeShare)
    return "it is read " + Cost.Frequency + ": by estimate, " + Replays +
           (T.IsMeasured ? ", which is not in the profile" : "");
  std::string Text = "by the profile, " + Replays + ", which takes " +
                     rounded(100 * *Cost.TimeShare) + "% of the time";
  if (!T.Unmeasured.empty())
    Text += "; the profile lacks " +
            counted(T.Unmeasured.size(), "other kernel") + " with such a read";
  return Text;
}

void rateImpact(const Codebase &Code, MutableArrayRef<Finding> Findings,
                ArrayRef<std::vector<const Read *>> ReadsOf) {
  std::vector<std::vector<size_t>> Groups = groupByTable(Findings);
  std::vector<Table> Tables;
  std::map<KernelKey, double> OfSmallTables;
  for (ArrayRef<size_t> Group : Groups) {
    // A remark does not make its variable's warnings high.
    std::vector<const Read *> Counted;
    for (size_t Index : Group)
      if (Findings[Index].Read->IsCertain ==
          Findings[Group.front()].Read->IsCertain)
        append_range(Counted, ReadsOf[Index]);
    for (const auto &[Kernel, Cost] :
         Tables.emplace_back(sumUp(Counted)).ByKernel)
      OfSmallTables[Kernel] += Cost.share() < HighCost ? Cost.share() : 0;
  }
  for (auto [Group, T] : zip_equal(Groups, Tables)) {
    TableCost Rated = rate(T, OfSmallTables);
    for (size_t Index : Group) {
      Finding &F = Findings[Index];
      const Read &Worst =
          **max_element(ReadsOf[Index], [](const Read *A, const Read *B) {
            auto Rank = [](const Read *R) {
              return std::tuple(isMeasured(R), !R->Cost,
                                R->Cost ? R->Cost->share() : 0);
            };
            return Rank(A) < Rank(B);
          });
      F.Read->Table = Rated;
      if (Worst.Cost && isMeasured(&Worst) == T.IsMeasured)
        F.Read->Cost = Worst.Cost->share();
      F.Notes.push_back({F.Where, explain(Code, Worst, T)});
    }
  }
}

} // namespace cmem
