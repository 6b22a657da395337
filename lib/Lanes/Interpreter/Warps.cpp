//===- Warps.cpp - The warps of a launch ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Warps.h"

using namespace llvm;

namespace cmem::lanes {

/// A run-time number in [Least, Most] that is a multiple of \p Step.
static LaneValue between(uint64_t Least, uint64_t Most, unsigned Step = 1) {
  LaneValue V(32);
  V.Range = ConstantRange::getNonEmpty(APInt(32, Least), APInt(32, Most) + 1);
  V.Bits.Zero.setLowBits(countr_zero(Step));
  V.Traits = FromRunTime;
  return V;
}

static ValueRef knownIndex(function_ref<uint64_t(unsigned)> OfLane) {
  return renew(knownValue(32, OfLane), FromRunTime);
}

/// An index below \p Extent that depends on \p Key alone.
static ValueRef unknownIndex(unsigned Extent,
                             function_ref<unsigned(unsigned)> Key) {
  LaneValue V = between(0, (Extent ? Extent : MaxBlockThreads) - 1);
  V.Group = groupBy(AllLanes, Key);
  return finish(std::move(V), {});
}

/// A warp within one row, with all but its threadIdx.x filled in.
static Warp commonPart(const LaunchShape &Shape, unsigned MaxThreads) {
  auto Extent = [](unsigned Known, uint64_t Most, unsigned Step = 1) {
    return finish(Known ? between(Known, Known) : between(Step, Most, Step),
                  {});
  };
  auto SameInAll = [](unsigned) { return 0U; };
  constexpr unsigned MaxGridX = 0x7fffffff;
  Warp W;
  W.Lanes = maskTrailingOnes<LaneMask>(std::min(MaxThreads, WarpSize));
  W.BlockDim = {
      Extent(Shape.BlockX, MaxThreads, MaxThreads < WarpSize ? 1 : WarpSize),
      Extent(Shape.BlockY, MaxThreads), Extent(Shape.BlockZ, MaxThreads)};
  W.ThreadIdx[1] = unknownIndex(Shape.BlockY, SameInAll);
  W.ThreadIdx[2] = unknownIndex(Shape.BlockZ, SameInAll);
  W.GridDimX = Extent(Shape.GridX, MaxGridX);
  W.BlockIdxX = unknownIndex(Shape.GridX ? Shape.GridX : MaxGridX, SameInAll);
  return W;
}

unsigned maxThreadsOf(const Function &Kernel) {
  return std::clamp(launchBoundOf(Kernel).value_or(MaxBlockThreads), 1U,
                    MaxBlockThreads);
}

Warp anyWarpOf(const LaunchShape &Shape, unsigned MaxThreads) {
  Warp W = commonPart(Shape, MaxThreads);
  if (Shape.BlockX % WarpSize) {
    auto OwnLane = [](unsigned Lane) { return Lane; };
    W.ThreadIdx = {unknownIndex(Shape.BlockX, OwnLane),
                   unknownIndex(Shape.BlockY, OwnLane),
                   unknownIndex(Shape.BlockZ, OwnLane)};
    return W;
  }
  LaneValue X = between(0, (Shape.BlockX ? Shape.BlockX : MaxThreads) - 1);
  X.Align = Log2_32(WarpSize);
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    X.Offset[Lane] = Lane;
  W.ThreadIdx[0] = finish(std::move(X), {});
  return W;
}

std::vector<Warp> warpsOf(const LaunchShape &Shape, unsigned MaxThreads) {
  unsigned X = Shape.BlockX ? Shape.BlockX : alignTo(MaxThreads, WarpSize);
  unsigned Y = Shape.BlockY, Z = Shape.BlockZ;
  // With whole warps in a row, one row stands for all that are not known.
  bool OneRow = !Shape.BlockX || (X % WarpSize == 0 && !(Y && Z));
  unsigned Threads = OneRow   ? X
                     : Y && Z ? X * Y * Z
                              : std::max(X, MaxThreads / X * X);
  std::vector<Warp> Warps;
  Warp W = commonPart(Shape, MaxThreads);
  LaneMask Bounded = Shape.BlockX ? AllLanes : W.Lanes;
  for (unsigned First = 0; First < Threads; First += WarpSize) {
    auto Row = [&](unsigned Lane) { return (First + Lane) / X; };
    W.Lanes = Bounded &
              maskTrailingOnes<LaneMask>(std::min(Threads - First, WarpSize));
    W.ThreadIdx[0] = knownIndex([&](unsigned L) { return (First + L) % X; });
    if (!OneRow && (Y || Z == 1)) {
      unsigned Rows = Y ? Y : MaxBlockThreads;
      W.ThreadIdx[1] = knownIndex([&](unsigned L) { return Row(L) % Rows; });
      W.ThreadIdx[2] = knownIndex([&](unsigned L) { return Row(L) / Rows; });
    } else if (!OneRow) {
      W.ThreadIdx[1] = unknownIndex(Y, Row);
      W.ThreadIdx[2] = unknownIndex(Z, Row);
    }
    Warps.push_back(W);
  }
  return Warps;
}

std::vector<LaunchShape> narrowShapes(const LaunchShape &Shape) {
  if (Shape.BlockX || (Shape.BlockY == 1 && Shape.BlockZ == 1))
    return {};
  // Tall, deep, and square, so that each of y and z varies in one of them.
  constexpr unsigned Extents[][3] = {{1, 64, 1}, {1, 1, 64}, {16, 16, 1}};
  std::vector<LaunchShape> Shapes;
  for (const auto &[X, Y, Z] : Extents) {
    LaunchShape Narrow = Shape;
    Narrow.BlockX = X;
    Narrow.BlockY = Shape.BlockY ? Shape.BlockY : Y;
    Narrow.BlockZ = Shape.BlockZ ? Shape.BlockZ : Z;
    if (X * Narrow.BlockY * Narrow.BlockZ <= MaxBlockThreads)
      Shapes.push_back(Narrow);
  }
  return Shapes;
}

} // namespace cmem::lanes
