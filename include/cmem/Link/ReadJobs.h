//===- ReadJobs.h - Slices that must be run together ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the summaries and links of a codebase, and gives the independent
/// programs whose reads are to be analysed. A kernel gets the launches of every
/// unit that can name it.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LINK_READJOBS_H
#define CMEM_LINK_READJOBS_H

#include "cmem/Lanes/Reads.h"
#include "cmem/Model/Codebase.h"

namespace cmem {

/// The passes whose functions call one another, and the launches of their
/// kernels from any unit.
struct ReadJob {
  std::vector<PassRef> Passes;
  std::vector<std::vector<Launch>> Launches;

  /// The input of analyzeReads.
  std::vector<ProgramPart> parts(const Codebase &Code) const;
  /// Adds its output to \p Code. An error leaves the job's units partial.
  void finish(Codebase &Code, Expected<std::vector<KernelReads>> Reads) const;
};

std::vector<ReadJob> planReadJobs(const Codebase &Code);

} // namespace cmem

#endif // CMEM_LINK_READJOBS_H
