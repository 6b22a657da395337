//===- Arithmetic.cpp - Integer operations on LaneValues ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Each operation starts from "some function of its operands", which is always
/// sound, and improves on that where it can. Most improvements cut a number in
/// two at a bit below which every lane is known: the low part is computed, and
/// lanes whose high parts are equal stay in one group.
///
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "llvm/IR/Instructions.h"
#include <numeric>

using namespace llvm;

namespace cmem::lanes {

static uint64_t lowMask(unsigned Bits) {
  return maskTrailingOnes<uint64_t>(Bits);
}

/// Lanes for which this is equal agree on all but their \p Bits lowest bits.
static std::pair<uint8_t, uint64_t> highPart(const LaneValue &V, unsigned Lane,
                                             unsigned Bits) {
  return {V.Group[Lane], V.Offset[Lane] & ~lowMask(Bits)};
}

/// No value where LLVM leaves the result undefined.
static std::optional<APInt> fold(Instruction::BinaryOps Opcode, const APInt &A,
                                 const APInt &B) {
  if (Instruction::isIntDivRem(Opcode) && B.isZero())
    return std::nullopt;
  switch (Opcode) {
  case Instruction::Add:
    return A + B;
  case Instruction::Sub:
    return A - B;
  case Instruction::Mul:
    return A * B;
  case Instruction::And:
    return A & B;
  case Instruction::Or:
    return A | B;
  case Instruction::Xor:
    return A ^ B;
  // PTX clamps the amount of a shift, as APInt does.
  case Instruction::Shl:
    return A.shl(B);
  case Instruction::LShr:
    return A.lshr(B);
  case Instruction::AShr:
    return A.ashr(B);
  case Instruction::UDiv:
    return A.udiv(B);
  case Instruction::SDiv:
    return A.sdiv(B);
  case Instruction::URem:
    return A.urem(B);
  case Instruction::SRem:
    return A.srem(B);
  default:
    return std::nullopt;
  }
}

static KnownBits knownBitsOf(Instruction::BinaryOps Opcode, const KnownBits &A,
                             const KnownBits &B) {
  switch (Opcode) {
  case Instruction::Add:
    return KnownBits::add(A, B);
  case Instruction::Sub:
    return KnownBits::sub(A, B);
  case Instruction::Mul:
    return KnownBits::mul(A, B);
  case Instruction::And:
    return A & B;
  case Instruction::Or:
    return A | B;
  case Instruction::Xor:
    return A ^ B;
  case Instruction::Shl:
    return KnownBits::shl(A, B);
  case Instruction::LShr:
    return KnownBits::lshr(A, B);
  case Instruction::AShr:
    return KnownBits::ashr(A, B);
  case Instruction::URem:
    return KnownBits::urem(A, B);
  default:
    return KnownBits(A.getBitWidth());
  }
}

static void addOrSubtract(LaneValue &R, const LaneValue &A, const LaneValue &B,
                          bool Subtract, LaneMask Mask) {
  R.Group = groupBy(Mask, [&](unsigned Lane) {
    return std::pair(A.Group[Lane], B.Group[Lane]);
  });
  R.Align = std::min(A.Align, B.Align);
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    R.Offset[Lane] =
        A.Offset[Lane] + (Subtract ? -B.Offset[Lane] : B.Offset[Lane]);
}

/// Multiplies by a number that is known in each lane.
static void scale(LaneValue &R, const LaneValue &A,
                  function_ref<uint64_t(unsigned)> Factor, LaneMask Mask) {
  R.Group = groupBy(Mask, [&](unsigned Lane) {
    return std::pair(A.Group[Lane], Factor(Lane));
  });
  uint64_t AnyFactor = 0;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    if (!hasLane(Mask, Lane))
      continue;
    R.Offset[Lane] = A.Offset[Lane] * Factor(Lane);
    AnyFactor |= Factor(Lane);
    if (!Factor(Lane))
      R.Group[Lane] = 0;
  }
  R.Align = std::min(R.Width, A.Align + countr_zero(AnyFactor));
}

