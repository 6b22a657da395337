//===- Estimate.cpp - Costs from workloads and launches -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Cost/Cost.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/StringSet.h"
#include <cmath>

using namespace llvm;

namespace cmem {

/// Stands for a block whose width no launch gives.
constexpr double GuessedBlock = 256;
/// Data seldom gives a warp all the addresses that it could.
constexpr double DataShare = 0.5;
/// Calls between units that are followed for one kernel.
constexpr unsigned MaxCalls = 10'000;

namespace {

/// A region as one launch runs it.
struct Visit {
  const Region *Of = nullptr;
  /// Its rounds in one warp, and the product of the loops' counts up to it.
  double Runs = 1, Rounds = 1;
  unsigned Loops = 0;
  /// The outermost loop up to it whose count is a guess.
  const Region *Guessed = nullptr;
};

/// One kernel under one launch.
class Run {
public:
  using Finder = function_ref<const Workload *(StringRef Symbol)>;
  Run(const Workload &Kernel, const LaunchShape &Shape, Finder Find)
      : Shape(Shape) {
    add(Kernel, {}, Find);
  }

  std::optional<ReadCost> costOf(const Read &R, bool TakesUniformSites) const;

private:
  std::optional<double> roundsOf(const Region &Loop, bool IsKernels) const;
  void add(const Workload &Work, const Visit &Caller, Finder Find);
  std::string describe(const ReadSite &Site, const Visit &In,
                       double Loads) const;

