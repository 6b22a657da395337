//===- Reads.h - Distinct addresses per warp --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Runs each kernel of a program abstractly, one warp at a time, and counts
/// the addresses that its lanes can use at each read of constant memory.
///
///   Slicer/       IR -> the part that feeds a constant read
///   NVPTX/        what the target's intrinsics and inline PTX mean
///   Domain/       what is known of a number in each lane
///   Interpreter/  a slice and its launches -> a verdict for each read
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LANES_READS_H
#define CMEM_LANES_READS_H

#include "cmem/Lanes/Slice.h"
#include "cmem/Model/HostCode.h"
#include "cmem/Model/Read.h"

namespace cmem {

/// One unit of a program, with every launch of its kernels.
struct ProgramPart {
  Slice Code;
  std::vector<Launch> Launches;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("code", Code);
    Field("launches", Launches);
  }
};

/// Kernels of one part that read alike, as a template's instantiations may.
struct KernelReads {
  std::vector<std::string> Kernels;
  unsigned Part = 0;
  std::vector<LaneRead> Reads;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("kernels", Kernels);
    Field("part", Part);
    Field("reads", Reads);
  }
};

/// \p Parts are one unit, or the units of one device link.
Expected<std::vector<KernelReads>> analyzeReads(ArrayRef<ProgramPart> Parts);

/// How many shares a program is worth, for workers to take side by side.
unsigned countShares(ArrayRef<ProgramPart> Parts);
/// analyzeReads gives the results of all shares, in their order.
Expected<std::vector<KernelReads>> analyzeShare(ArrayRef<ProgramPart> Parts,
                                                unsigned Share);

} // namespace cmem

#endif // CMEM_LANES_READS_H
