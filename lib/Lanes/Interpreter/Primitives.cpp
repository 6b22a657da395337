//===- Primitives.cpp - Intrinsics and functions with no body -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"
#include "Lanes/Domain/Arithmetic.h"
#include "Lanes/NVPTX/InlinePtx.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace cmem::lanes {

constexpr StringRef RegisterPrefix = "llvm.nvvm.read.ptx.sreg.";

static StringRef nameOf(const CallBase &Call) {
  const Function *F = Call.getCalledFunction();
  return F ? F->getName() : "";
}

static bool startsWithAny(StringRef Name, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); });
}

static Behaviour behaviourOf(const CallBase &Call) {
  if (const auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand()))
    return behaviourOfPtx(Assembly->getAsmString());
  StringRef Name = nameOf(Call);
  if (Name.consume_front(RegisterPrefix))
    return startsWithAny(Name, {"tid.", "lane"}) ? Behaviour::PerLane
                                                 : Behaviour::Collective;
  if (Name.consume_front("llvm.nvvm.")) {
    if (startsWithAny(Name, {"vote.", "redux.", "match.all.", "activemask",
                             "barrier", "bar."}))
      return Behaviour::Collective;
    if (startsWithAny(Name, {"shfl.", "atomic.", "elect.", "mbarrier.", "wmma.",
                             "mma.", "ldmatrix.", "tcgen05."}))
      return Behaviour::PerLane;
    return Behaviour::Pure;
  }
  if (Name == "malloc" || startsWithAny(Name, {"_Znw", "_Zna"}))
    return Behaviour::PerLane;
  if (Name == "vprintf" || Name == "free" ||
      startsWithAny(Name, {"llvm.", "__nv_", "__nvvm_", "__assertfail"}))
    return Behaviour::Pure;
  return Behaviour::Unseen;
}

bool isPerLane(const CallBase &Call) {
  const Function *F = Call.getCalledFunction();
  return (F ? F->isDeclaration() : Call.isInlineAsm()) &&
         behaviourOf(Call) >= Behaviour::PerLane;
}

ValueRef Interpreter::unseenValue(unsigned Width, const Cause *Why) {
  Seen.UsedUnseen = true;
  return Options.UnseenDiffers ? varyingValue(Width, Why, Now.Lanes)
                               : uniformValue(Width);
}

ValueRef Interpreter::readRegister(const CallBase &Call, StringRef Name) {
  auto Caused = [&](const ValueRef &Index, Cause::Kind What) {
    LaneValue Result = *Index;
    Result.Why = because(What, Call);
    Result.Traits |= FromRunTime;
    return finish(std::move(Result), {W.Lanes});
  };
  unsigned Axis = Name.back() - 'x';
  if (Name.starts_with("tid.") && Axis < 3) {
    Seen.UsedRows |= Axis > 0;
    return Caused(W.ThreadIdx[Axis],
                  static_cast<Cause::Kind>(Cause::ThreadX + Axis));
  }
  if (Name.starts_with("ntid.") && Axis < 3)
    return W.BlockDim[Axis];
  if (Name == "ctaid.x")
    return W.BlockIdxX;
  if (Name == "nctaid.x")
    return W.GridDimX;
  if (Name == "warpsize")
    return constantValue(32, WarpSize);
  if (Name.starts_with("lane"))
    return Caused(knownValue(32,
                             [&](unsigned Lane) -> uint64_t {
                               uint64_t Own = 1ULL << Lane, Below = Own - 1;
                               return Name == "laneid"       ? Lane
                                      : Name.ends_with("eq") ? Own
                                      : Name.ends_with("lt") ? Below
                                      : Name.ends_with("le") ? Below | Own
                                      : Name.ends_with("ge") ? ~Below
                                                             : ~(Below | Own);
                             }),
                  Cause::LaneId);
  constexpr unsigned MaxGridYZ = 65535;
  ValueRef Result = uniformValue(widthOf(Call.getType()));
  if (Name.contains("ctaid.") && Axis > 0)
    return restrict(Result, {APInt(32, 0), APInt(32, MaxGridYZ + 1)}, {});
  return Result;
}

/// Follows PTX's definition of shfl. \p Args are the value, the lane or the
/// distance, and the packed segment mask and clamp.
ValueRef Interpreter::shuffle(const CallBase &Call, StringRef Mode,
                              const Values &Args) {
  Seen.UsedShuffle = true;
  Active Lanes = Now.Lanes;
  const ValueRef &Source = Args[0];
  std::optional<uint64_t> Packed = Args[2]->constant(Lanes.Mask);
  unsigned Segment = Packed.value_or(0) >> 8 & 31;
  if (Source->Count == 1)
    return renew(Source);

  LaneValue Result = *renew(Source);
  if (!Packed || !Args[1]->isKnownIn(Lanes.Mask)) {
    // Lanes of one segment that ask for one lane get one value.
    bool ByIndex = Packed && Mode == "idx";
    Result.Group = groupBy(Lanes.Mask, [&](unsigned Lane) {
      return std::pair(ByIndex ? Lane & Segment : Lane,
                       Args[1]->ways(Lanes) > 1 ? Args[1]->identity(Lane)
                                                : Args[1]->identity(0));
    });
    Result.Offset.fill(0);
    Result.Align = 0;
    if (ByIndex)
      Result.Count =
          std::min(Result.Count, Args[1]->ways(Lanes) << popcount(Segment));
    if (!Result.Why)
      Result.Why = because(Cause::PerLaneResult, Call);
    return finish(std::move(Result), Lanes);
  }
  for (int Lane = 0; Lane < int(WarpSize); ++Lane) {
    int Operand = Args[1]->Offset[Lane] & 31;
    int First = Lane & Segment, Last = First | (*Packed & 31 & ~Segment);
    int From = Mode == "up"     ? Lane - Operand
               : Mode == "down" ? Lane + Operand
               : Mode == "bfly" ? Lane ^ Operand
                                : First | (Operand & ~Segment);
    if (Mode == "up" ? From < Last : From > Last)
      From = Lane;
    Result.ShuffledFrom[Lane] = From;
    Result.Group[Lane] = Source->Group[From];
    Result.Offset[Lane] = Source->Offset[From];
  }
  Result.Shuffled = Source;
  return finish(std::move(Result), Lanes);
}

