//===- ReadJobs.h - The programs whose reads are analysed -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Divides the linked programs into the parts that can be analysed apart.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LINK_READJOBS_H
#define CMEM_LINK_READJOBS_H

#include "cmem/Lanes/Reads.h"
#include "cmem/Link/Linked.h"

namespace cmem {

/// Passes whose functions call one another.
struct ReadJob {
  std::vector<PassRef> Passes;

  /// The input of analyzeReads.
  std::vector<ProgramPart> parts(const Linked &Link) const;
  /// Its output, with the passes that each read refers to.
  std::vector<Read> place(ArrayRef<KernelReads> Results) const;
};

std::vector<ReadJob> planReadJobs(const Linked &Link);

} // namespace cmem

#endif // CMEM_LINK_READJOBS_H
