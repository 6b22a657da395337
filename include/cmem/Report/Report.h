//===- Report.h - The result of a run, and its formats ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_REPORT_REPORT_H
#define CMEM_REPORT_REPORT_H

#include "cmem/Bank/Bank.h"
#include "cmem/Checks/Options.h"
#include "cmem/Model/Finding.h"
#include "cmem/Report/SourceText.h"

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
};

struct ReportedGap : Gap {
  /// The unit that it makes unsound.
  std::optional<unsigned> Unit;
  /// The baseline records it, with the same cause.
  bool IsKnown = false;
  /// It makes the exit status 2.
  bool Fails = false;

  /// It does so without --strict.
  bool failsAlways() const { return Unit || What == SizeDiffers; }
};

struct Report {
  explicit Report(const Codebase &Code) : Code(Code), Link(Code) {}
  Report(const Report &) = delete;

  const Codebase &Code;
  Linked Link;
  Banks Laid;
  mutable SourceText Text;
  Detail Verbosity = Detail::Normal;

  /// By unit.
  std::vector<CheckOptions> Options;
  std::vector<bool> ShowsUnit;
  /// The paths that the user named, if any.
  std::vector<std::string> Focus;

  std::vector<Finding> Findings;
  /// By NOLINT or a filter.
  size_t Suppressed = 0;
  /// By kind. Those of one unit are together, a failing one first.
  std::vector<ReportedGap> Gaps;
  /// The banks that agree with the build's objects.
  unsigned Verified = 0;
  std::optional<Comparison> Baseline;
  /// For the user, but no part of any format.
  std::vector<std::string> Warnings;

  uint64_t limitOf(const Bank &B) const {
    return Options[B.Units.front()].Limit;
  }
  bool shows(const Bank &B) const {
    return llvm::all_of(B.Units,
                        [&](unsigned Unit) { return ShowsUnit[Unit]; });
  }
  bool isInFocus(StringRef File) const;
  /// Whether what a unit has at a place lies in the paths that the user named.
  bool shows(const Location &Where, unsigned Unit) const {
    return isInFocus(Where.File) || isInFocus(Code.Units[Unit].File);
  }
};

/// The gaps, with only the first of each unsound unit.
std::vector<const ReportedGap *> leadingGaps(const Report &R);

/// One whole sentence: "Not seen: ...".
std::string describeGap(const ReportedGap &G, const Report &R);

/// A sentence for each header that is missing, and for each other unit that is
/// unsound, with the gap that it is about.
std::vector<std::pair<const ReportedGap *, std::string>>
describeFaults(const Report &R);

/// "solver +4,096 bytes, 3,328 free (stencil +4,096)".
std::string describeChange(const BankChange &Change, const Report &R);

/// The source line of \p F without white space, which survives a move.
std::string codeOf(const Finding &F, const Report &R);

/// All that `--fix` would change, as `git apply` takes it.
std::string unifiedDiff(const Report &R);

/// Every read of the variables called \p Name, and each cure that suits them.
Expected<std::string> explainVariable(const Report &R, StringRef Name,
                                      bool UsesColor);

struct Format {
  StringRef Name;
  void (*Write)(const Report &, raw_ostream &);
};

ArrayRef<Format> allFormats();

} // namespace cmem

#endif // CMEM_REPORT_REPORT_H