  const LaunchShape &Shape;
  std::vector<std::pair<const ReadSite *, Visit>> Sites;
  std::vector<const Workload *> Active;
  double Instructions = 1;
  std::map<const Region *, double> GuessedWork;
  unsigned Calls = 0;
};

} // namespace

std::optional<double> Run::roundsOf(const Region &Loop, bool IsKernels) const {
  if (!Loop.Rounds ||
      (Loop.Rounds->GridPower && !(Shape.GridX && Shape.BlockX)))
    return std::nullopt;
  double Rounds = Loop.Rounds->Scale *
                  std::pow(Shape.BlockX ? Shape.BlockX : GuessedBlock,
                           Loop.Rounds->BlockPower) *
                  std::pow(Shape.GridX, Loop.Rounds->GridPower);
  if (std::optional<unsigned> Index = Loop.Rounds->Argument) {
    if (!IsKernels || *Index >= Shape.Arguments.size() ||
        Shape.Arguments[*Index] <= 0)
      return std::nullopt;
    Rounds *= double(*Shape.Arguments[*Index]);
  }
  // Some warps of a block skip a loop that strides over it.
  return std::clamp(Rounds, Loop.Rounds->BlockPower < 0 ? 0.125 : 1, 1e12);
}

void Run::add(const Workload &Work, const Visit &Caller, Finder Find) {
  Active.push_back(&Work);
  std::vector<Visit> Visits;
  for (const Region &Each : Work.Regions) {
    Visit Own = Each.Parent < Visits.size() ? Visits[Each.Parent] : Caller;
    std::optional<double> Rounds = roundsOf(Each, Active.size() == 1);
    Own.Of = &Each;
    Own.Runs =
        std::min(Own.Runs * Each.Share * Rounds.value_or(Each.Guess), 1e100);
    Own.Rounds *= Rounds.value_or(Each.Guess);
    Own.Loops += Rounds.value_or(Each.Guess) > 1;
    if (!Rounds && !Own.Guessed)
      Own.Guessed = &Each;
    Visits.push_back(Own);
    Instructions += Own.Runs * Each.Instructions;
    if (Own.Guessed)
      GuessedWork[Own.Guessed] += Own.Runs * Each.Instructions;
    if (const Workload *Callee = Find(Each.Callee);
        Callee && !is_contained(Active, Callee) && ++Calls < MaxCalls)
      add(*Callee, Own, Find);
  }
  for (const ReadSite &Site : Work.Sites)
    if (Site.In < Visits.size())
      Sites.emplace_back(&Site, Visits[Site.In]);
  Active.pop_back();
}

std::string Run::describe(const ReadSite &Site, const Visit &In,
                          double Loads) const {
  std::string Text;
  if (In.Loops)
    Text = (In.Loops > 1 ? "in loops of " : "in a loop of ") +
           std::string(In.Guessed ? "a guessed " : "") +
           counted(uint64_t(std::ceil(std::min(In.Rounds, 1e18))), "round") +
           (In.Loops > 1 ? " in all" : "");
  else
    Text = Loads > 2.5   ? "about " + rounded(std::round(Loads)) +
                               " times for each thread"
           : Site.IsRare ? "once"
                         : "once for each thread";
  if (Site.IsRare)
    Text += ", under a test that seldom holds";
  else if (Site.IsHoisted && !In.Loops)
    Text += ", since its address does not change in the loop";
  for (const auto &[Loop, Work] : GuessedWork)
    if (Loop != In.Guessed && 2 * Work > Instructions && Loop->Where.Line)
      Text += ", beside a loop at line " + utostr(Loop->Where.Line) +
              " of a guessed " + counted(uint64_t(Loop->Guess), "round");
  return Text;
}

std::optional<ReadCost> Run::costOf(const Read &R,
                                    bool TakesUniformSites) const {
  ReadCost Cost{0, 0, Instructions};
  const std::pair<const ReadSite *, Visit> *Busiest = nullptr;
  double Most = 0;
  for (const auto &Entry : Sites) {
    const auto &[Site, In] = Entry;
    if (Site->IsUniform ? !TakesUniformSites || Site->Symbol != R.Symbol
                        : Site->Where != R.Where || (!Site->Symbol.empty() &&
                                                     Site->Symbol != R.Symbol))
      continue;
    double Loads = Site->Loads * In.Runs;
    Cost.Loads += Loads;
    if (Loads >= Most)
      std::tie(Most, Busiest) = std::pair(Loads, &Entry);
  }
  if (!Busiest)
    return std::nullopt;
  if (R.diverges()) {
    Cost.Turns = Cost.Loads * (R.Ways - 1) * (R.DependsOnData ? DataShare : 1);
    Cost.Frequency = describe(*Busiest->first, Busiest->second, Cost.Loads);
  }
  return Cost;
}

static const Workload *workloadOf(const DevicePass &Pass, StringRef Symbol) {
  auto Found = find_if(Pass.Workloads,
                       [&](const Workload &W) { return W.Symbol == Symbol; });
  return Found == Pass.Workloads.end() ? nullptr : &*Found;
}

void estimateCosts(const Linked &Link, MutableArrayRef<Read> All) {
  StringSet<> Divergent;
  for (const Read &R : All)
    if (R.diverges())
      Divergent.insert(R.Symbol);
  std::map<std::pair<PassRef, StringRef>, std::vector<Read *>> ByKernel;
  for (Read &R : All)
    if (Divergent.contains(R.Symbol) && R.Result != Verdict::Unknown)
      ByKernel[{R.KernelIn, R.Kernel}].push_back(&R);

  for (const auto &[Key, Reads] : ByKernel) {
    const Workload *Work = workloadOf(Link.Code.pass(Key.first), Key.second);
    if (!Work)
      continue;
    auto Find = [&, In = Key.first](StringRef Symbol) -> const Workload * {
      for (const LinkedProgram *Program : Link.programsWith(In))
        for (const DeviceFunction &Callee : Program->find(In, Symbol))
          return workloadOf(Link.Code.pass(Callee.In), Symbol);
      return nullptr;
    };
    std::vector<LaunchShape> Shapes;
    for (const Launch &Each : Link.hostOf(Key.first.Unit).Launches)
      if (Each.Kernel == Key.second)
        Shapes.push_back(Each.Shape);
    Shapes.resize(std::max<size_t>(Shapes.size(), 1));
    for (const LaunchShape &Shape : Shapes) {
      Run Once(*Work, Shape, Find);
      // A variable's first uniform read stands for those that have no place.
      StringSet<> Counted;
      for (Read *R : Reads)
        if (std::optional<ReadCost> Cost = Once.costOf(
                *R, !R->diverges() && Counted.insert(R->Symbol).second);
            Cost &&
            (!R->Cost || std::pair(Cost->share(), Cost->Loads) >
                             std::pair(R->Cost->share(), R->Cost->Loads)))
          R->Cost = Cost;
    }
  }
}

} // namespace cmem
