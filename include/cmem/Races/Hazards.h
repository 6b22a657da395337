//===- Hazards.h - Uploads that are not ordered against kernels -*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Joins the host functions of all units, and runs each that nothing calls
/// along a few of its paths, keeping track of what each stream is known to
/// follow. A hazard counts only if it shows on every path that has its upload
/// and its launch. Code that is not seen is taken to wait for everything, so
/// doubt means silence.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_RACES_HAZARDS_H
#define CMEM_RACES_HAZARDS_H

#include "cmem/Link/Linked.h"

namespace cmem {

struct Hazard {
  enum Kind : uint8_t {
    BeforeFirstUpload,
    UploadOvertakesKernel,
    KernelOvertakesUpload,
    /// As UploadOvertakesKernel, if a function's callers use two streams.
    CallersStreams,
    SharedByThreads,
    /// The threads hold a lock over the launch, but not until the kernel ends.
    LockEndsEarly,
    SourceRewritten,
    CapturedSourceRewritten,
    SourceDead,
    FailsInCapture,
    MissingFromGraph,
    OtherDevice,
  };
  Kind What;
  const Variable *Var;
  /// That of the upload.
  unsigned Unit;
  Location Upload, Launch;
  std::string Kernel;
  /// The function that was run.
  const HostFunction *Root = nullptr;
};

/// \p Trace, if given, gets each step of each path that is walked.
std::vector<Hazard> findHazards(const Linked &Link,
                                raw_ostream *Trace = nullptr);

} // namespace cmem

#endif // CMEM_RACES_HAZARDS_H