/// Whether the offsets within a group are true distances on the number line,
/// signed or unsigned, with no wrap-around between two lanes.
static bool isFreeOfWrap(const LaneValue &V, bool Signed) {
  return !V.Range.isFullSet() &&
         !(Signed ? V.Range.isSignWrappedSet() : V.Range.isWrappedSet()) &&
         !V.Range.isSizeLargerThan(1ULL << (V.Width - 1));
}

/// The most quotients that the lanes can have for a divisor of \p Divisor or
/// more. \p Step divides both the real divisor and every base.
static unsigned countQuotients(const LaneValue &V, uint64_t Divisor,
                               uint64_t Step, bool MayWrap, LaneMask Mask) {
  constexpr int64_t Far = 1LL << 40;
  struct Spread {
    uint64_t First = 0;
    int64_t Least = 0, Most = 0;
    unsigned Lanes = 0;
  };
  std::array<Spread, WarpSize + 1> Groups;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    if (!hasLane(Mask, Lane))
      continue;
    Spread &S = Groups[V.Group[Lane]];
    if (!S.Lanes++)
      S.First = V.Offset[Lane];
    int64_t Distance = SignExtend64(V.Offset[Lane] - S.First, V.Width);
    if (Distance < -Far || Distance > Far || Divisor > Far)
      return WarpSize;
    S.Least = std::min(S.Least, Distance);
    S.Most = std::max(S.Most, Distance);
  }
  unsigned Total = 0;
  for (const Spread &S : Groups) {
    uint64_t Start = S.First + S.Least, Span = S.Most - S.Least;
    uint64_t WorstRemainder = Divisor - Step + Start % Step;
    bool InOneBlock = (Start & lowMask(V.Align)) + Span <= lowMask(V.Align);
    Total += std::min<uint64_t>(S.Lanes, (WorstRemainder + Span) / Divisor + 1 +
                                             (MayWrap && !InOneBlock));
  }
  return Total;
}

/// Rounds down. The divisor is the same in all lanes, at least \p Least and a
/// multiple of 2^\p Shift.
static void divide(LaneValue &R, const LaneValue &A, uint64_t Least,
                   unsigned Shift, bool IsExact, bool MayWrap, LaneMask Mask) {
  unsigned Known = A.knownLowBits(Mask), Cut = std::min(Shift, Known);
  bool IsShift = IsExact && isPowerOf2_64(Least);
  if (IsShift && Shift <= Known) {
    R.Group = groupBy(Mask, [&](unsigned L) { return highPart(A, L, Known); });
    for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
      R.Offset[Lane] = (A.Offset[Lane] & lowMask(Known)) >> Shift;
    R.Align = Known - Shift;
    return;
  }
  R.Group = groupBy(Mask, [&](unsigned L) { return highPart(A, L, Cut); });
  uint64_t Step = IsExact ? 1ULL << Cut : 1;
  R.Count = std::min(R.Count,
                     countQuotients(A, Least, Step, MayWrap && !IsShift, Mask));
}

static void bitwise(LaneValue &R, Instruction::BinaryOps Opcode,
                    const LaneValue &A, const LaneValue &B, LaneMask Mask) {
  // Carries only travel up, so bits above the last that counts do not matter.
  uint64_t Wanted = lowMask(R.Width - (R.Bits.Zero | R.Bits.One).countl_one());
  unsigned Cut = std::min(A.knownLowBits(Mask), B.knownLowBits(Mask));
  R.Group = groupBy(Mask, [&](unsigned Lane) {
    return std::tuple(A.Group[Lane], A.Offset[Lane] & Wanted & ~lowMask(Cut),
                      B.Group[Lane], B.Offset[Lane] & Wanted & ~lowMask(Cut));
  });
  bool AllKnown = Wanted <= lowMask(Cut);
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    uint64_t X = A.Offset[Lane], Y = B.Offset[Lane];
    uint64_t Low = Opcode == Instruction::And  ? X & Y
                   : Opcode == Instruction::Or ? X | Y
                                               : X ^ Y;
    R.Offset[Lane] =
        (Low & lowMask(Cut)) | (AllKnown ? R.Bits.One.getZExtValue() : 0);
  }
  R.Align = AllKnown ? R.Width : Cut;
  // Forcing the low bits rounds, as a division does.
  if (std::optional<uint64_t> Bits = B.constant(Mask);
      Bits && Opcode != Instruction::Xor) {
    unsigned Forced =
        Opcode == Instruction::And ? countr_zero(*Bits) : countr_one(*Bits);
    if (Forced > Cut && Forced < R.Width)
      R.Count = std::min(R.Count, countQuotients(A, 1ULL << Forced, 1ULL << Cut,
                                                 /*MayWrap=*/false, Mask));
  }
}

