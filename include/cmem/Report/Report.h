//===- Report.h - What a run has to show ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_REPORT_REPORT_H
#define CMEM_REPORT_REPORT_H

#include "cmem/Checks/Options.h"
#include "cmem/Model/Finding.h"
#include "cmem/Report/SourceText.h"
#include <set>

namespace cmem {

enum class Detail : uint8_t { Quiet, Normal, Verbose };

/// How a bank differs from the baseline.
struct BankChange {
  std::string Name;
  int64_t Change = 0;
  /// Null if the bank is gone.
  const Bank *Now = nullptr;
  /// Largest growth first.
  std::vector<std::pair<std::string, int64_t>> Variables;
};

struct Comparison {
  /// The findings that the baseline hides.
  size_t Known = 0;
  /// Its entries that no longer occur, in words.
  std::vector<std::string> Fixed;
  std::vector<BankChange> Banks;
  /// The incomplete units that it records.
  std::set<unsigned> Excused;
};

struct Report {
  const Codebase &Code;
  const Banks &Laid;
  SourceText &Text;
  Detail Verbosity = Detail::Normal;

  /// By unit.
  std::vector<CheckOptions> Options;
  std::vector<bool> ShowsUnit;
  /// Whether what a unit has at a place lies in the paths that the user named.
  std::function<bool(const Location &, unsigned)> ShowsPlace;

  std::vector<Finding> Findings;
  /// By NOLINT or a filter.
  size_t Suppressed = 0;
  std::optional<Comparison> Baseline;

  uint64_t limitOf(const Bank &B) const {
    return Options[B.Units.front()].Limit;
  }
  bool shows(const Bank &B) const {
    return llvm::all_of(B.Units,
                        [&](unsigned Unit) { return ShowsUnit[Unit]; });
  }
  bool isExcused(unsigned Unit) const {
    return Baseline && Baseline->Excused.count(Unit);
  }
  std::vector<unsigned> incompleteUnits() const;
};

/// A sentence on why \p Unit is incomplete.
std::string describeGap(const UnitSummary &Unit);

struct Format {
  StringRef Name;
  void (*Write)(const Report &, raw_ostream &);
};

ArrayRef<Format> allFormats();

} // namespace cmem

#endif // CMEM_REPORT_REPORT_H
