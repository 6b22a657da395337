//===- Views.h - Lists that several formats show ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a finished report, and gives the selections, sums and orders that
/// several formats show. It decides nothing: findings and statuses are settled
/// before.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_REPORT_VIEWS_H
#define CMEM_LIB_REPORT_VIEWS_H

#include "cmem/Report/Report.h"
namespace cmem {

/// The worst of each place, variable and kernel, without reads at fixed
/// addresses.
std::vector<Read> shownReads(const Report &R);

/// The links and lone units that hold something, fullest first.
std::vector<const Bank *> shownBanks(const Report &R);

/// A kernel that reads constants, or whose parameters were checked.
struct KernelRow {
  unsigned Unit;
  StringRef Name;
  Location Where;
  /// See Footprint.
  uint64_t Bytes = 0;
  std::vector<std::string> Variables;
  /// The most for any target.
  std::optional<uint64_t> ParameterBytes;
};
/// By unit and place.
std::vector<KernelRow> shownKernels(const Report &R);

struct Subtotal {
  std::string Name;
  unsigned Units = 0;
  uint64_t Bytes = 0;
};
/// Largest first.
std::vector<Subtotal> totalsByLibrary(const Report &R);
std::vector<Subtotal> totalsByDirectory(const Report &R);

struct DivergentVariable {
  /// Its findings, worst first.
  SmallVector<const Finding *> Reads;
  Location Where;
  /// The most of any of them.
  unsigned Ways = 0;
  /// "up to 32" or "2".
  std::string Addresses;

  const Finding &worst() const { return *Reads.front(); }
  const TableCost &cost() const { return worst().Read->Table; }
};

/// Worst first.
std::vector<DivergentVariable> divergentVariables(const Report &R);

/// The findings as a person is to read them: what to do first comes first, and
/// one finding stands for a variable's reads. Every error is there.
std::vector<Finding> overviewOf(const Report &R);

} // namespace cmem

#endif // CMEM_LIB_REPORT_VIEWS_H
