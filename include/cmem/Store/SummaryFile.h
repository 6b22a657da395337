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
  std::vector<HostFileSummary> HostFiles;
  /// Libraries' headers, and headers that were sought and absent.
  std::vector<SourceFile> Inputs;
  /// The database, options files and link scripts; see stampBuildFile.
  std::vector<SourceFile> BuildFiles;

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
    Field("inputs", Inputs);
    Field("buildFiles", BuildFiles);
  }
};

/// A digest that is the same wherever the checkout \p Root is.
SourceFile stampBuildFile(StringRef Path, StringRef Root);

Error writeSummary(const SummaryFile &Summary, StringRef Path);

/// Reads any version, and moves its paths to this checkout.
Expected<SummaryFile> readSummary(StringRef Path);

/// Joins the summaries in \p Paths, which are files or directories, and adds
/// the files to \p Read. With \p Of, the units are in its order and have its
/// links. Fails if one is damaged, stale or missing.
Expected<SummaryFile> mergeSummaries(ArrayRef<std::string> Paths,
                                     const Project *Of,
                                     std::vector<std::string> &Read);

} // namespace cmem

#endif // CMEM_STORE_SUMMARYFILE_H