/// The divisor is the same in all lanes and a multiple of 2^\p Shift.
static void remainder(LaneValue &R, const LaneValue &A,
                      std::optional<uint64_t> Divisor, unsigned Shift,
                      LaneMask Mask) {
  unsigned Cut = std::min(Shift, A.knownLowBits(Mask));
  bool IsMask = Divisor && isPowerOf2_64(*Divisor);
  uint64_t Wanted = (IsMask ? *Divisor - 1 : ~0ULL) & ~lowMask(Cut);
  R.Group = groupBy(Mask, [&](unsigned Lane) {
    return std::pair(A.Group[Lane], A.Offset[Lane] & Wanted);
  });
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    R.Offset[Lane] = A.Offset[Lane] & lowMask(Cut);
  R.Align = Wanted ? Cut : R.Width;
}

/// The one assumption about unknown numbers: a signed index that is built with
/// no subtraction is not negative, so dividing it rounds down.
static bool roundsDown(const LaneValue &V) {
  return V.Range.isAllNonNegative() || !(V.Traits & FromNegation);
}

static void divideOrReduce(LaneValue &R, Instruction::BinaryOps Opcode,
                           const LaneValue &A, const LaneValue &B,
                           Active Lanes) {
  bool Signed = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  if (B.ways(Lanes) > 1 || (Signed && !(roundsDown(A) && roundsDown(B))))
    return;
  std::optional<uint64_t> Divisor = B.constant(Lanes.Mask);
  unsigned Shift =
      Divisor ? countr_zero(*Divisor) : B.Bits.countMinTrailingZeros();
  if (Shift >= R.Width)
    return;
  if (Opcode == Instruction::URem || Opcode == Instruction::SRem)
    return remainder(R, A, Divisor, Shift, Lanes.Mask);
  uint64_t Least = Divisor.value_or(std::max<uint64_t>(
      B.Range.getUnsignedMin().getZExtValue(), 1ULL << Shift));
  divide(R, A, Least, Shift, Divisor.has_value(),
         !Signed && !isFreeOfWrap(A, false), Lanes.Mask);
}

static void improve(LaneValue &R, Instruction::BinaryOps Opcode,
                    const LaneValue &A, const LaneValue &B, Active Lanes) {
  LaneMask Mask = Lanes.Mask;
  switch (Opcode) {
  case Instruction::Add:
  case Instruction::Sub:
    return addOrSubtract(R, A, B, Opcode == Instruction::Sub, Mask);
  case Instruction::Mul:
    if (B.isKnownIn(Mask))
      scale(R, A, [&](unsigned Lane) { return B.Offset[Lane]; }, Mask);
    return;
  case Instruction::Shl:
    if (B.isKnownIn(Mask) && B.Range.getUnsignedMax().ult(R.Width))
      scale(R, A, [&](unsigned Lane) { return 1ULL << B.Offset[Lane]; }, Mask);
    return;
  case Instruction::LShr:
  case Instruction::AShr:
    if (APInt Least = B.Range.getUnsignedMin();
        B.ways(Lanes) == 1 && Least.ult(R.Width))
      divide(R, A, 1ULL << Least.getZExtValue(), Least.getZExtValue(),
             B.Range.isSingleElement(), /*MayWrap=*/false, Mask);
    return;
  case Instruction::And:
  case Instruction::Or:
  case Instruction::Xor:
    return bitwise(R, Opcode, A, B, Mask);
  default:
    return divideOrReduce(R, Opcode, A, B, Lanes);
  }
}

