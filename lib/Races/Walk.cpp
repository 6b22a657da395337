//===- Walk.cpp - Running host functions along a few paths ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Gpu.h"
#include "Overlap.h"
#include "cmem/Model/Print.h"
#include "cmem/Support/Serialize.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SetOperations.h"
#include <random>

using namespace llvm;

namespace cmem {
using namespace races;

// docs/limits.md lists these.
constexpr unsigned Paths = 12, MaxSteps = 50'000, MaxCallDepth = 32;
constexpr unsigned MaxRounds = 8, GuessedRounds = 2, MaxGpuSteps = 1500;
/// The most arguments that any step reads; missing ones are zero.
constexpr size_t MostArguments = 5;

namespace {

struct Frame {
  Function Runs;
  std::map<int64_t, Value> Slots;
  Value Result;
  std::vector<unsigned> Visits;
};

struct Loop {
  unsigned Rounds = 0;
  /// The walk's counts when it began, and when its last round did.
  size_t Writes = 0, Waits = 0, Copies = 0, GpuSteps = 0;
};

class Walk {
public:
  Walk(HostProgram &P, const Function &Root, unsigned Path,
       DenseSet<const FlowBlock *> &Walked, raw_ostream *Trace)
      : P(P), Root(Root), Walked(Walked), Device(P, Host, Root), Path(Path),
        Dice(Path), Trace(Trace) {}
  std::vector<Evidence> run();

  /// Another path could have been taken.
  bool HasGuessed = false;
  /// The uploads and launches that only a later iteration could have run.
  SmallVector<const FlowBlock *> LeftOut;
  bool isSpent() const { return Steps > MaxSteps || GpuSteps > MaxGpuSteps; }

private:
  Value evaluate(const Term &T);
  Value slot(Frame &In, int64_t Number);
  Value global(const Term &T);
  bool guess(Value Question);
  std::optional<bool> compare(StringRef Operator, Value A, Value B);
  bool holds(Value V) { return *compare("!=", V, {}); }
  void write(Value Address, int64_t Bytes);
  void execute(const Step &S);
  void enter(const Step &S, ArrayRef<Value> Arguments);
  Value call(const Function &F, ArrayRef<Value> Arguments);
  bool repeats(unsigned Head, Loop &State);
  void cutShort(unsigned Head, const Loop &State);
  unsigned choose(unsigned At);

