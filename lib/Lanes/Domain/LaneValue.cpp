//===- LaneValue.cpp - What the 32 lanes of a warp hold -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LaneValue.h"

using namespace llvm;

namespace cmem::lanes {

bool LaneValue::isKnownIn(LaneMask Mask) const {
  if (Mask == AllLanes)
    return Group == Grouping{};
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    if (Group[Lane] && hasLane(Mask, Lane))
      return false;
  return true;
}

std::optional<uint64_t> LaneValue::constant(LaneMask Mask) const {
  if (!isKnownIn(Mask) || (Count > 1 && countGroups(equalLanes(Mask)) > 1))
    return std::nullopt;
  return Offset[countr_zero(Mask)];
}

/// Whether each element is the one before, which libc finds fastest.
template <class T> static bool isFlat(const std::array<T, WarpSize> &Lanes) {
  return std::equal(Lanes.begin() + 1, Lanes.end(), Lanes.begin());
}

Grouping LaneValue::equalLanes(LaneMask Mask) const {
  if (isFlat(Offset))
    return groupBy(Mask, [&](unsigned Lane) { return Group[Lane]; });
  return groupBy(Mask, [&](unsigned Lane) { return identity(Lane); });
}

unsigned LaneValue::ways(Active Lanes) const {
  if (Count == 1 || Lanes.Mask == AllLanes)
    return std::min(Count, Lanes.Limit);
  return std::min({Count, Lanes.Limit, countGroups(equalLanes(Lanes.Mask))});
}

void LaneValue::inherit(const LaneValue &Operand) {
  for (ObjectId Object : Operand.Objects)
    if (auto *At = lower_bound(Objects, Object);
        At == Objects.end() || *At != Object)
      Objects.insert(At, Object);
  Traits |= Operand.Traits;
  if (!Why)
    Why = Operand.Why;
}

bool LaneValue::isEquivalent(const LaneValue &Other) const {
  return Width == Other.Width && Count == Other.Count && Align == Other.Align &&
         Group == Other.Group && Offset == Other.Offset &&
         Traits == Other.Traits && Range == Other.Range && Bits == Other.Bits &&
         Objects == Other.Objects && Members.empty() && Other.Members.empty();
}

StringRef LaneValue::brokenInvariant() const {
  if (!Width || Width > 64 || Range.getBitWidth() != Width ||
      Bits.getBitWidth() != Width || Align > Width)
    return "its parts differ in width";
  if (Range.isEmptySet() || Bits.hasConflict())
    return "no number agrees with it";
  if (!Count || Count > countGroups(equalLanes(AllLanes)))
    return "the count is not between one and the number of distinct lanes";
  if (!is_sorted(Objects) || adjacent_find(Objects) != Objects.end())
    return "the objects are not a sorted set";
  unsigned Groups = 0;
  bool AllKnown = isKnownIn(AllLanes);
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    if (Group[Lane] > Groups + 1)
      return "the groups are not numbered in order";
    Groups = std::max<unsigned>(Groups, Group[Lane]);
    if (Offset[Lane] & ~widthMask())
      return "an offset is wider than the value";
    APInt Number(Width, Offset[Lane]);
    if (AllKnown && (!Range.contains(Number) || Bits.Zero.intersects(Number) ||
                     !Bits.One.isSubsetOf(Number)))
      return "a known lane disagrees with the range or the bits";
  }
  return "";
}

/// Gives the lanes that do not run the value of one that does.
static void coverIdleLanes(LaneValue &V, LaneMask Mask) {
  unsigned First = countr_zero(Mask);
  for (LaneMask Idle = ~Mask; Idle; Idle &= Idle - 1) {
    V.Group[countr_zero(Idle)] = V.Group[First];
    V.Offset[countr_zero(Idle)] = V.Offset[First];
  }
  if (V.Align >= V.Width)
    V.Group.fill(0);
  uint64_t Kept = V.widthMask();
  for (uint64_t &Offset : V.Offset)
    Offset &= Kept;
}

