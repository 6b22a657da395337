//===- Walk.cpp - Running host functions along a few paths ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Gpu.h"
#include "cmem/Model/Print.h"
#include "cmem/Support/Serialize.h"
#include "llvm/ADT/BitVector.h"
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
  size_t Writes = 0, Waits = 0, GpuSteps = 0;
};

class Walk {
public:
  Walk(HostProgram &P, const Function &Root, unsigned Path, raw_ostream *Trace)
      : P(P), Root(Root), Device(P, Host, Root), Path(Path), Dice(Path),
        Trace(Trace) {}
  std::vector<Evidence> run();

  /// Another path could have been taken.
  bool HasGuessed = false;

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
  bool isSpent() const { return Steps > MaxSteps || GpuSteps > MaxGpuSteps; }

  HostProgram &P;
  Function Root;
  Memory Host;
  Gpu Device;
  unsigned Path;
  std::minstd_rand Dice;
  raw_ostream *Trace;
  std::deque<Frame> Stack;
  std::map<std::pair<unsigned, std::string>, Value> Globals;
  std::map<Value, bool> Answers;
  std::map<Value, Value> CallersStreams;
  std::vector<Value> Written;
  size_t Steps = 0, GpuSteps = 0, Waits = 0, Doubts = 0;
  /// In a loop's test, a guess is not kept.
  bool IsProbing = false;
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

/// The first two paths say yes and no throughout.
bool Walk::guess(Value Question) {
  ++Doubts;
  if (IsProbing)
    return true;
  HasGuessed = true;
  return Answers.try_emplace(Question, Path < 2 ? Path == 0 : (Dice() >> 8) & 1)
      .first->second;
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

  Value First = evaluate(T.Parts[0]);
  if (T.What != Term::Apply) {
    Value Loaded = Host.load(First);
    if (T.What != Term::LoadStream || !Host[Loaded].IsOpaque ||
        !Host[Loaded].IsCallers)
      return Loaded;
    auto [Found, IsNew] = CallersStreams.try_emplace(Loaded);
    if (IsNew)
      Host[Found->second = Device.makeStream(/*IsBlocking=*/true)].IsCallers =
          true;
    return Found->second;
  }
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
  if (!Callee.Graph || Stack.size() == MaxCallDepth) {
    Device.onUnseen();
    ++Waits;
    for (Value Argument : Given.take_front(S.Arguments.size() - 2))
      Host.touch(Argument, {Host.fresh()});
    return Host.store(Arguments[1], Host.fresh());
  }
  if (S.What == Step::Spawn) {
    ++GpuSteps;
    Device.beginThread();
  }
  Host.store(Arguments[1], call(Callee, Given));
  if (S.What == Step::Spawn)
    Device.endThread();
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
    ++Waits;
    return Device.onUnseen();
  default:
    ++GpuSteps;
    Waits += is_contained({Step::WaitForStream, Step::WaitForEvent,
                           Step::FollowEvent, Step::Transfer, Step::Join,
                           Step::SetDevice},
                          S.What);
    return Device.run(S, Arguments, Stack.back().Runs);
  }
}

/// The rounds that were not run could have done more than those that were.
void Walk::cutShort(unsigned Head, const Loop &State) {
  const Frame &In = Stack.back();
  const std::vector<FlowBlock> &Blocks = In.Runs.Graph->Blocks;
  auto Reach = [&](unsigned From) {
    BitVector Seen(Blocks.size());
    for (SmallVector<unsigned> Pending = {From}; !Pending.empty();)
      if (unsigned Next = Pending.pop_back_val(); Next != Head && !Seen[Next]) {
        Seen.set(Next);
        append_range(Pending, Blocks[Next].Next);
      }
    return Seen;
  };
  BitVector Body = Reach(Blocks[Head].Next[0]);
  Body.reset(Reach(Blocks[Head].Next[1]));
  bool Skipped = any_of(Body.set_bits(), [&](unsigned Block) {
    return !In.Visits[Block] &&
           !all_of(Blocks[Block].Steps, std::mem_fn(&Step::isOnMemory));
  });
  if (Skipped || Waits != State.Waits)
    Device.onUnseen(/*MayFill=*/Skipped);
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
    State = {0, Written.size(), Waits, GpuSteps};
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
    for (const Step &S : Block.Steps)
      if (++Steps, !isSpent())
        execute(S);
    if (Block.Next.empty())
      break;
    if (Block.IsLoop) {
      At = Block.Next[!repeats(At, Loops[At])];
    } else if (Block.Next.size() == 2) {
      At = Block.Next[!holds(evaluate(Block.Condition))];
    } else {
      HasGuessed |= Block.Next.size() > 1;
      At = Block.Next[(Dice() >> 8) % Block.Next.size()];
    }
  }
  Value Result = Own.Result;
  // An object that is returned lives on in the caller.
  for (Value Local : make_second_range(Own.Slots))
    Host[Local].IsDead = Local.Base != Result.Base;
  Stack.pop_back();
  return Result;
}

std::vector<Evidence> Walk::run() {
  const HostFunction &F = *Root.Graph;
  bool IsOpen = !F.IsLocal && !F.IsInline && F.Symbol != "main";
  constexpr unsigned MostParameters = 32;
  std::vector<Value> Arguments(MostParameters, Host.fresh());
  std::vector<Evidence> Once;
  for (unsigned Time = 0; Time < (IsOpen ? 2U : 1U); ++Time) {
    for (Value &Argument : drop_begin(Arguments))
      Host[Argument = Host.fresh()].IsCallers = IsOpen;
    if (Time)
      Once = Gpu(Device).finish();
    call(Root, Arguments);
  }
  std::vector<Evidence> All = Device.finish();
  if (!IsOpen)
    return All;
  // Nothing says that it is called twice, unless it takes its caller's stream.
  copy_if(All, std::back_inserter(Once), [](const Evidence &E) {
    return E.What.What == Hazard::CallersStreams;
  });
  return Once;
}

std::vector<Hazard> findHazards(const Linked &Link, raw_ostream *Trace) {
  HostProgram P(Link);
  std::vector<Hazard> Hazards;
  for (const Function &Root : P.roots()) {
    using Pair = std::tuple<Location, Location, Hazard::Kind, std::string>;
    std::map<Pair, Evidence> Always;
    for (unsigned Path = 0; Path < Paths; ++Path) {
      if (Trace)
        *Trace << "path " << Path << " of " << Root.Graph->Name << "\n";
      Walk One(P, Root, Path, Trace);
      std::map<Pair, Evidence> Here;
      for (Evidence &E : One.run()) {
        // Which upload is the first depends on the path.
        Location Upload = E.What.What == Hazard::BeforeFirstUpload
                              ? Location()
                              : E.What.Upload;
        Evidence &Known =
            Here.try_emplace(
                    {Upload, E.What.Launch, E.What.What, E.What.Var->Symbol}, E)
                .first->second;
        if (E.Occurs && !Known.Occurs)
          Known = E;
      }
      for (const auto &[Key, E] : Here)
        Always.try_emplace(Key, E).first->second.Occurs &= E.Occurs;
      if (!One.HasGuessed)
        break;
    }
    for (const Evidence &E : make_second_range(Always))
      if (E.Occurs)
        Hazards.push_back(E.What);
  }
  return Hazards;
}

} // namespace cmem
