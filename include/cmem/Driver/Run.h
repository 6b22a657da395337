//===- Run.h - One run of the command-line tool -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Loads the build, scans and parses its units or merges their summaries, calls
/// `evaluate`, and writes the files that were asked for. It prints nothing.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_DRIVER_RUN_H
#define CMEM_DRIVER_RUN_H

#include "cmem/Build/Project.h"
#include "cmem/Driver/Settings.h"
#include "cmem/Report/Report.h"
#include "cmem/Support/Workers.h"

namespace cmem {

enum ExitStatus : uint8_t { Clean = 0, HasErrors = 1, NotAnalyzed = 2 };

/// Is told how many of a stage's tasks are done.
using ProgressFunction =
    std::function<void(StringRef Stage, size_t Done, size_t Total)>;

struct Invocation {
  ProjectRequest Input;
  SettingsRequest Configuration;
  std::vector<std::string> Links;

  WorkerLimits Limits;
  /// Empty for no cache.
  std::string CacheDirectory;
  bool CacheIsNamed = false;
  uint64_t CacheBytes = 0;
  bool ParsesAll = false;
  /// Leave out the units that Input.Paths have nothing to do with.
  bool Only = false;
  /// Compare the banks with the objects that the build has made.
  bool Verifies = false;

  /// Input.Paths are summaries.
  bool Merges = false;
  unsigned Shard = 1, Shards = 1;
  std::string WriteSummary, WriteClangDatabase;

  std::vector<std::string> Profiles;
  std::string Baseline, WriteBaseline;
  /// A git revision, which stands for a baseline.
  std::string Since;
  std::optional<uint64_t> MaxGrowth;
  bool AllowsIncomplete = false;

  /// A format and its file, or "-".
  std::vector<std::pair<const Format *, std::string>> Outputs;
  Detail Verbosity = Detail::Normal;
  bool ColorsOutput = false, ColorsFiles = false;
  ProgressFunction Progress;
  bool Fixes = false;
  /// Each takes the report's place on standard output.
  bool ShowsDiff = false;
  std::string Explained;
  std::string ExportFixes;
};

/// One line for standard error.
struct Message {
  enum Kind : uint8_t { Plain, Note, Warning, Failure };
  Kind What;
  std::string Text;
};

struct RunResult {
  ExitStatus Status = Clean;
  /// For standard output.
  std::string Output;
  std::vector<Message> Messages;
};

RunResult run(const Invocation &Request, Settings &Configured);

/// The file whose settings hold for the run as a whole. It need not exist.
std::string anchorOf(const Invocation &Request);

} // namespace cmem

#endif // CMEM_DRIVER_RUN_H