static void describeKnownLanes(LaneValue &V) {
  uint64_t Ones = ~0ULL, Zeros = ~0ULL, Least = ~0ULL, Most = 0;
  // Signed order is unsigned order with the top bit flipped.
  uint64_t Sign = 1ULL << (V.Width - 1), LeastSigned = ~0ULL, MostSigned = 0;
  for (uint64_t Number :
       ArrayRef(V.Offset).take_front(isFlat(V.Offset) ? 1 : WarpSize)) {
    Ones &= Number;
    Zeros &= ~Number;
    Least = std::min(Least, Number);
    Most = std::max(Most, Number);
    LeastSigned = std::min(LeastSigned, Number ^ Sign);
    MostSigned = std::max(MostSigned, Number ^ Sign);
  }
  if (MostSigned - LeastSigned < Most - Least) {
    Least = LeastSigned ^ Sign;
    Most = MostSigned ^ Sign;
  }
  V.Bits.One = APInt(V.Width, Ones);
  V.Bits.Zero = APInt(V.Width, Zeros & V.widthMask());
  V.Range = ConstantRange::getNonEmpty(APInt(V.Width, Least),
                                       APInt(V.Width, Most) + 1);
  V.Align = V.Width;
}

/// How many numbers agree with the range and the known bits, up to 32.
static unsigned possibleNumbers(const LaneValue &V) {
  unsigned FreeBits = V.Width - (V.Bits.Zero | V.Bits.One).popcount();
  uint64_t Numbers = 1U << std::min(FreeBits, 5U);
  if (V.Range.isFullSet())
    return Numbers;
  uint64_t Span = (V.Range.getUpper() - V.Range.getLower() - 1).getZExtValue();
  unsigned Step = std::min((V.Bits.Zero | V.Bits.One).countr_one(), 63U);
  return std::min(Numbers - 1, Span >> Step) + 1;
}

static void reconcileRangeAndBits(LaneValue &V) {
  if (V.Range.isFullSet() && V.Bits.isUnknown())
    return;
  // Facts contradict each other only in code that cannot run.
  if (V.Bits.hasConflict())
    V.Bits.resetAll();
  if (V.Range.isEmptySet())
    V.Range = ConstantRange::getFull(V.Width);
  ConstantRange Range =
      V.Range.intersectWith(ConstantRange::fromKnownBits(V.Bits, false));
  if (!Range.isEmptySet())
    V.Range = Range;
  KnownBits Bits = V.Bits.unionWith(V.Range.toKnownBits());
  if (!Bits.hasConflict())
    V.Bits = Bits;
}

/// Numbers the groups in order, and makes each one's first offset the least.
static void normalizeGroups(LaneValue &V) {
  unsigned LowBits = (V.Bits.Zero | V.Bits.One).countr_one();
  bool UseBits = LowBits > V.Align;
  V.Align = std::max(V.Align, LowBits);
  uint64_t Low = maskTrailingOnes<uint64_t>(V.Align);
  std::array<uint8_t, 256> Renamed{};
  std::array<uint64_t, WarpSize + 1> Shift;
  uint64_t Kept = V.widthMask();
  unsigned Groups = 0;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    if (V.isKnown(Lane))
      continue;
    uint8_t &Name = Renamed[V.Group[Lane]];
    if (!Name) {
      Name = ++Groups;
      uint64_t First = UseBits ? V.Bits.One.getZExtValue() : V.Offset[Lane];
      Shift[Name] = V.Offset[Lane] - (First & Low);
    }
    V.Group[Lane] = Name;
    V.Offset[Lane] = (V.Offset[Lane] - Shift[Name]) & Kept;
  }
}

static unsigned countDistinctLanes(const LaneValue &V) {
  if (isFlat(V.Offset) && isFlat(V.Group))
    return 1;
  return countGroups(V.equalLanes(AllLanes));
}

