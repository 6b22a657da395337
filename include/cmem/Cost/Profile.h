//===- Profile.h - Nsight Compute's CSV -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes what `ncu --csv` prints, with its page of details or its raw page, and
/// gives four metrics for each kernel.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_COST_PROFILE_H
#define CMEM_COST_PROFILE_H

#include "cmem/Support/LLVM.h"
#include <map>

namespace cmem {

struct KernelProfile {
  /// Launches may be spread over files that have different metrics.
  struct Metric {
    double Sum = 0;
    unsigned Launches = 0;

    double mean() const { return Launches ? Sum / Launches : 0; }
  };
  Metric Replays, Instructions, Nanoseconds, Misses;

  bool isComplete() const { return Replays.Launches && Instructions.Sum > 0; }
  bool hasMisses() const { return Misses.Launches && Instructions.Sum > 0; }
};

/// By the kernel's name as the file has it, mangled or not.
using Profile = std::map<std::string, KernelProfile>;

/// Fails, with the command that makes one, unless they are such profiles.
Expected<Profile> readProfiles(ArrayRef<std::string> Paths);

} // namespace cmem

#endif // CMEM_COST_PROFILE_H
