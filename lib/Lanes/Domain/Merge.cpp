//===- Merge.cpp - Values where paths meet --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Merge.h"

using namespace llvm;

namespace cmem::lanes {

void Choice::dependOn(const LaneValue &Selector, Active Lanes,
                      const Cause *Because) {
  Traits |= Selector.Traits & ~FromNegation;
  unsigned Ways = Selector.ways(Lanes);
  if (Ways == 1)
    return;
  Grouping Equal = Selector.equalLanes(Lanes.Mask);
  Together = groupBy(AllLanes, [&](unsigned Lane) {
    return std::pair(Together[Lane], Equal[Lane]);
  });
  Outcomes = std::min(Outcomes * Ways, WarpSize);
  if (!Why)
    Why = Because;
}

namespace {
/// A lane's group in each of two values, and how far apart its offsets are.
struct JoinKey {
  static constexpr int Absent = -1;
  int Left = Absent, Right = Absent;
  uint64_t Distance = 0;

  auto key() const { return std::tie(Left, Right, Distance); }
  bool operator==(const JoinKey &Other) const { return key() == Other.key(); }
  bool operator<(const JoinKey &Other) const { return key() < Other.key(); }
  bool isKnown() const { return Left <= 0 && Right <= 0 && !Distance; }
};
} // namespace

/// A lane that is in \p Both and has the group of \p Lane in \p Value, with its
/// offset too if possible.
static std::optional<unsigned> findCompanion(const LaneValue &Value,
                                             unsigned Lane, LaneMask Both) {
  std::optional<unsigned> Found;
  for (unsigned Other = 0; Other < WarpSize; ++Other) {
    if (!hasLane(Both, Other) || Value.Group[Other] != Value.Group[Lane])
      continue;
    if (Value.Offset[Other] == Value.Offset[Lane])
      return Other;
    Found = Found.value_or(Other);
  }
  return Found;
}

/// Either \p A in all its lanes or \p B in all its lanes. With \p Exclusive the
/// warp takes only one side, so a lane that the other side lacks can be given
/// whatever keeps it in step with its neighbours.
static LaneValue joinTwo(const LaneValue &A, LaneMask InA, const LaneValue &B,
                         LaneMask InB, bool Exclusive) {
  LaneValue Result(A.Width);
  Result.inherit(A);
  Result.inherit(B);
  Result.Range = A.Range.unionWith(B.Range);
  Result.Bits = A.Bits.intersectWith(B.Bits);
  Result.Align = std::min(A.Align, B.Align);

  LaneMask Both = InA & InB;
  auto KeyInBoth = [&](unsigned Lane) {
    return JoinKey{A.Group[Lane], B.Group[Lane],
                   (B.Offset[Lane] - A.Offset[Lane]) & A.widthMask()};
  };
  std::array<JoinKey, WarpSize> Keys;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    if (!hasLane(InA | InB, Lane))
      continue;
    bool FromA = hasLane(InA, Lane);
    const LaneValue &Own = FromA ? A : B;
    JoinKey &Key = Keys[Lane];
    if (hasLane(Both, Lane))
      Key = KeyInBoth(Lane);
    else if (auto Other = findCompanion(Own, Lane, Exclusive ? Both : 0))
      Key = KeyInBoth(*Other);
    else
      (FromA ? Key.Left : Key.Right) = Own.Group[Lane];
    Result.Offset[Lane] = Own.Offset[Lane] - (FromA ? 0 : Key.Distance);
    Result.Align = std::min<unsigned>(Result.Align, countr_zero(Key.Distance));
  }
  Result.Group = groupBy(InA | InB, [&](unsigned Lane) { return Keys[Lane]; });
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    if (Keys[Lane].isKnown())
      Result.Group[Lane] = 0;
  return Result;
}

/// Parts the unknown lanes in \p Undecided that need not pick alike.
static void split(LaneValue &Value, const Choice &Pick, LaneMask Undecided) {
  Grouping Parts = groupBy(AllLanes, [&](unsigned Lane) {
    return std::pair(Value.Group[Lane],
                     hasLane(Undecided, Lane) ? Pick.Together[Lane] : 0);
  });
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    if (!Value.isKnown(Lane))
      Value.Group[Lane] = Parts[Lane];
}

