//===- Phrases.h - Words that several formats share -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes parts of a Report, and gives plain text. Each writer escapes it.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_REPORT_PHRASES_H
#define CMEM_LIB_REPORT_PHRASES_H

#include "cmem/Report/Report.h"

namespace cmem {

/// "link solver (3 units, sm_90)".
std::string bankTitle(const Bank &B, const Codebase &Code);

/// "7,424", "-12" for a bank that overflows, or "?" if that is not known.
std::string freeBytes(const Bank &B, const Report &R);

/// The gaps that make no unit unsound, with those of a kind in one sentence.
std::vector<std::string> caveats(const Report &R, bool ListsAll);

/// "at least 1,024 bytes", for all units together.
std::string describeTotal(const Report &R);

/// How to fix, suppress or accept the errors. Empty if nothing can hide them.
std::string waysToGreen(const Report &R);

/// What the user can do about the gaps and the findings.
std::vector<std::string> nextSteps(const Report &R);

/// The sentences of describeFaults.
std::vector<std::string> incompleteUnits(const Report &R);

/// "1 error and 2 warnings in 14 units".
std::string verdictLine(const Report &R);

/// "0.12", "0.004 measured", or "unknown".
std::string describeCost(const TableCost &Table);

/// For a format with no place for notes.
std::string messageWithNotes(const Finding &F);

/// "sm_80, sm_90".
std::string namesOf(ArrayRef<Target> Targets);

} // namespace cmem

#endif // CMEM_LIB_REPORT_PHRASES_H