void applySymmetry(LaneValue &Result, const ValueRef &A, const ValueRef &B,
                   Active Lanes) {
  const LaneValue *Moved = A->Shuffled == B   ? A.get()
                           : B->Shuffled == A ? B.get()
                                              : nullptr;
  if (!Moved)
    return;
  const LaneValue &Source = *Moved->Shuffled;
  Result.Group = groupBy(Lanes.Mask, [&](unsigned Lane) {
    auto Own = Source.identity(Lane);
    auto Other = Source.identity(Moved->ShuffledFrom[Lane]);
    return std::pair(std::min(Own, Other), std::max(Own, Other));
  });
  Result.Offset.fill(0);
  Result.Align = 0;
}

ValueRef binary(Instruction::BinaryOps Opcode, const ValueRef &A,
                const ValueRef &B, Active Lanes, unsigned NoWrap) {
  bool Commutes = Instruction::isCommutative(Opcode);
  if (Commutes && A->isKnownIn(Lanes.Mask) && !B->isKnownIn(Lanes.Mask))
    return binary(Opcode, B, A, Lanes, NoWrap);
  unsigned Width = A->Width;
  LaneValue R = functionOf(Width, {A, B}, Lanes);
  if (Opcode == Instruction::Sub || B->Range.isAllNegative() ||
      (B->isKnownIn(Lanes.Mask) && !B->Range.isAllNonNegative()) ||
      (A->isKnownIn(Lanes.Mask) && !A->Range.isAllNonNegative()))
    R.Traits |= FromNegation;

  if (!A->isKnownIn(Lanes.Mask) || !B->isKnownIn(Lanes.Mask)) {
    R.Range = NoWrap ? A->Range.overflowingBinaryOp(Opcode, B->Range, NoWrap)
                     : A->Range.binaryOp(Opcode, B->Range);
    R.Bits = knownBitsOf(Opcode, A->Bits, B->Bits);
    improve(R, Opcode, *A, *B, Lanes);
    if (Commutes)
      applySymmetry(R, A, B, Lanes);
  }
  std::optional<std::pair<uint64_t, uint64_t>> Folded;
  std::optional<APInt> Number;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    if (!A->isKnown(Lane) || !B->isKnown(Lane))
      continue;
    // Most lanes hold what the last one did.
    if (std::pair Own(A->Offset[Lane], B->Offset[Lane]);
        std::exchange(Folded, Own) != Own)
      Number = fold(Opcode, APInt(Width, Own.first), APInt(Width, Own.second));
    if (Number) {
      R.Group[Lane] = 0;
      R.Offset[Lane] = Number->getZExtValue();
    }
  }
  return finish(std::move(R), Lanes);
}

static ConstantRange rangeOfLane(const LaneValue &V, unsigned Lane) {
  return V.isKnown(Lane) ? ConstantRange(APInt(V.Width, V.Offset[Lane]))
                         : V.Range;
}

