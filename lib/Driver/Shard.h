//===- Shard.h - One share of a run, for a later merge ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the scans of all units, and gives the summary of one shard: the parses
/// of its share, and the stamps by which a merge knows it to be stale. A merge
/// cannot parse, so all that may come to matter is parsed here.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_DRIVER_SHARD_H
#define CMEM_LIB_DRIVER_SHARD_H

#include "Analyzer.h"
#include "cmem/Store/SummaryFile.h"

namespace cmem {

/// \p Work must have kept the manifests of its scan.
SummaryFile makeShard(const Project &Of, std::vector<UnitRecord> &Records,
                      const Invocation &Request, Analyzer &Work);

} // namespace cmem

#endif // CMEM_LIB_DRIVER_SHARD_H
