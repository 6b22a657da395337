//===- Hazards.h - Uploads against launches ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Joins the host functions of all files, and asks twice whether a kernel can
/// read another value than was meant for it. A rule finds the symbols that
/// calls or threads share, and needs no `main`. A walk follows the streams,
/// events, graphs and devices of one thread. What neither decides is marked so.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_RACES_HAZARDS_H
#define CMEM_RACES_HAZARDS_H

#include "cmem/Link/Linked.h"

namespace cmem {

struct Hazard {
  /// In the order in which they are reported.
  enum Kind : uint8_t {
    // Found by the walk; lib/Races/Gpu.h has their timelines.
    BeforeFirstUpload,
    UploadOvertakesKernel,
    KernelOvertakesUpload,
    SourceRewritten,
    CapturedSourceRewritten,
    SourceDead,
    FailsInCapture,
    MissingFromGraph,
    OtherDevice,
    OtherObject,
    // Found by the rule; lib/Races/Overlap.h has theirs.
    SharedByThreads,
    LockEndsEarly,
    SharedByCalls,
    SharedOnDevice,
    SharedBySetter,
    SharedByObjects,
    SharedResult,
  };

  Kind What;
  const Variable *Var;
  /// That of the upload.
  unsigned File;
  Location Upload, Launch;
  std::string Kernel;
  /// The function whose calls overlap.
  const HostFunction *Entry = nullptr;
  /// Code that was not seen, or not walked, may prevent it.
  bool IsUndecided = false;
};

/// \p Trace, if given, gets each step of each path that is walked.
std::vector<Hazard> findHazards(const Linked &Link,
                                raw_ostream *Trace = nullptr);

} // namespace cmem

#endif // CMEM_RACES_HAZARDS_H
