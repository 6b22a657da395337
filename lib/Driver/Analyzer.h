//===- Analyzer.h - Scans and parses, in parallel ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a project, and gives a record for each unit and the reads of each
/// program. A task that crashes or runs out of time gives a gap, never a
/// missing result. An answer from the cache is used only while its manifest
/// holds.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_DRIVER_ANALYZER_H
#define CMEM_LIB_DRIVER_ANALYZER_H

#include "cmem/Build/Project.h"
#include "cmem/Driver/Evaluate.h"
#include "cmem/Driver/Run.h"
#include "cmem/Frontend/Session.h"
#include "cmem/Model/Record.h"
#include "cmem/Store/Cache.h"
#include "cmem/Support/Workers.h"

namespace cmem {

/// Does the slow work in worker processes, and keeps the results in the cache.
class Analyzer {
public:
  Analyzer(Cache Store, const WorkerLimits &Limits, ProgressFunction Progress)
      : Store(std::move(Store)), Limits(Limits), Progress(std::move(Progress)) {
  }

  /// Gives a record for each unit. Units that prove to be parts of others leave
  /// \p P, and the rest get the flags that were inferred.
  std::vector<UnitRecord> scan(Project &P);
  void parse(const Project &P, std::vector<UnitRecord> &Records,
             ArrayRef<unsigned> Chosen);
  /// Scans and parses those of \p P's C and C++ files that are in \p Files. No
  /// unit can be parsed after this.
  std::vector<HostFileSummary> readHostFiles(const Project &P,
                                             ArrayRef<std::string> Files);
  Evaluation::Results analyzeReads(Evaluation::Programs All);
  void pruneCache(uint64_t MaxBytes) const;

  /// See ParseOptions.
  bool TakesShortcuts = true;
  /// For --verbose: how many results were computed, not found.
  unsigned Scanned = 0, Parsed = 0;
  /// If set, gets the text of the Manifest of each unit of the last scan.
  std::vector<std::string> *Manifests = nullptr;

private:
  struct Answer {
    StringRef Manifest, Value;
  };
  struct Stage {
    StringRef Label;
    /// Empty for a task whose answer is not kept.
    std::vector<std::string> Keys;
    /// Takes a cached answer, unless more than its manifest says that it no
    /// longer holds. By default, Done takes it.
    std::function<bool(size_t, Answer)> Recall;
    /// Is told the tasks that the cache cannot answer, before they start.
    std::function<void(ArrayRef<size_t>)> Prepare;
    std::function<std::string(size_t, Session &)> Work;
    std::function<void(size_t, Expected<Answer>)> Done;
  };
  /// Returns the number of tasks that had to be run.
  unsigned run(Stage &S);

  Cache Store;
  WorkerLimits Limits;
  ProgressFunction Progress;
  bool HasWritten = false;
  std::vector<Prelude> Preludes;
  /// The start of the key of each unit's parse.
  std::vector<std::string> ScanKeys;
};

} // namespace cmem

#endif // CMEM_LIB_DRIVER_ANALYZER_H
