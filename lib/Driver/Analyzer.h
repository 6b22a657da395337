//===- Analyzer.h - Scans and parses, in parallel ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_DRIVER_ANALYZER_H
#define CMEM_LIB_DRIVER_ANALYZER_H

#include "cmem/Build/Project.h"
#include "cmem/Model/Record.h"
#include "cmem/Store/Cache.h"
#include "cmem/Support/Workers.h"

namespace cmem {

class Session;

/// Does the slow work in worker processes, and keeps the results in the cache.
class Analyzer {
public:
  Analyzer(Cache Store, const WorkerLimits &Limits, bool ShowsProgress)
      : Store(std::move(Store)), Limits(Limits), ShowsProgress(ShowsProgress) {}

  /// Gives a record for each unit. Units that prove to be parts of others leave
  /// \p P, and the rest get the flags that were inferred.
  std::vector<UnitRecord> scan(Project &P);
  void parse(const Project &P, std::vector<UnitRecord> &Records,
             ArrayRef<unsigned> Chosen);
  /// The C and C++ files that copy to or from a symbol. Call this before scan.
  std::vector<UnitSummary> readHostFiles(const Project &P);
  void analyzeReads(Codebase &Code);
  void pruneCache(uint64_t MaxBytes) const;

  /// For --verbose: how many results were computed, not found.
  unsigned Scanned = 0, Parsed = 0;

private:
  struct Answer {
    /// A digest of all that was read to get it.
    std::string Inputs;
    std::string Value;
  };
  struct Stage {
    StringRef Label;
    std::vector<std::string> Keys;
    /// Whether a cached value holds, beyond what its manifest can say.
    std::function<bool(StringRef)> Holds = [](StringRef) { return true; };
    /// Is told the tasks that the cache cannot answer, before they start.
    std::function<void(ArrayRef<size_t>)> Prepare;
    std::function<std::string(size_t, Session &)> Work;
    std::function<void(size_t, Expected<Answer>)> Done;
  };
  /// Returns the number of tasks that had to be run.
  unsigned run(const Stage &S);
  void precompile(const Project &P, ArrayRef<const UnitRecord *> Records,
                  StringRef Directory);

  Cache Store;
  WorkerLimits Limits;
  bool ShowsProgress, HasWritten = false;
  /// The start of the key of each unit's parse.
  std::vector<std::string> ScanKeys;
};

} // namespace cmem

#endif // CMEM_LIB_DRIVER_ANALYZER_H
