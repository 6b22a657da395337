//===- Overlap.cpp - Symbols that calls or threads share ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Overlap.h"
#include "Shared.h"
#include "cmem/Support/Serialize.h"
#include "llvm/ADT/SetOperations.h"
#include <deque>
#include <set>

using namespace llvm;

namespace cmem::races {

/// For one root. docs/limits.md lists it.
constexpr unsigned MaxFlowSteps = 200'000;

namespace {

struct Source {
  TraitSet Traits = 0;
  /// The symbols of the device, and the functions, each with the file that
  /// named it.
  std::set<std::pair<unsigned, StringRef>> Names;

  bool add(const Source &More) {
    bool IsNew = More.Traits & ~Traits;
    Traits |= More.Traits;
    return set_union(Names, More.Names) || IsNew;
  }
  bool operator<(const Source &Other) const {
    return std::tie(Traits, Names) < std::tie(Other.Traits, Other.Names);
  }
};

struct State {
  /// The uploads of this thread, each with whether a lock was held since.
  std::set<std::pair<Access *, bool>> Uploaded;
  /// The kernels that may run, each with whether unseen code may have waited.
  std::set<std::pair<Pair, bool>> Running;
  /// The uploads of threads that were not joined.
  std::set<Access *> Live;
  /// On every path: a shared lock is held; all earlier work was waited for.
  bool IsLocked = false, IsFenced = false;
  /// The mutexes that may be held.
  Mutexes Held{};

  bool add(const State &More) {
    State Before = *this;
    set_union(Uploaded, More.Uploaded);
    set_union(Running, More.Running);
    set_union(Live, More.Live);
    set_union(Held, More.Held);
    IsLocked &= More.IsLocked;
    IsFenced &= More.IsFenced;
    return Before < *this || *this < Before;
  }
  bool operator<(const State &Other) const {
    return std::tie(Uploaded, Running, Live, IsLocked, IsFenced, Held) <
           std::tie(Other.Uploaded, Other.Running, Other.Live, Other.IsLocked,
                    Other.IsFenced, Other.Held);
  }
};

class Sharing : public Observations {
public:
  explicit Sharing(HostProgram &P) : P(P) {}
  void run(const HostProgram::Root &Start, bool IsCut);

private:
  struct Activation {
    Function Runs;
    bool StartsThread;
    std::map<int64_t, Source> Slots{};
    std::map<const Source *, const FlowBlock *> FirstStores{};
  };
  /// After a call: the state, and each argument with the result last.
  using Outcome = std::pair<State, std::vector<Source>>;

  Source evaluate(const Term &T);
  Source *placeOf(const Term &Address);
  void assign(const Term &Address, const Source &Value);
  Access &access(const Step &S, const Variable *V, StringRef Kernel,
                 const Term &Stream);
  void transfer(const Step &S, State &Now);
  void launch(const Step &S, State &Now);
  void enter(const Step &S, State &Now);
  void doubt(const Step &S, State &Now);
  void execute(const Step &S, State &Now);
  Outcome call(const Function &F, ArrayRef<Source> Arguments,
               const State &Before, bool StartsThread);

