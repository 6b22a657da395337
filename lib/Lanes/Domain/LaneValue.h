//===- LaneValue.h - What the 32 lanes of a warp hold -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The abstract domain. In every execution that a LaneValue stands for, and
/// for the lanes that are active together in it:
///
///   1. lane L holds Base(Group[L]) + Offset[L], modulo 2^Width;
///   2. Base(0) is zero, and each other base is a multiple of 2^Align;
///   3. every lane's number agrees with Range and Bits;
///   4. the lanes hold at most Count different numbers.
///
/// So threadIdx.x has all lanes in group 0, `n + threadIdx.x` has all in group
/// 1 with offsets 0 to 31, and `in[threadIdx.x / 16]` has two groups and no
/// offsets. Pointers are numbers too: see Objects.h. Floating-point values are
/// their bits, and anything wider than 64 bits is known by its groups alone.
///
/// Two uses of one ValueRef hold the same numbers. Whatever stands for several
/// numbers in turn must therefore be renewed each time it is used.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_DOMAIN_LANEVALUE_H
#define CMEM_LIB_LANES_DOMAIN_LANEVALUE_H

#include "cmem/Support/LLVM.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/Support/KnownBits.h"
#include <array>
#include <memory>

namespace llvm {
class DILocation;
} // namespace llvm

namespace cmem::lanes {

constexpr unsigned WarpSize = 32;
using LaneMask = uint32_t;
constexpr LaneMask AllLanes = ~LaneMask(0);

constexpr bool hasLane(LaneMask Mask, unsigned Lane) {
  return Mask >> Lane & 1;
}

/// The lanes that can be running, and how many of them at once.
struct Active {
  LaneMask Mask = AllLanes;
  unsigned Limit = WarpSize;

  bool operator==(const Active &Other) const {
    return Mask == Other.Mask && Limit == Other.Limit;
  }
};

/// A number for each lane; lanes with the same number belong together.
using Grouping = std::array<uint8_t, WarpSize>;

/// Numbers the lanes of \p Mask from 1 by their keys. Other lanes get 0.
template <class KeyOf> Grouping groupBy(LaneMask Mask, KeyOf Key) {
  std::array<decltype(Key(0U)), WarpSize> Seen;
  unsigned Groups = 0, Largest = 0;
  Grouping Result{};
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    if (!hasLane(Mask, Lane))
      continue;
    auto Own = Key(Lane);
    // Keys mostly rise with the lane, and then no search is needed.
    bool IsLargest = !Groups || Seen[Largest] < Own;
    Largest = IsLargest ? Groups : Largest;
    unsigned Index = IsLargest ? 0 : Groups;
    while (Index && !(Seen[Index - 1] == Own))
      --Index;
    if (!Index) {
      Seen[Groups] = Own;
      Index = ++Groups;
    }
    Result[Lane] = Index;
  }
  return Result;
}

inline unsigned countGroups(const Grouping &Groups) {
  uint8_t Most = 0;
  for (uint8_t Group : Groups)
    Most = std::max(Most, Group);
  return Most;
}

/// One step in the story of why lanes differ.
struct Cause {
  enum Kind : uint8_t {
    ThreadX,
    ThreadY,
    ThreadZ,
    LaneId,
    Load,
    Atomic,
    Branch,
    LoopExit,
    PerLaneResult,
    Unseen,
  };
  Kind What;
  const llvm::DILocation *Where;
  const Cause *Earlier;
};

/// Facts that a value inherits from its operands.
enum Trait : uint8_t {
  FromCounter = 1,
  FromRunTime = 2,
  /// A subtraction or a negative constant took part.
  FromNegation = 4,
  /// The lanes differ by loaded data. A uniform value loses this trait.
  DiffersByData = 8,
};

using ObjectId = unsigned;

struct LaneValue;
/// Null stands for an undefined value, which may be taken to be anything.
using ValueRef = std::shared_ptr<const LaneValue>;

struct LaneValue {
  /// An unknown number that all lanes share.
  explicit LaneValue(unsigned Width)
      : Width(Width), Range(Width, /*isFullSet=*/true), Bits(Width) {
    Group.fill(1);
  }

  unsigned Width;
  Grouping Group;
  std::array<uint64_t, WarpSize> Offset{};
  unsigned Align = 0;
  llvm::ConstantRange Range;
  llvm::KnownBits Bits;
  unsigned Count = WarpSize;

  /// The objects that it can point into, sorted.
  SmallVector<ObjectId, 2> Objects;
  uint8_t Traits = 0;
  const Cause *Why = nullptr;

  /// If set, this is a function of that value and of uniform ones, so `m * 5 +
  /// m` takes no more values than `m`.
  ValueRef Determinant;
  /// If set, lane L holds what lane ShuffledFrom[L] of that value holds.
  ValueRef Shuffled;
  Grouping ShuffledFrom{};
  /// The members of an aggregate, where they are known apart.
  SmallVector<ValueRef, 0> Members;
  /// The fixed-point search that made this value, if one did.
  unsigned Search = 0;

  uint64_t widthMask() const { return llvm::maskTrailingOnes<uint64_t>(Width); }
  bool isKnown(unsigned Lane) const { return Group[Lane] == 0; }
  bool isKnownIn(LaneMask Mask) const;
  /// The number that all lanes of \p Mask are known to hold.
  std::optional<uint64_t> constant(LaneMask Mask = AllLanes) const;
  /// How many low bits of each lane of \p Mask are known.
  unsigned knownLowBits(LaneMask Mask) const {
    return isKnownIn(Mask) ? Width : Align;
  }
  /// Lanes with the same identity hold the same number.
  std::pair<uint8_t, uint64_t> identity(unsigned Lane) const {
    return {Group[Lane], Offset[Lane]};
  }
  Grouping equalLanes(LaneMask Mask) const;
  /// The most different numbers that the lanes can hold at once.
  unsigned ways(Active Lanes) const;

  /// Takes over the objects, traits and cause of \p Operand.
  void inherit(const LaneValue &Operand);
  /// Whether both stand for the same executions, whatever their stories.
  bool isEquivalent(const LaneValue &Other) const;
  /// The invariant that it breaks, or nothing. Holds of every finished value.
  StringRef brokenInvariant() const;
};

/// "i32 (a, a+1, ..., a+31) ways=32", or "i32 (a x16, b x16) ways=2": what each
/// lane holds, with a letter for each unknown base.
llvm::raw_ostream &operator<<(llvm::raw_ostream &OS, const LaneValue &Value);

/// Tightens each part of \p Value by the others and gives it its one spelling.
/// Every value is made through here.
ValueRef finish(LaneValue Value, Active Lanes);

/// Numbers of the same description that are unrelated to those of \p Value.
ValueRef renew(const ValueRef &Value, uint8_t MoreTraits = 0);

ValueRef knownValue(unsigned Width, function_ref<uint64_t(unsigned)> OfLane);
ValueRef constantValue(unsigned Width, uint64_t Number);
ValueRef uniformValue(unsigned Width);
/// A value on which no two lanes need agree.
ValueRef varyingValue(unsigned Width, const Cause *Why, Active Lanes);

/// An unknown function of \p Operands, not yet finished.
LaneValue functionOf(unsigned Width, ArrayRef<ValueRef> Operands, Active Lanes);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_DOMAIN_LANEVALUE_H
