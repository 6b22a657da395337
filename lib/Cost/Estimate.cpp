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
/// Data seldom gives a warp all the addresses that it could, but a hash nearly
/// does.
constexpr double DataShare = 0.5, HashShare = 0.9, CategoryShare = 0.1;
/// Calls between units that are followed for one kernel.
constexpr unsigned MaxCalls = 10'000;

namespace {

/// A region as one launch runs it.
struct Visit {
  /// Its rounds in one warp, and the product of the loops' counts up to it.
  double Runs = 1, Rounds = 1;
  unsigned Loops = 0;
  /// The outermost loop up to it whose count is a guess.
  const Region *Guessed = nullptr;
  bool IsOwnGuess = false;
};

/// One kernel under one launch.
class Run {
public:
  using Finder = function_ref<const Workload *(StringRef Symbol)>;
  Run(const Workload &Kernel, const LaunchShape &Shape, Finder Find)
      : Shape(Shape) {
    add(Kernel, {}, Find);
  }

  std::optional<ReadCost> costOf(const Read &R) const;
  /// All but the replays, and for a table of any size.
  std::map<StringRef, Traffic> trafficBySymbol() const;

private:
  std::optional<double> roundsOf(const Region &Loop, bool IsKernels) const;
  void add(const Workload &Work, const Visit &Caller, Finder Find);
  std::string describe(const ReadSite &Site, const Visit &In,
                       double Loads) const;