ValueRef compare(CmpInst::Predicate Predicate, const ValueRef &A,
                 const ValueRef &B, Active Lanes) {
  LaneValue R = functionOf(1, {A, B}, Lanes);
  R.Objects.clear();
  unsigned Cut = std::min(
      {A->knownLowBits(Lanes.Mask), B->knownLowBits(Lanes.Mask), A->Width - 1});
  auto LowPartsHold = [&](unsigned Lane) {
    return ICmpInst::compare(APInt(64, A->Offset[Lane] & lowMask(Cut)),
                             APInt(64, B->Offset[Lane] & lowMask(Cut)),
                             Predicate);
  };
  R.Group = groupBy(Lanes.Mask, [&](unsigned Lane) {
    return std::tuple(highPart(*A, Lane, Cut), highPart(*B, Lane, Cut),
                      LowPartsHold(Lane));
  });
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    if (!hasLane(Lanes.Mask, Lane))
      continue;
    ConstantRange Left = rangeOfLane(*A, Lane), Right = rangeOfLane(*B, Lane);
    bool Unequal = (A->Offset[Lane] ^ B->Offset[Lane]) & lowMask(Cut);
    if (ICmpInst::isEquality(Predicate) && Unequal)
      R.Offset[Lane] = Predicate == CmpInst::ICMP_NE;
    else if (Left.icmp(Predicate, Right))
      R.Offset[Lane] = 1;
    else if (!Left.icmp(CmpInst::getInversePredicate(Predicate), Right))
      continue;
    R.Group[Lane] = 0;
  }
  return finish(std::move(R), Lanes);
}

ValueRef resize(const ValueRef &A, unsigned Width, bool Signed, Active Lanes) {
  if (Width == A->Width)
    return A;
  LaneValue R = functionOf(Width, {A}, Lanes);
  R.Range = Signed ? A->Range.sextOrTrunc(Width) : A->Range.zextOrTrunc(Width);
  R.Bits = Signed ? A->Bits.sextOrTrunc(Width) : A->Bits.zextOrTrunc(Width);
  R.Group = A->Group;
  R.Offset = A->Offset;
  R.Align = A->isKnownIn(Lanes.Mask) ? Width : A->Align;
  if (Width < A->Width) {
    R.Objects.clear();
    return finish(std::move(R), Lanes);
  }
  bool KeepsDistances = isFreeOfWrap(*A, Signed);
  if (!KeepsDistances)
    R.Group = groupBy(Lanes.Mask,
                      [&](unsigned L) { return highPart(*A, L, A->Align); });
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    uint64_t &Offset = R.Offset[Lane];
    if (A->isKnown(Lane)) {
      R.Group[Lane] = 0;
      Offset = Signed ? SignExtend64(Offset, A->Width) : Offset;
    } else if (KeepsDistances) {
      uint64_t First =
          A->Offset[find(A->Group, A->Group[Lane]) - A->Group.begin()];
      Offset = First + SignExtend64(Offset - First, A->Width);
    } else {
      Offset &= lowMask(A->Align);
    }
  }
  return finish(std::move(R), Lanes);
}

ValueRef restrict(const ValueRef &A, const ConstantRange &Range, Active Lanes) {
  if (Range.contains(A->Range) || A->isKnownIn(Lanes.Mask))
    return A;
  LaneValue R = *A;
  R.Range = A->Range.intersectWith(Range);
  return finish(std::move(R), Lanes);
}

unsigned lanesThatSatisfy(CmpInst::Predicate Predicate, const LaneValue &A,
                          const LaneValue &B, Active Lanes) {
  ConstantRange Allowed = A.Range.intersectWith(
      ConstantRange::makeAllowedICmpRegion(Predicate, B.Range));
  unsigned Numbers = WarpSize;
  if (Predicate == CmpInst::ICMP_EQ)
    Numbers = B.ways(Lanes);
  if (!Allowed.isSizeLargerThan(Numbers) && !Allowed.isFullSet())
    Numbers = (Allowed.getUpper() - Allowed.getLower()).getZExtValue();
  // Within a group, lanes with different offsets hold different numbers.
  Grouping Equal = A.equalLanes(Lanes.Mask);
  std::array<unsigned, WarpSize + 1> Sharers{}, MostSharers{};
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    if (hasLane(Lanes.Mask, Lane))
      MostSharers[A.Group[Lane]] =
          std::max(MostSharers[A.Group[Lane]], ++Sharers[Equal[Lane]]);
  unsigned PerNumber =
      std::accumulate(MostSharers.begin(), MostSharers.end(), 0U);
  return std::clamp(Numbers * PerNumber, 1U, Lanes.Limit);
}

} // namespace cmem::lanes