  HostProgram &P;
  const HostProgram::Root *Root = nullptr;
  std::deque<Activation> Stack;
  std::map<std::pair<unsigned, StringRef>, Source> Globals;
  std::map<std::tuple<const HostFunction *, std::vector<Source>, State, bool>,
           Outcome>
      Known;
  std::map<const HostFunction *, const Step *> FirstSpawns;
  std::map<std::tuple<const void *, const Step *, const Variable *, StringRef>,
           Access>
      Accesses;
  unsigned Steps = 0, Changes = 0;
  uint8_t Device = 0;
  bool InTeam = false;
};

} // namespace

static Source asThreadSees(Source Value) {
  Value.Traits |= Value.Traits & Counter ? Threads : 0;
  Value.Traits |= Value.Traits & asStream(Counter) ? asStream(Threads) : 0;
  return Value;
}

Source *Sharing::placeOf(const Term &Address) {
  if (Address.What == Term::Global)
    return &Globals[{Address.Number ? Stack.back().Runs.File : ~0U,
                     Address.Name}];
  if (Address.What != Term::Local)
    return Address.Parts.empty() ? nullptr : placeOf(Address.Parts.front());
  for (Activation &In : reverse(Stack))
    if (Address.Name.empty() || Address.Name == In.Runs.Graph->Symbol)
      return &In.Slots[Address.Number];
  return nullptr;
}

Source Sharing::evaluate(const Term &T) {
  Source *Place = T.Parts.empty() ? placeOf(T) : nullptr;
  Source Result =
      Place ? *Place : Source{TraitSet(T.Name == "thread" ? Threads : 0)};
  if (unsigned File = Stack.back().Runs.File;
      T.What == Term::Global &&
      (P.table(File, T.Name) || !P.kernel(File, T.Name).Name.empty() ||
       P.Link.hostFunction(File, T.Name).Graph))
    Result.Names.insert({File, T.Name});
  for (const Term &Part : T.Parts)
    Result.add(evaluate(Part));
  if (T.What == Term::LoadStream)
    Result.Traits = asStream(Result.Traits);
  bool IsCaptured =
      T.What == Term::Local && !T.Name.empty() && Stack.back().StartsThread;
  return IsCaptured || InTeam ? asThreadSees(Result) : Result;
}

void Sharing::assign(const Term &Address, const Source &Value) {
  if (Source *Place = placeOf(Address)) {
    Changes += Place->add(Value);
    Assigned.insert(Place);
  }
}

Access &Sharing::access(const Step &S, const Variable *V, StringRef Kernel,
                        const Term &Stream) {
  const Function &In = Stack.back().Runs;
  Access &A = Accesses
                  .try_emplace({Root, &S, V, Kernel},
                               Access{Root, &S, V, In.File, Kernel})
                  .first->second;
  bool IsDefault = Stream.What == Term::Literal && !Stream.Number;
  bool IsThreadsOwn = IsDefault
                          ? In.Graph->HasPerThreadDefault
                          : Stream.What == Term::Literal && Stream.Number > 1;
  A.Stream |= ofStream(evaluate(Stream).Traits) | (IsThreadsOwn ? Threads : 0);
  A.IsInLegacy &= Stream.What == Term::Literal && !IsThreadsOwn;
  A.Device |= Device;
  return A;
}

void Sharing::transfer(const Step &S, State &Now) {
  const Term &To = argumentOf(S, 0), &Stream = argumentOf(S, 4);
  Source From = evaluate(argumentOf(S, 1));
  for (auto [File, Name] : From.Names)
    for (auto &[Key, Launch] : Accesses)
      if (Launch.From == Root && !Launch.Kernel.empty() &&
          Launch.Var == P.table(File, Name) && !Now.IsLocked)
        Facts.insert(
            {Downloads, {&access(S, Launch.Var, "", Stream), &Launch}});
  for (auto [File, Name] : evaluate(To).Names) {
    const Variable *V = P.table(File, Name);
    if (!V)
      continue;
    Access &Upload = access(S, V, "", Stream);
    Uploads.insert(&Upload);
    Upload.HasSlot = To.Name == "+" && To.Parts.back().What != Term::Literal;
    if (S.What == Step::Transfer && argumentOf(S, 1).What == Term::Global)
      Upload.Table = placeOf(argumentOf(S, 1));
    Upload.Data |= ofData(From.Traits);
    Upload.IsUnfenced |= !Now.IsFenced;
    Upload.IsUnlocked |= !Now.IsLocked;
    set_union(Upload.Held, Now.Held);
    Upload.IsContended |= InTeam;
    for (const Access *Other : Now.Live) {
      Upload.IsContended |= Other->Var == V;
      Upload.HasRival |= Other->Var == V && Other != &Upload;
    }
    Now.Uploaded.insert({&Upload, Now.IsLocked});
  }
  assign(To, {From.Traits});
}

void Sharing::launch(const Step &S, State &Now) {
  for (auto [File, Name] : evaluate(argumentOf(S, 0)).Names) {
    const Kernel &Runs = P.kernel(File, Name);
    for (const KernelRead &Read : Runs.Reads) {
      Access &Launch = access(S, Read.Var, Runs.Name, argumentOf(S, 1));
      Launch.IsIndexed = !Read.Use->IsFixed;
      bool HasOwn = false;
      for (auto [Upload, IsLocked] : Now.Uploaded) {
        const Term &To = argumentOf(*Upload->At, 0);
        HasOwn |= Upload->Var == Read.Var;
        if (Upload->Var != Read.Var ||
            (!Upload->HasSlot &&
             !Read.overlaps(To.Name == "+" ? To.Parts.back().Number : 0,
                            argumentOf(*Upload->At, 2).Number)))
          continue;
        Facts.insert({IsLocked ? Follows : Unlocked, {Upload, &Launch}});
        Now.Running.insert({{Upload, &Launch}, false});
      }
      if (!HasOwn) {
        Facts.insert({Follows, {nullptr, &Launch}});
        Now.Running.insert({{nullptr, &Launch}, false});
      }
    }
  }
}

/// Unseen code is taken to wait only if it gets a stream, or its name says so.
void Sharing::doubt(const Step &S, State &Now) {
  StringRef Name = argumentOf(S, 0).Name;
  if (argumentOf(S, 0).What == Term::Global &&
      none_of(S.Arguments,
              [](const Term &T) { return T.What == Term::LoadStream; }) &&
      none_of(ArrayRef<StringRef>{"sync", "wait", "fence", "finish", "barrier"},
              [&](StringRef Word) { return Name.contains_insensitive(Word); }))
    return;
  for (const Pair &Each : to_vector(make_first_range(Now.Running))) {
    Now.Running.erase({Each, false});
    Now.Running.insert({Each, true});
  }
}

void Sharing::enter(const Step &S, State &Now) {
  bool Spawns = S.What == Step::Spawn;
  ArrayRef<Term> Given =
      ArrayRef(S.Arguments).drop_front(std::min<size_t>(2, S.Arguments.size()));
  std::optional<State> After;
  for (auto [File, Name] : evaluate(argumentOf(S, 0)).Names) {
    Function Callee = P.Link.hostFunction(File, Name);
    if (!Callee.Graph || any_of(Stack, [&](const Activation &In) {
          return In.Runs.Graph == Callee.Graph;
        }))
      continue;
    const Step &First =
        Spawns ? *FirstSpawns.try_emplace(Callee.Graph, &S).first->second : S;
    std::vector<Source> Arguments;
    for (auto [Index, T] : enumerate(Given)) {
      Arguments.push_back(Spawns ? asThreadSees(evaluate(T)) : evaluate(T));
      if (Spawns && serialize(T) != serialize(argumentOf(First, Index + 2)))
        Arguments.back().Traits |= Threads;
    }
    auto [Left, Values] =
        call(Callee, Arguments, Spawns ? State{{}, {}, Now.Live} : Now, Spawns);
    if (Spawns) {
      set_union(Now.Live, make_first_range(Left.Uploaded));
      return;
    }
    for (auto [T, Value, Before] : zip(Given, Values, Arguments))
      assign(T, {TraitSet(Value.Traits & ~Before.Traits),
                 set_difference(Value.Names, Before.Names)});
    assign(argumentOf(S, 1), Values.back());
    After ? void(After->add(Left)) : void(After = Left);
  }
  if (After) {
    Now = *After;
    return;
  }
  Source Result{Unseen};
  for (const Term &T : Given)
    Result.Traits |= evaluate(T).Traits;
  assign(argumentOf(S, 1), Result);
  doubt(S, Now);
}

void Sharing::execute(const Step &S, State &Now) {
  const Term &First = argumentOf(S, 0);
  Source Value;
  for (const Term &T : drop_begin(S.Arguments, !S.Arguments.empty()))
    if (S.isOnMemory() || S.What == Step::FindSymbol)
      Value.add(evaluate(T));
  switch (S.What) {
  case Step::Store:
    // Only a scalar is a counter: a table that a loop fills is then the same.
    if (First.What != Term::Local)
      Value.Traits &= ~(Counter | asStream(Counter));
    else if (argumentOf(S, 1).What == Term::Apply &&
             placeOf(argumentOf(S, 1)) == placeOf(First))
      Value.Traits |= Counter;
    return assign(First, Value);
  case Step::Fresh:
    return assign(First, {TraitSet(Value.Traits | Unseen)});
  case Step::Copy:
  case Step::Touch:
  case Step::Append:
  case Step::FindSymbol:
    return assign(First, Value);
  case Step::Return:
    return assign({Term::Local, -1}, evaluate(First));
  case Step::MakeStream: {
    bool IsKept = false;
    FlowBlock{{S}}.forEachGlobal(
        [&](const Step &, const Term &) { IsKept = true; });
    bool IsInThread =
        InTeam || any_of(Stack, std::mem_fn(&Activation::StartsThread));
    return assign(First, {asStream(IsKept       ? Kept
                                   : IsInThread ? Made | Threads
                                                : Made)});
  }
  case Step::Call:
  case Step::Spawn:
    return enter(S, Now);
  case Step::Unseen:
    return doubt(S, Now);
  case Step::Join:
    return Now.Live.clear();
  case Step::Coordinate:
    Coordinated.insert(Root);
    return;
  case Step::Lock:
    // An object's or a thread's own mutex keeps nobody out.
    Now.IsLocked |= !(evaluate(argumentOf(S, 1)).Traits & (Objects | Threads));
    Now.Held.insert(argumentOf(S, 1).What == Term::Global
                        ? placeOf(argumentOf(S, 1))
                        : nullptr);
    return;
  case Step::Unlock:
    for (auto [Each, IsDoubted] : Now.Running)
      if (Each.first && Now.IsLocked && !IsDoubted && !Now.IsFenced)
        Facts.insert({OutlivesLock, Each});
    for (Access *Upload : to_vector(make_first_range(Now.Uploaded))) {
      Now.Uploaded.erase({Upload, true});
      Now.Uploaded.insert({Upload, false});
    }
    Now.IsLocked = false;
    Now.Held.clear();
    return;
  case Step::Transfer:
  case Step::TransferAsync:
    return transfer(S, Now);
  case Step::Launch:
    return launch(S, Now);
  case Step::WaitForDevice:
  case Step::WaitForEvent:
    Now.IsFenced |= Now.Running.empty();
    return Now.Running.clear();
  case Step::FollowEvent:
    Now.IsFenced |= Now.Running.empty();
    return;
  case Step::WaitForStream:
    for (auto Each : to_vector(Now.Running))
      if (First.What != Term::Literal || First.Number ||
          Each.first.second->IsInLegacy || Each.first.second->Stream == Threads)
        Now.Running.erase(Each);
    return;
  case Step::SetDevice:
    Device |= ofStream(evaluate(First).Traits);
    return;
  default:
    return;
  }
}

Sharing::Outcome Sharing::call(const Function &F, ArrayRef<Source> Arguments,
                               const State &Before, bool StartsThread) {
  // A lambda also depends on what it captures.
  auto Key = std::tuple(F.Graph, Arguments.vec(), Before, InTeam);
  if (auto Found = Known.find(Key);
      Found != Known.end() && !F.Graph->Identifier.empty())
    return Found->second;
  ArrayRef<FlowBlock> Blocks = F.Graph->Blocks;
  Activation &Own = Stack.emplace_back(Activation{F, StartsThread});
  for (auto [Number, Argument] : enumerate(Arguments))
    Own.Slots[int64_t(Number)] = Argument;
  auto Leaves = [&](unsigned To) {
    return Blocks[To].Next.empty() ||
           (Blocks[To].Steps.size() < 2 &&
            Blocks[Blocks[To].Next[0]].Next.empty() &&
            all_of(Blocks[To].Steps,
                   [](const Step &S) { return S.What == Step::Return; }));
  };
  std::vector<std::optional<State>> Entering(Blocks.size());
  std::vector<TraitSet> Chosen(Blocks.size());
  std::optional<State> Exit;
  Entering[0] = Before;
  bool WasInTeam = InTeam;
  unsigned Outer = Changes;
  do {
    Changes = 0;
    for (auto [Block, In, Choice] : zip_equal(Blocks, Entering, Chosen)) {
      if (!In)
        continue;
      State Now = *In;
      for (const Step &S : Block.Steps) {
        InTeam = WasInTeam || S.IsParallel;
        execute(S, Now);
        // A value that a branch replaces depends on the branch's test.
        if (Source *Place =
                S.What == Step::Store ? placeOf(argumentOf(S, 0)) : nullptr;
            Place &&
            Own.FirstStores.try_emplace(Place, &Block).first->second != &Block)
          Changes += Place->add({Choice});
      }
      Steps += Block.Steps.size() + 1;
      if (Block.Next.empty())
        Exit ? void(Exit->add(Now)) : void(Exit = Now);
      for (unsigned To : Block.Next) {
        Changes += (Entering[To] ? Entering[To]->add(Now)
                                 : (Entering[To] = Now, true)) &&
                   &Blocks[To] <= &Block;
        if (!Block.IsLoop && none_of(Block.Next, Leaves))
          Chosen[To] |= evaluate(Block.Condition).Traits & (PerCall | Threads);
      }
    }
  } while (Changes && Steps < MaxFlowSteps);
  Changes = Outer;
  InTeam = WasInTeam;
  Outcome Result{Exit.value_or(Before), {}};
  for (int64_t Slot : seq<int64_t>(int64_t(Arguments.size())))
    Result.second.push_back(Own.Slots[Slot]);
  Result.second.push_back(Own.Slots[-1]);
  Stack.pop_back();
  return Known[Key] = Result;
}

void Sharing::run(const HostProgram::Root &Start, bool IsCut) {
  Root = &Start;
  Known.clear();
  Steps = Device = 0;
  constexpr unsigned MostParameters = 64;
  std::vector<Source> Arguments(MostParameters, {Callers});
  Arguments[0].Traits = Objects;
  for (auto [Each, IsDoubted] :
       call(Start.Start, Arguments, {}, false).first.Running)
    Facts.insert({IsDoubted ? MayOutliveCall : OutlivesCall, Each});
  for (auto [What, Each] : to_vector(Facts))
    if ((IsCut || Steps >= MaxFlowSteps) && Each.first &&
        Each.second->From == Root &&
        !(Each.first->IsInLegacy && Each.second->IsInLegacy))
      Facts.insert({NotWalked, Each});
}

std::vector<Hazard> findOverlaps(HostProgram &P,
                                 const DenseSet<const HostFunction *> &Cut) {
  Sharing Rule(P);
  // The second round sees what the entries of the first have left in globals.
  for ([[maybe_unused]] unsigned Round : {0, 1})
    for (const HostProgram::Root &Each : P.Roots)
      if (!Each.IsCalled || (Each.Start.Graph->isExported() &&
                             P.Link.Files.hasOutsideUsers(Each.Start.File)))
        Rule.run(Each, Cut.contains(Each.Start.Graph));
  return judgeSharing(P.Link, Rule);
}

} // namespace cmem::races