  const LaunchShape &Shape;
  std::vector<std::pair<const ReadSite *, Visit>> Sites;
  std::vector<const Workload *> Active;
  StringSet<> BetweenStores;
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
  BetweenStores.insert_range(Work.BetweenStores);
  std::vector<Visit> Visits;
  for (const Region &Each : Work.Regions) {
    Visit Own = Each.Parent < Visits.size() ? Visits[Each.Parent] : Caller;
    std::optional<double> Rounds = roundsOf(Each, Active.size() == 1);
    Own.IsOwnGuess = !Rounds;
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
    Text =
        (In.Loops > 1 ? "in loops of " : "in a loop of ") +
        std::string(In.Guessed ? "a guessed " : "") +
        counted(uint64_t(std::ceil(std::min(In.Rounds, 1e18))), "iteration") +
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
              " of a guessed " + counted(uint64_t(Loop->Guess), "iteration");
  return Text;
}

std::optional<ReadCost> Run::costOf(const Read &R) const {
  ReadCost Cost{0, 0, Instructions};
  const std::pair<const ReadSite *, Visit> *Busiest = nullptr;
  double Most = 0;
  for (const auto &Entry : Sites) {
    const auto &[Site, In] = Entry;
    // A subscript on the line of its load is no place of its own.
    const Location &Chosen = Site->Subscript;
    bool IsApart = Chosen.Line &&
                   (Chosen.Line != R.Where.Line || Chosen.File != R.Where.File);
    if (Site->IsUniform || Site->Where != R.Where ||
        (!Site->Symbol.empty() && Site->Symbol != R.Symbol) ||
        (IsApart && R.Subscript.Line && Chosen != R.Subscript))
      continue;
    double Loads = Site->Loads * In.Runs;
    Cost.Loads += Loads;
    Cost.Replays += Loads * (R.Ways - 1) *
                    (!R.DependsOnData   ? 1
                     : Site->IsHashed   ? HashShare
                     : Site->IsCategory ? CategoryShare
                                        : DataShare);
    if (Loads >= Most)
      std::tie(Most, Busiest) = std::pair(Loads, &Entry);
  }
  if (!Busiest)
    return std::nullopt;
  Cost.Frequency = describe(*Busiest->first, Busiest->second, Cost.Loads);
  return Cost;
}

std::map<StringRef, Traffic> Run::trafficBySymbol() const {
  std::map<StringRef, Traffic> All;
  std::map<StringRef, double> Longest;
  double Words = 0;
  for (const auto &[Site, In] : Sites) {
    Traffic &Own = All[Site->Symbol];
    (Site->IsFixed     ? Own.FixedLoads
     : Site->IsUniform ? Own.UniformLoads
                       : Own.DivergentLoads) += Site->Loads * In.Runs;
    Own.IsFiltered |= Site->IsFiltered && !Site->IsUniform;
    double Bytes = Site->WalkedBytes * In.Runs;
    if (!Bytes)
      continue;
    Words += Bytes / 4;
    // A bound from run time is taken to use the room that the table has.
    Own.WalkedBytes += uint64_t(
        In.IsOwnGuess ? BankBytes : std::min<double>(Bytes, BankBytes));
    if (double &Most = Longest[Site->Symbol]; Bytes > Most)
      std::tie(Most, Own.Walk) = std::tie(Bytes, Site->Where);
  }
  for (auto &[Symbol, Own] : All) {
    Own.Instructions = Instructions;
    Own.Threads = (Shape.BlockX ? Shape.BlockX : GuessedBlock) *
                  std::max(Shape.BlockY, 1U) * std::max(Shape.BlockZ, 1U);
    Own.InstructionsPerWord = Words ? Instructions / Words : 0;
    Own.IsBetweenStores = BetweenStores.contains(Symbol);
  }
  return All;
}

static auto workloadsOf(const DevicePass &Pass, StringRef Symbol) {
  return make_filter_range(Pass.Workloads, [Symbol](const Workload &W) {
    return W.Symbol == Symbol;
  });
}

/// Gives the reads of one table the costs of the run that is worst for it, and
/// a read that this run does not make those of the next.
static void rankRuns(ArrayRef<Run> Runs, ArrayRef<Read *> Reads) {
  std::vector<std::vector<std::optional<ReadCost>>> Costs(Runs.size());
  std::vector<double> Sums(Runs.size());
  for (auto [Once, Own, Sum] : zip_equal(Runs, Costs, Sums))
    for (const Read *R : Reads)
      Sum += Own.emplace_back(Once.costOf(*R)).value_or(ReadCost()).share();
  auto Order = to_vector(seq<unsigned>(Runs.size()));
  stable_sort(Order, [&](unsigned A, unsigned B) { return Sums[A] > Sums[B]; });
  for (unsigned Number : Order)
    for (auto [R, Cost] : zip_equal(Reads, Costs[Number]))
      if (Cost && !R->Cost) {
        Cost->Run = Number;
        R->Cost = Cost;
      }
}

/// Each launch of \p Kernel, with each choice of its branches.
static std::vector<Run> runsOf(const Linked &Link,
                               const DeviceFunction &Kernel) {
  auto Find = [&](StringRef Symbol) -> const Workload * {
    for (const LinkedProgram *Program : Link.programsWith(Kernel.In))
      for (const DeviceFunction &Callee : Program->find(Kernel.In, Symbol))
        for (const Workload &Work :
             workloadsOf(Link.Code.pass(Callee.In), Symbol))
          return &Work;
    return nullptr;
  };
  static const LaunchShape Unknown;
  SmallVector<const LaunchShape *> Shapes;
  for (const Launch &Each : Link.hostOf(Kernel.In.Unit).Launches)
    if (Each.Kernel == Kernel.Entry->Symbol)
      Shapes.push_back(&Each.Shape);
  if (Shapes.empty())
    Shapes.push_back(&Unknown);
  std::vector<Run> Runs;
  for (const Workload &Work :
       workloadsOf(Link.Code.pass(Kernel.In), Kernel.Entry->Symbol))
    for (const LaunchShape *Shape : Shapes)
      Runs.emplace_back(Work, *Shape, Find);
  return Runs;
}

/// Under -rdc, it may be in the unit of a callee.
static std::optional<Copy> tableOf(const Linked &Link, PassRef In,
                                   StringRef Symbol) {
  if (const Variable *Own = Link.Code.pass(In).find(Symbol))
    return Link.definitionOf({In, Own});
  for (const Copy &C : Link.named(Symbol))
    for (const LinkedProgram *Program : Link.programsWith(In))
      if (is_contained(Program->passes(), C.In))
        return Link.definitionOf(C);
  return std::nullopt;
}

using ReadsBySymbol = std::map<StringRef, std::vector<Read *>>;

static void addKernel(const Linked &Link, const DeviceFunction &Kernel,
                      const ReadsBySymbol &Divergent,
                      std::vector<Traffic> &Into) {
  std::vector<Run> Runs = runsOf(Link, Kernel);
  for (ArrayRef<Read *> Reads : make_second_range(Divergent))
    rankRuns(Runs, Reads);

  std::map<StringRef, Traffic> Heaviest;
  auto Weight = [](const Traffic &T) {
    return std::tuple(T.DivergentLoads / T.Instructions, T.WalkedBytes,
                      T.UniformLoads + T.FixedLoads);
  };
  for (const Run &Once : Runs)
    for (const auto &[Symbol, Own] : Once.trafficBySymbol())
      if (Traffic &Kept = Heaviest[Symbol]; Weight(Own) >= Weight(Kept))
        Kept = Own;
  // A kernel that indexes nothing has no workload: it loads each word once.
  for (const DeviceUse &Use : Kernel.Entry->Uses)
    if (Runs.empty() && Use.IsFixed && !Use.IsDead)
      Heaviest[Use.Symbol].FixedLoads = double(Use.Bytes) / 4;

  for (auto &[Symbol, Own] : Heaviest) {
    std::optional<Copy> Table = tableOf(Link, Kernel.In, Symbol);
    if (!Table)
      continue;
    Own.In = Kernel.In;
    Own.Kernel = Kernel.Entry->Symbol;
    Own.Table = *Table;
    const DeviceUse *Use = Kernel.Entry->use(Symbol);
    Own.WalkedBytes = std::min(
        Own.WalkedBytes, Use && Use->Bytes ? Use->Bytes : Table->Var->Bytes);
    if (auto Found = Divergent.find(Symbol); Found != Divergent.end())
      for (const Read *R : Found->second)
        Own.Replays +=
            R->Cost ? R->Cost->share() * Own.Instructions : R->Ways - 1;
    Into.push_back(std::move(Own));
  }
}

std::vector<Traffic> estimateCosts(const Linked &Link,
                                   MutableArrayRef<Read> Reads) {
  std::map<std::pair<PassRef, StringRef>, ReadsBySymbol> Divergent;
  for (Read &R : Reads)
    if (R.diverges())
      Divergent[{R.KernelIn, R.Kernel}][R.Symbol].push_back(&R);
  std::vector<Traffic> All;
  for (auto [Unit, U] : enumerate(Link.Code.Units))
    for (auto [Pass, Own] : enumerate(U.Passes))
      for (const EntryPoint &Entry : Own.Entries) {
        PassRef In{unsigned(Unit), unsigned(Pass)};
        if (Entry.IsKernel || Divergent.count({In, Entry.Symbol}))
          addKernel(Link, {In, &Entry}, Divergent[{In, Entry.Symbol}], All);
      }
  return All;
}

} // namespace cmem