ValueRef merge(ArrayRef<Alternative> Alternatives, const Choice &Pick) {
  SmallVector<const Alternative *, 4> Defined;
  for (const Alternative &Each : Alternatives)
    if (Each.Value)
      Defined.push_back(&Each);
  if (Defined.empty())
    return nullptr;
  const ValueRef &First = Defined.front()->Value;
  if (all_of(Defined, [&](const auto *Each) { return Each->Value == First; }))
    return First;

  LaneValue Result = *First;
  LaneMask Seen = Defined.front()->Lanes.Mask, Undecided = 0;
  unsigned Most = First->ways(Defined.front()->Lanes), Sum = Most;
  for (const Alternative *Each : drop_begin(Defined)) {
    Result = joinTwo(Result, Seen, *Each->Value, Each->Lanes.Mask,
                     !Pick.isDivergent());
    Undecided |= Seen & Each->Lanes.Mask;
    Seen |= Each->Lanes.Mask;
    unsigned Ways = Each->Value->ways(Each->Lanes);
    Most = std::max(Most, Ways);
    Sum += Ways;
  }
  Result.Count = std::min({Sum, Most * Pick.Outcomes, WarpSize});
  Result.Traits |= Pick.Traits;
  if (Pick.isDivergent()) {
    split(Result, Pick, Undecided);
    if (Most == 1 || !Result.Why)
      Result.Why = Pick.Why;
  }
  return finish(std::move(Result), {Seen});
}

ValueRef scatter(const ValueRef &Value, const Choice &Pick, Active Lanes) {
  if (!Value || Value->isKnownIn(Lanes.Mask))
    return Value;
  // A new identity even for a uniform pick: two picks need not be equal.
  LaneValue Result = *Value;
  Result.Determinant = Result.Shuffled = nullptr;
  Result.Members.clear();
  Result.Traits |= Pick.Traits;
  if (Pick.isDivergent()) {
    split(Result, Pick, AllLanes);
    Result.Count = std::min(Value->ways(Lanes) * Pick.Outcomes, WarpSize);
    if (!Result.Why)
      Result.Why = Pick.Why;
  }
  return finish(std::move(Result), Lanes);
}

/// Moves each signed bound that has moved at all to zero or to its end.
static ConstantRange widenRange(const ConstantRange &Old,
                                const ConstantRange &New) {
  if (Old.contains(New))
    return Old;
  unsigned Width = Old.getBitWidth();
  APInt Least = Old.getSignedMin(), Most = Old.getSignedMax();
  if (New.getSignedMin().slt(Least))
    Least = New.isAllNonNegative() ? APInt::getZero(Width)
                                   : APInt::getSignedMinValue(Width);
  if (New.getSignedMax().sgt(Most))
    Most = APInt::getSignedMaxValue(Width);
  return ConstantRange::getNonEmpty(Least, Most + 1);
}

ValueRef widen(const Alternative &Old, const Alternative &New,
               unsigned Search) {
  if (!New.Value || Old.Value == New.Value)
    return Old.Value;
  if (!Old.Value)
    return renew(New.Value);
  const LaneValue &Before = *Old.Value;
  LaneValue Result = joinTwo(Before, Old.Lanes.Mask, *New.Value, New.Lanes.Mask,
                             /*Exclusive=*/true);
  Result.Count = std::max(Before.ways(Old.Lanes), New.Value->ways(New.Lanes));
  if (Result.Count > Before.Count && Before.Count > 1)
    Result.Count = PowerOf2Ceil(Result.Count);
  Result.Range = widenRange(Before.Range, Result.Range);
  if (Result.Bits != Before.Bits) {
    // A counter would lose its high zeros one round at a time.
    unsigned Low = (Result.Bits.Zero | Result.Bits.One).countr_one();
    Result.Bits.Zero &= APInt::getLowBitsSet(Result.Width, Low);
    Result.Bits.One &= APInt::getLowBitsSet(Result.Width, Low);
  }
  Result.Search = Search;
  ValueRef Wider = finish(std::move(Result), {Old.Lanes.Mask | New.Lanes.Mask});
  return Before.Search == Search && Wider->isEquivalent(Before) ? Old.Value
                                                                : Wider;
}

} // namespace cmem::lanes