ValueRef finish(LaneValue V, Active Lanes) {
  assert(Lanes.Mask && Lanes.Limit && "a value needs a lane that holds it");
  coverIdleLanes(V, Lanes.Mask);
  V.Count = std::min(V.Count, Lanes.Limit);
  if (!V.isKnownIn(AllLanes)) {
    reconcileRangeAndBits(V);
    V.Count = std::min(V.Count, possibleNumbers(V));
    if (V.Bits.isConstant()) {
      V.Group.fill(0);
      V.Offset.fill(V.Bits.getConstant().getZExtValue());
    }
  }
  bool Known = V.isKnownIn(AllLanes);
  if (Known)
    describeKnownLanes(V);
  unsigned Classes = countDistinctLanes(V);
  V.Count = std::min(V.Count, Classes);
  if (V.Count == 1 && Classes > 1) {
    V.Group.fill(1);
    V.Offset.fill(0);
    V.Align = 0;
    Known = false;
  }
  if (!Known)
    normalizeGroups(V);
  if (V.Count == 1) {
    V.Why = nullptr;
    V.Traits &= ~DiffersByData;
  }
  if (V.Determinant && V.Count < V.Determinant->Count)
    V.Determinant = nullptr;
  assert(V.brokenInvariant().empty());
  return std::make_shared<const LaneValue>(std::move(V));
}

ValueRef renew(const ValueRef &Value, uint8_t MoreTraits) {
  if (!Value)
    return nullptr;
  auto Result = std::make_shared<LaneValue>(*Value);
  Result->Determinant = Result->Shuffled = nullptr;
  Result->Traits |= MoreTraits;
  for (ValueRef &Member : Result->Members)
    Member = renew(Member, MoreTraits);
  return Result;
}

ValueRef knownValue(unsigned Width, function_ref<uint64_t(unsigned)> OfLane) {
  LaneValue V(Width);
  V.Group.fill(0);
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    V.Offset[Lane] = OfLane(Lane);
  return finish(std::move(V), {});
}

ValueRef constantValue(unsigned Width, uint64_t Number) {
  // Most values are these, and finish would have nothing to do.
  auto V = std::make_shared<LaneValue>(Width);
  APInt Own(Width, Number & V->widthMask());
  V->Group.fill(0);
  V->Offset.fill(Own.getZExtValue());
  V->Align = Width;
  V->Range = Own;
  V->Bits = KnownBits::makeConstant(Own);
  V->Count = 1;
  assert(V->brokenInvariant().empty());
  return V;
}

ValueRef uniformValue(unsigned Width) {
  LaneValue V(Width);
  V.Traits = FromRunTime;
  return finish(std::move(V), {});
}

ValueRef varyingValue(unsigned Width, const Cause *Why, Active Lanes) {
  LaneValue V(Width);
  V.Group = groupBy(Lanes.Mask, [](unsigned Lane) { return Lane; });
  V.Traits = FromRunTime | DiffersByData;
  V.Why = Why;
  return finish(std::move(V), Lanes);
}

LaneValue functionOf(unsigned Width, ArrayRef<ValueRef> Operands,
                     Active Lanes) {
  LaneValue Result(Width);
  Result.Count = 1;
  unsigned MostWays = 1;
  bool OneDeterminant = true;
  for (const ValueRef &Operand : Operands) {
    if (!Operand)
      continue;
    Result.inherit(*Operand);
    unsigned Ways = Operand->ways(Lanes);
    if (Ways == 1)
      continue;
    // The operand that differs most tells the story.
    if (Ways > MostWays && Operand->Why)
      Result.Why = Operand->Why;
    MostWays = std::max(MostWays, Ways);
    Result.Count = std::min(Result.Count * Ways, WarpSize);
    Grouping Equal = Operand->equalLanes(Lanes.Mask);
    if (Result.Determinant && Equal != Result.Group)
      Equal = groupBy(Lanes.Mask, [&](unsigned Lane) {
        return uint16_t(Result.Group[Lane] << 8 | Equal[Lane]);
      });
    Result.Group = Equal;
    const ValueRef &Own = Operand->Determinant ? Operand->Determinant : Operand;
    OneDeterminant &= !Result.Determinant || Result.Determinant == Own;
    Result.Determinant = Own;
  }
  if (!OneDeterminant)
    Result.Determinant = nullptr;
  if (Result.Determinant)
    Result.Count = std::min(Result.Count, Result.Determinant->ways(Lanes));
  return Result;
}

} // namespace cmem::lanes