  HostProgram &P;
  Function Root;
  /// The blocks with an upload or a launch that any path has come to.
  DenseSet<const FlowBlock *> &Walked;
  Memory Host;
  Gpu Device;
  unsigned Path;
  std::minstd_rand Dice;
  raw_ostream *Trace;
  std::deque<Frame> Stack;
  std::map<std::pair<unsigned, std::string>, Value> Globals;
  std::map<Value, bool> Answers;
  std::vector<Value> Written;
  size_t Steps = 0, GpuSteps = 0, Waits = 0, Copies = 0, Doubts = 0;
  /// In a loop's test, a guess is not kept.
  bool IsProbing = false;
  /// The answer to a question that was not asked before.
  bool Preferred = true;
};

} // namespace

Value Walk::slot(Frame &In, int64_t Number) {
  auto [Found, IsNew] = In.Slots.try_emplace(Number);
  if (IsNew) {
    Found->second = Host.fresh(/*IsOpaque=*/false);
    // Two calls that compute alike fill their locals alike.
    Host[Found->second].Filling =
        Host.derive(In.Runs.Graph->Symbol, {{0, Number}});
  }
  return Found->second;
}

Value Walk::global(const Term &T) {
  unsigned Unit = Stack.back().Runs.File;
  bool IsOwn =
      T.Number || P.table(Unit, T.Name) || !P.kernel(Unit, T.Name).Name.empty();
  auto [Found, IsNew] = Globals.try_emplace({IsOwn ? Unit : ~0U, T.Name});
  if (IsNew) {
    Found->second = Host.fresh(/*IsOpaque=*/false);
    Host[Found->second].Unit = Unit;
    Host[Found->second].Symbol = T.Name;
  }
  return Found->second;
}

bool Walk::guess(Value Question) {
  ++Doubts;
  if (IsProbing)
    return true;
  HasGuessed = true;
  return Answers.try_emplace(Question, Preferred).first->second;
}

std::optional<bool> Walk::compare(StringRef Operator, Value A, Value B) {
  if (!is_contained({"==", "!=", "<", ">", "<=", ">="}, Operator))
    return std::nullopt;
  bool Negates = is_contained({"!=", "<=", ">="}, Operator);
  bool IsEquality = Operator == "==" || Operator == "!=";
  if (Operator == ">" || Operator == "<=" || (IsEquality && B < A))
    std::swap(A, B);
  auto IsDefinite = [&](Value V) { return V.isNumber() || !Host[V].IsOpaque; };
  if (A.Base == B.Base && A.UnknownOffset == B.UnknownOffset)
    return Negates != (IsEquality ? A.Offset == B.Offset : A.Offset < B.Offset);
  if (IsEquality && A.Base != B.Base && IsDefinite(A) && IsDefinite(B))
    return Negates;
  return Negates != guess(Host.derive(IsEquality ? "==" : "<", {A, B}));
}

Value Walk::evaluate(const Term &T) {
  if (T.What == Term::Literal)
    return {0, T.Number};
  if (T.What == Term::Global)
    return global(T);
  if (T.What == Term::Local)
    for (Frame &In : reverse(Stack))
      if (T.Name.empty() || T.Name == In.Runs.Graph->Symbol)
        return slot(In, T.Number);
  if (T.Parts.empty())
    return Host.fresh();
  if (T.Name == "any") {
    HasGuessed = true;
    return evaluate(T.Parts[Path % T.Parts.size()]);
  }

  Value First = evaluate(T.Parts[0]);
  if (T.What != Term::Apply)
    return Host.load(First);
  if (T.Name == "?" && T.Parts.size() == 3)
    return evaluate(T.Parts[holds(First) ? 1 : 2]);
  if ((T.Name == "&&" || T.Name == "||") && T.Parts.size() == 2)
    return {0, holds(holds(First) == (T.Name == "||") ? First
                                                      : evaluate(T.Parts[1]))};
  std::vector<Value> Operands = {First};
  for (const Term &Part : drop_begin(T.Parts))
    Operands.push_back(evaluate(Part));
  if (std::optional<bool> Truth = compare(T.Name, First, Operands.back()))
    return {0, *Truth};
  return Host.apply(T.Name, std::move(Operands));
}

void Walk::write(Value Address, int64_t Bytes) {
  Written.push_back(Address);
  Device.onWrite(Address, Bytes);
}

void Walk::enter(const Step &S, ArrayRef<Value> Arguments) {
  Function Callee =
      P.Link.hostFunction(Stack.back().Runs.File, Host[Arguments[0]].Symbol);
  ArrayRef<Value> Given = Arguments.drop_front(2);
  // A thread's function is a root of its own.
  if (!Callee.Graph || S.What == Step::Spawn || Stack.size() == MaxCallDepth) {
    Device.onUnseen();
    for (Value Argument :
         Given.take_front(std::max<size_t>(S.Arguments.size(), 2) - 2))
      Host.touch(Argument, {Host.fresh()});
    return Host.store(Arguments[1], Host.fresh());
  }
  Host.store(Arguments[1], call(Callee, Given));
}

void Walk::execute(const Step &S) {
  if (Trace && !S.isOnMemory())
    Trace->indent(2 * Stack.size()) << S << "\n";
  std::vector<Value> Arguments;
  Arguments.reserve(std::max(S.Arguments.size(), MostArguments));
  for (const Term &T : S.Arguments)
    Arguments.push_back(evaluate(T));
  size_t Given = Arguments.size();
  Arguments.resize(std::max(Given, MostArguments));
  Value To = Arguments[0];
  int64_t Bytes = Arguments[2].Offset;
  switch (S.What) {
  case Step::Store:
    write(To, Bytes);
    return Host.store(To, Arguments[1]);
  case Step::Copy:
    write(To, Bytes);
    return Host.copy(To, Arguments[1], Bytes);
  case Step::Touch:
    write(To, 0);
    return Host.touch(To, {Arguments.begin() + 1, Arguments.end()});
  case Step::Fresh:
    return Host.store(To, Host.fresh());
  case Step::Append:
    return Host.store(
        {To.Base, To.Offset + Host[To].Length++ * Bytes, To.UnknownOffset},
        Arguments[1]);
  case Step::Free:
    Host[To].IsDead = !To.isNumber();
    return;
  case Step::Return:
    Stack.back().Result = To;
    return;
  case Step::Call:
  case Step::Spawn:
    return enter(S, Arguments);
  case Step::Unseen:
    return Device.onUnseen();
  default:
    ++GpuSteps;
    Waits += is_contained({Step::WaitForStream, Step::WaitForEvent,
                           Step::FollowEvent, Step::Transfer, Step::SetDevice},
                          S.What);
    Copies += S.What == Step::Transfer || S.What == Step::TransferAsync;
    Value Owner;
    for (Frame &In : Stack)
      if (Value Self = Host.load(slot(In, 0));
          In.Runs.Graph->TakesObject && !Self.isNumber())
        Owner = Self;
    return Device.run(S, Arguments, Stack.back().Runs, Owner);
  }
}

static BitVector reachable(ArrayRef<FlowBlock> Blocks, unsigned From,
                           unsigned Without) {
  BitVector Seen(Blocks.size());
  for (SmallVector<unsigned> Pending = {From}; !Pending.empty();)
    if (unsigned Next = Pending.pop_back_val();
        Next != Without && !Seen[Next]) {
      Seen.set(Next);
      append_range(Pending, Blocks[Next].Next);
    }
  return Seen;
}

/// The way out of the block \p At. Where that is open, it leads to an upload or
/// a launch, and first to one that no path has come to.
unsigned Walk::choose(unsigned At) {
  const Function &In = Stack.back().Runs;
  ArrayRef<FlowBlock> Blocks = In.Graph->Blocks;
  const FlowBlock &Block = Blocks[At];
  size_t Ways = Block.Next.size(),
         Best = (Path < 2 ? Path : Dice() >> 8) % Ways;
  auto Promise = [&](size_t Way) {
    int Most = 0;
    BitVector Ahead = reachable(Blocks, Block.Next[Way], ~0U);
    for (unsigned Each : Ahead.set_bits())
      if (P.matters(In, Blocks[Each]))
        Most = std::max(Most, 1 + !Walked.contains(&Blocks[Each]));
    return Most;
  };
  for (size_t Way = 0; Way < Ways && Ways > 1; ++Way)
    Best = Promise(Way) > Promise(Best) ? Way : Best;
  HasGuessed |= Ways > 2;
  if (Ways != 2)
    return Block.Next[Best];
  std::map<Value, bool> Before = Answers;
  Preferred = true;
  if (holds(evaluate(Block.Condition)) != bool(Best))
    return Block.Next[Best];
  Answers = std::move(Before);
  Preferred = false;
  return Block.Next[!holds(evaluate(Block.Condition))];
}

/// The iterations that were not run could have done more than those that were.
void Walk::cutShort(unsigned Head, const Loop &State) {
  const Frame &In = Stack.back();
  const std::vector<FlowBlock> &Blocks = In.Runs.Graph->Blocks;
  BitVector Body = reachable(Blocks, Blocks[Head].Next[0], Head);
  Body.reset(reachable(Blocks, Blocks[Head].Next[1], Head));
  bool Skipped = any_of(Body.set_bits(), [&](unsigned Block) {
    return !In.Visits[Block] &&
           !all_of(Blocks[Block].Steps, std::mem_fn(&Step::isOnMemory));
  });
  for (unsigned Block : Body.set_bits())
    if (!In.Visits[Block] && P.matters(In.Runs, Blocks[Block]))
      LeftOut.push_back(&Blocks[Block]);
  if (Skipped || Waits != State.Waits)
    Device.onCutLoop(/*MayFill=*/Skipped || Copies != State.Copies);
  for (Value Address : ArrayRef(Written).drop_front(State.Writes))
    if (Value Held = Host.load(Address); Held.isNumber())
      Host.store(Address, Host.derive("later", {Held}));
}

bool Walk::repeats(unsigned Head, Loop &State) {
  size_t Before = Doubts;
  IsProbing = true;
  bool Holds = holds(evaluate(Stack.back().Runs.Graph->Blocks[Head].Condition));
  IsProbing = false;
  bool IsGuess = Doubts != Before;
  if (!State.Rounds)
    State = {0, Written.size(), Waits, Copies, GpuSteps};
  bool IsIdle =
      State.Rounds && std::exchange(State.GpuSteps, GpuSteps) == GpuSteps;
  if ((IsGuess || Holds) && !IsIdle &&
      State.Rounds++ < (IsGuess ? GuessedRounds : MaxRounds))
    return true;
  if (IsGuess || Holds)
    cutShort(Head, State);
  State = {};
  return false;
}

Value Walk::call(const Function &F, ArrayRef<Value> Arguments) {
  const std::vector<FlowBlock> &Blocks = F.Graph->Blocks;
  Frame &Own = Stack.emplace_back(
      Frame{F, {}, Host.fresh(), std::vector<unsigned>(Blocks.size())});
  for (auto [Number, Argument] : enumerate(Arguments))
    Host.store(slot(Own, int64_t(Number)), Argument);
  std::map<unsigned, Loop> Loops;
  for (unsigned At = 0; ++Steps, !isSpent();) {
    const FlowBlock &Block = Blocks[At];
    ++Own.Visits[At];
    if (P.matters(F, Block))
      Walked.insert(&Block);
    for (const Step &S : Block.Steps)
      if (++Steps, !isSpent())
        execute(S);
    if (Block.Next.empty())
      break;
    At = Block.IsLoop ? Block.Next[!repeats(At, Loops[At])] : choose(At);
  }
  Value Result = Own.Result;
  // An object that is returned lives on in the caller.
  for (Value Local : make_second_range(Own.Slots))
    Host[Local].IsDead = Local.Base != Result.Base;
  Stack.pop_back();
  return Result;
}

std::vector<Evidence> Walk::run() {
  call(Root, {});
  return Device.finish();
}

/// Returns whether paths were left that might have shown more.
static bool walkRoot(HostProgram &P, const Function &Root, raw_ostream *Trace,
                     std::vector<Hazard> &Into) {
  using Key = std::tuple<Location, Location, Hazard::Kind, std::string>;
  std::map<Key, Evidence> Sum;
  DenseSet<const FlowBlock *> Walked, LeftOut;
  bool IsCut = false;
  for (unsigned Path = 0; Path < Paths; ++Path) {
    if (Trace)
      *Trace << "path " << Path << " of " << Root.Graph->Name << "\n";
    size_t Before = Walked.size();
    Walk One(P, Root, Path, Walked, Trace);
    std::map<Key, Evidence> Here;
    auto Rank = [](const Evidence &E) {
      return std::pair(E.Occurs, !E.What.IsUndecided);
    };
    for (Evidence &E : One.run()) {
      // Which upload is the first depends on the path.
      Location Upload =
          E.What.What == Hazard::BeforeFirstUpload ? Location() : E.What.Upload;
      Evidence &Known =
          Here.try_emplace(
                  {Upload, E.What.Launch, E.What.What, E.What.Var->Symbol}, E)
              .first->second;
      Known = std::max(Known, E,
                       [&](auto &A, auto &B) { return Rank(A) < Rank(B); });
    }
    // One path shows a race. That a variable is empty must hold on all.
    for (const auto &[Which, E] : Here) {
      Evidence &Known = Sum.try_emplace(Which, E).first->second;
      if (E.What.What == Hazard::BeforeFirstUpload ||
          E.What.What == Hazard::OtherDevice)
        Known.Occurs &= E.Occurs;
      else if (Rank(Known) < Rank(E))
        Known = E;
    }
    LeftOut.insert_range(One.LeftOut);
    IsCut |= One.isSpent() || (Path + 1 == Paths && Walked.size() > Before);
    if (!One.HasGuessed)
      break;
  }
  for (const Evidence &E : make_second_range(Sum))
    if (E.Occurs)
      Into.push_back(E.What);
  return IsCut || !set_is_subset(LeftOut, Walked);
}

std::vector<Hazard> findHazards(const Linked &Link, raw_ostream *Trace) {
  HostProgram P(Link);
  std::vector<Hazard> Hazards;
  DenseSet<const HostFunction *> Cut;
  // In the default stream, only a program shows what comes first.
  for (const HostProgram::Root &Each : P.Roots)
    if (!Each.IsCalled && !Each.Named.empty() &&
        (Each.isMain() || Each.IsConcurrent) &&
        walkRoot(P, Each.Start, Trace, Hazards))
      Cut.insert(Each.Start.Graph);
  append_range(Hazards, findOverlaps(P, Cut));
  return Hazards;
}

} // namespace cmem
