//===- Measure.cpp - Costs from a profile ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "KernelNames.h"
#include "cmem/Cost/Cost.h"
#include "cmem/Support/Wording.h"

using namespace llvm;

namespace cmem {
namespace {
struct KnownKernel {
  KernelName Name;
  Location Where;
  std::vector<Read *> Reads;
  KernelProfile Measured;
};
} // namespace

static void add(KernelProfile &Into, const KernelProfile &More) {
  for (auto Member : {&KernelProfile::Replays, &KernelProfile::Instructions,
                      &KernelProfile::Nanoseconds, &KernelProfile::Misses}) {
    (Into.*Member).Sum += (More.*Member).Sum;
    (Into.*Member).Launches += (More.*Member).Launches;
  }
}

static double replayShare(const KernelProfile &P) {
  return P.Replays.mean() / P.Instructions.mean();
}

/// A profile counts for the whole kernel, so the estimates divide its replays.
static void divide(const KnownKernel &Kernel, double TimeShare) {
  auto WeightOf = [](const Read *R) {
    return R->Cost ? R->Cost->share() : double(R->Ways - 1) / 100;
  };
  // Each unit and target that has the kernel has all its reads.
  std::map<PassRef, double> Totals;
  for (const Read *R : Kernel.Reads)
    Totals[R->KernelIn] += WeightOf(R);
  for (Read *R : Kernel.Reads) {
    double Part = Totals[R->KernelIn] ? WeightOf(R) / Totals[R->KernelIn] : 1;
    ReadCost &Cost = R->Cost ? *R->Cost : R->Cost.emplace();
    Cost.Replays = Part * replayShare(Kernel.Measured) * Cost.Instructions;
    Cost.TimeShare = TimeShare;
    Cost.Run = 0;
  }
}

std::vector<std::string> applyProfile(Codebase &Code, const Profile &Measured) {
  std::map<std::string, KnownKernel> Kernels;
  for (const UnitSummary &U : Code.Units)
    for (const DevicePass &Pass : U.Passes)
      for (const EntryPoint &Entry : Pass.Entries)
        if (Entry.IsKernel && !Kernels.count(Entry.Symbol))
          Kernels.insert(
              {Entry.Symbol, {KernelName(Entry.Symbol), Entry.Where}});
  bool AnyDivergent = false, AnyMeasured = false;
  for (Read &R : Code.Reads)
    if (auto Found = Kernels.find(R.Kernel);
        Found != Kernels.end() && R.diverges()) {
      Found->second.Reads.push_back(&R);
      AnyDivergent = true;
    }

  double AllTime = 0;
  std::map<std::string, std::pair<Location, KernelProfile>> Unexplained;
  for (const auto &[Spelling, Own] : Measured) {
    AllTime += Own.Nanoseconds.Sum;
    KernelName Name(Spelling);
    std::vector<KnownKernel *> Best;
    unsigned BestFit = 1;
    for (KnownKernel &Each : make_second_range(Kernels)) {
      unsigned Fit = Name.fit(Each.Name);
      if (Fit > BestFit)
        Best.clear();
      BestFit = std::max(BestFit, Fit);
      if (Fit == BestFit)
        Best.push_back(&Each);
    }
    for (KnownKernel *Each : Best)
      add(Each->Measured, Own);
    if (all_of(Best, [](const KnownKernel *K) { return K->Reads.empty(); })) {
      auto &[Where, Sum] = Unexplained[Name.Display];
      Where = Best.empty() ? Where : Best.front()->Where;
      add(Sum, Own);
    }
  }

  for (const KnownKernel &Each : make_second_range(Kernels)) {
    if (!Each.Measured.isComplete() || Each.Reads.empty())
      continue;
    AnyMeasured = true;
    divide(Each, Each.Measured.Nanoseconds.Sum
                     ? Each.Measured.Nanoseconds.Sum / AllTime
                     : 1);
  }
  for (Traffic &Each : Code.Traffics)
    if (auto Found = Kernels.find(Each.Kernel);
        Found != Kernels.end() && Found->second.Measured.hasMisses())
      Each.Misses = Found->second.Measured.Misses.mean() /
                    Found->second.Measured.Instructions.mean();
  for (const auto &[Name, Entry] : Unexplained)
    if (const auto &[Where, Own] = Entry; Own.isComplete() && Own.Replays.Sum)
      Code.Build.Gaps.push_back({Gap::UnexplainedReplays, Where,
                                 "why kernel " + quote(Name) + " has " +
                                     rounded(replayShare(Own)) +
                                     " replays for each instruction and no "
                                     "finding; it may index a parameter",
                                 Name});
  if (AnyDivergent && !AnyMeasured)
    return {"the profile has no kernel with a divergent read, so each cost is "
            "an estimate"};
  return {};
}

} // namespace cmem
