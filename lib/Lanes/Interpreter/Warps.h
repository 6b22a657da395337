//===- Warps.h - The warps of a launch --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes what is known of a launch, and gives the special registers of the
/// warps to run. Threads fill a warp in the order x, y, z, as on every NVIDIA
/// GPU.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_INTERPRETER_WARPS_H
#define CMEM_LIB_LANES_INTERPRETER_WARPS_H

#include "Lanes/Domain/LaneValue.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "cmem/Lanes/Reads.h"

namespace cmem::lanes {

/// What the special registers hold.
struct Warp {
  LaneMask Lanes = AllLanes;
  std::array<ValueRef, 3> ThreadIdx, BlockDim;
  ValueRef BlockIdxX, GridDimX;
};

constexpr unsigned MaxBlockThreads = 1024;

unsigned maxThreadsOf(const llvm::Function &Kernel);

/// One warp that stands for all those of a block. \p MaxThreads is the kernel's
/// launch bound. An unknown blockDim.x is taken to be a multiple of 32.
Warp anyWarpOf(const LaunchShape &Shape, unsigned MaxThreads);

/// Each warp of a block.
std::vector<Warp> warpsOf(const LaunchShape &Shape, unsigned MaxThreads);

/// Blocks that agree with \p Shape and put several rows into one warp.
std::vector<LaunchShape> narrowShapes(const LaunchShape &Shape);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_INTERPRETER_WARPS_H
