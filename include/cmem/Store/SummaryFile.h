//===- SummaryFile.h - Summaries for a later merge --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_STORE_SUMMARYFILE_H
#define CMEM_STORE_SUMMARYFILE_H

#include "cmem/Build/Project.h"
#include "cmem/Model/Record.h"

namespace cmem {

/// What one run, one shard of a run, or clang-tidy on one unit has found.
struct SummaryFile {
  /// The directory that paths move with. Empty if they stay.
  std::string Root;
  /// The shards of one run share this, Build and UnitCount.
  std::string Run;
  unsigned Shard = 1, Shards = 1, UnitCount = 0;
  BuildDescription Build;
  std::vector<std::string> Focus;
  std::vector<UnitRecord> Units;
  std::vector<UnitSummary> HostFiles;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("root", Root);
    Field("run", Run);
    Field("shard", Shard);
    Field("shards", Shards);
    Field("unitCount", UnitCount);
    Field("build", Build);
    Field("focus", Focus);
    Field("units", Units);
    Field("hostFiles", HostFiles);
  }
};

Error writeSummary(const SummaryFile &Summary, StringRef Path);

/// Joins the summaries in \p Paths, which are files or directories. Fails if
/// one is damaged or stale, or a shard is missing.
Expected<SummaryFile> mergeSummaries(ArrayRef<std::string> Paths);

/// Puts the units of \p Merged in the order of \p Of, and gives them its links.
/// Fails if a unit has no summary.
Error matchToProject(SummaryFile &Merged, const Project &Of);

} // namespace cmem

#endif // CMEM_STORE_SUMMARYFILE_H