/// Null if there is no rule for \p Call.
ValueRef Interpreter::callIntrinsic(const IntrinsicInst &Call,
                                    const Values &Args) {
  Active Lanes = Now.Lanes;
  StringRef Name = nameOf(Call);
  Type *T = Call.getType();
  if (Name.consume_front(RegisterPrefix))
    return readRegister(Call, Name);
  if (Name.consume_front("llvm.nvvm.shfl.") && isScalar(T)) {
    Name.consume_front("sync.");
    return shuffle(Call, Name.split('.').first,
                   Values(ArrayRef(Args).take_back(3)));
  }
  if (Name.starts_with("llvm.nvvm.match.any.")) {
    LaneValue Peers = functionOf(widthOf(T), Args, Lanes);
    Peers.Objects.clear();
    return finish(std::move(Peers), Lanes);
  }
  Intrinsic::ID Id = Call.getIntrinsicID();
  if (Id == Intrinsic::expect || Id == Intrinsic::ptr_annotation)
    return Args[0];
  if (!ConstantRange::isIntrinsicSupported(Id) || !isScalar(T))
    return nullptr;

  if (const auto *Extreme = dyn_cast<MinMaxIntrinsic>(&Call)) {
    auto Wins = CmpInst::getNonStrictPredicate(Extreme->getPredicate());
    for (unsigned Side : {0, 1})
      if (Args[Side]->Range.icmp(Wins, Args[1 - Side]->Range))
        return Args[Side];
  }
  SmallVector<ConstantRange, 2> Ranges;
  for (const ValueRef &Arg : Args)
    Ranges.push_back(Arg->Range);
  return restrict(foldOrGroup(Call, Args), ConstantRange::intrinsic(Id, Ranges),
                  Lanes);
}

ValueRef Interpreter::callPrimitive(const CallBase &Call) {
  if (const auto *Copy = dyn_cast<MemIntrinsic>(&Call)) {
    transfer(*Copy);
    return nullptr;
  }
  Values Args = operands(Call.args());
  if (Call.isLifetimeStartOrEnd()) {
    if (isa<AllocaInst>(Call.getArgOperand(0)) && !Recursions)
      Now.Memory.forget(Table.idOf(*Call.getArgOperand(0)));
    return nullptr;
  }
  if (const auto *Known = dyn_cast<IntrinsicInst>(&Call))
    if (ValueRef Result = callIntrinsic(*Known, Args))
      return Result;

  Active Lanes = Now.Lanes;
  unsigned Width = widthOf(Call.getType());
  Values Inputs = Args;
  Behaviour How = behaviourOf(Call);
  if (How == Behaviour::Collective) {
    // One result for all the lanes that name the same members.
    StringRef Name = nameOf(Call);
    Inputs = {uniformValue(Width)};
    if (Name.contains(".sync"))
      Inputs.push_back(Name.contains(".redux.") ? Args.back() : Args.front());
  } else if (How == Behaviour::PerLane) {
    Inputs.push_back(
        varyingValue(Width, because(Cause::PerLaneResult, Call), Lanes));
  } else if (How == Behaviour::Unseen) {
    ValueRef Unseen = unseenValue(Width, because(Cause::Unseen, Call));
    Inputs.push_back(Unseen);
    // It may read what it is given, at any address.
    for (const ValueRef &Arg : Args)
      for (ObjectId Id : Arg->Objects)
        if (Table[Id].What == Object::Constant)
          record(Call, Id, *Unseen, Lanes, Unseen->ways(Lanes));
  }

  LocalMemory Reached = Now.Memory.reachableFrom(Args, Table);
  bool OnlyWrites = nameOf(Call).starts_with("__nv_");
  for (ObjectId Id : Reached.objects())
    for (const Cell &C : OnlyWrites ? std::vector<Cell>() : Reached.cells(Id))
      Inputs.push_back(reinterpret(C.Value, 8, /*Several=*/true));
  LaneValue Result = How == Behaviour::Pure && Reached.empty()
                         ? *foldOrGroup(Call, Args)
                         : functionOf(Width, Inputs, Lanes);
  if (Call.getType()->isPointerTy() && Result.Objects.empty())
    Result.Objects = {Objects::Elsewhere};
  if (Call.getType()->isFloatingPointTy() || Width < 64)
    Result.Objects.clear();
  ValueRef Finished = finish(std::move(Result), Lanes);
  if (!Reached.empty() && !Call.onlyReadsMemory() && nameOf(Call) != "vprintf")
    clobber(Args, reinterpret(finish(functionOf(64, Inputs, Lanes), Lanes), 8,
                              /*Several=*/false));
  return Finished;
}

} // namespace cmem::lanes
