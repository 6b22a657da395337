//===- Primitives.cpp - Intrinsics and functions with no body -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"
#include "Lanes/Domain/Arithmetic.h"

using namespace llvm;

namespace cmem::lanes {

ValueRef Interpreter::unseenValue(unsigned Width, const Cause *Why) {
  Seen.UsedUnseen = true;
  return Options.UnseenDiffers ? varyingValue(Width, Why, Now.Lanes)
                               : uniformValue(Width);
}

ValueRef Interpreter::readRegister(const CallBase &Call,
                                   SpecialRegister Register) {
  auto Caused = [&](const ValueRef &Index, Cause::Kind What) {
    LaneValue Result = *Index;
    Result.Why = because(What, Call);
    Result.Traits |= FromRunTime;
    return finish(std::move(Result), {W.Lanes});
  };
  constexpr unsigned MaxGridYZ = 65535;
  unsigned Axis = Register.Axis;
  switch (Register.What) {
  case SpecialRegister::ThreadIdx:
    Seen.UsedRows |= Axis > 0;
    return Caused(W.ThreadIdx[Axis],
                  static_cast<Cause::Kind>(Cause::ThreadX + Axis));
  case SpecialRegister::BlockDim:
    return W.BlockDim[Axis];
  case SpecialRegister::BlockIdx:
  case SpecialRegister::GridDim:
    if (Axis == 0)
      return Register.What == SpecialRegister::BlockIdx ? W.BlockIdxX
                                                        : W.GridDimX;
    return restrict(uniformValue(32), {APInt(32, 0), APInt(32, MaxGridYZ + 1)},
                    {});
  case SpecialRegister::WarpSize:
    return constantValue(32, WarpSize);
  case SpecialRegister::Uniform:
    return uniformValue(widthOf(Call.getType()));
  default:
    return Caused(
        knownValue(32, [&](unsigned Lane) { return Register.inLane(Lane); }),
        Cause::LaneId);
  }
}

/// Follows PTX's definition of shfl. \p Args are the value, the lane or the
/// distance, and the packed segment mask and clamp.
ValueRef Interpreter::shuffle(const CallBase &Call, ShuffleMode Mode,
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
    bool ByIndex = Packed && Mode == ShuffleMode::Index;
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
    int From = Mode == ShuffleMode::Up          ? Lane - Operand
               : Mode == ShuffleMode::Down      ? Lane + Operand
               : Mode == ShuffleMode::Butterfly ? Lane ^ Operand
                                                : First | (Operand & ~Segment);
    if (Mode == ShuffleMode::Up ? From < Last : From > Last)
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
  Type *T = Call.getType();
  if (std::optional<SpecialRegister> Register = specialRegisterOf(Call))
    return readRegister(Call, *Register);
  if (std::optional<ShuffleMode> Mode = shuffleModeOf(Call);
      Mode && isScalar(T))
    return shuffle(Call, *Mode, Values(ArrayRef(Args).take_back(3)));
  if (isMatchAny(Call)) {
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
    Inputs = {uniformValue(Width)};
    if (std::optional<unsigned> Members = memberMaskOf(Call))
      Inputs.push_back(Args[*Members]);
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
  bool OnlyWrites = isLibdevice(Call);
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
  if (Call.isInlineAsm())
    Finished = madeGeneric(Finished);
  if (!Reached.empty() && !Call.onlyReadsMemory() && !isPrintf(Call))
    clobber(Args, reinterpret(finish(functionOf(64, Inputs, Lanes), Lanes), 8,
                              /*Several=*/false));
  return Finished;
}

} // namespace cmem::lanes
