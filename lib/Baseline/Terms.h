//===- Terms.h - What the parts of a comparison share -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a report and a baseline's place, and gives paths as the baseline
/// stores them. Findings, gaps and sizes are each recorded and matched by
/// themselves.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BASELINE_TERMS_H
#define CMEM_LIB_BASELINE_TERMS_H

#include "cmem/Baseline/BaselineFile.h"
#include "cmem/Report/Report.h"
#include "llvm/ADT/StringSet.h"

namespace cmem {

struct BaselineTerms {
  const Report &R;
  std::string Directory;

  std::string stored(StringRef File) const;
  bool exists(StringRef Stored) const;
  /// Only a run over everything can tell that something is gone.
  bool seesAll() const { return R.Focus.empty(); }
};

void recordFindings(const BaselineTerms &Terms, BaselineFile &Into);
/// For each finding, whether \p Old has it.
std::vector<bool> matchFindings(const BaselineTerms &Terms,
                                const BaselineFile &Old, Comparison &Result);

/// Tells a finding or a gap whose names have changed from a new one.
class Renames {
public:
  Renames(const Report &R, const BaselineFile &Old);
  /// Whether \p Now is \p Old, under other names. If so, gives \p Old its
  /// kernels' new names.
  bool explain(BaselineFile::KnownFinding &Old,
               const BaselineFile::KnownFinding &Now) const;

private:
  /// Those of the variables and kernels of today, and of the baseline.
  llvm::StringSet<> Current, Recorded;
  bool isRenamed(StringRef Old, StringRef Now) const;
};

/// Whether the causes differ only in words that \p Source no longer has.
bool isRenamedCause(StringRef Old, StringRef Now, StringRef Source);

// What 0.1.0 wrote lacks expressions, causes and the list of checks.

bool isOnOldLine(const BaselineFile::KnownFinding &Old,
                 const BaselineFile::KnownFinding &Now);
bool isCheckOfFirstRelease(StringRef Check);

void recordSizes(const BaselineTerms &Terms, BaselineFile &Into);
void matchSizes(const BaselineTerms &Terms, const BaselineFile &Old,
                Comparison &Result);

} // namespace cmem

#endif // CMEM_LIB_BASELINE_TERMS_H
