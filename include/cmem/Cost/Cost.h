//===- Cost.h - What each read costs its kernel -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a codebase whose reads are known, and gives each its replays and
/// its kernel's instructions: by an estimate from the workloads and launches,
/// or from a profile. docs/cost.md has the model.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_COST_COST_H
#define CMEM_COST_COST_H

#include "cmem/Cost/Profile.h"
#include "cmem/Link/Linked.h"

namespace cmem {

/// Sets the cost of each divergent read, and gives each kernel's traffic.
std::vector<Traffic> estimateCosts(const Linked &Link,
                                   llvm::MutableArrayRef<Read> Reads);

/// Replaces the estimates for the kernels in \p Measured, and adds a gap for
/// each that has replays and no divergent read. Returns what the user is to be
/// warned of.
std::vector<std::string> applyProfile(Codebase &Code, const Profile &Measured);

} // namespace cmem

#endif // CMEM_COST_COST_H
