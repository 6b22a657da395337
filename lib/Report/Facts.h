//===- Facts.h - What several formats show ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_REPORT_FACTS_H
#define CMEM_LIB_REPORT_FACTS_H

#include "cmem/Report/Report.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/Path.h"

namespace cmem {

void writeText(const Report &R, raw_ostream &Out);
void writeJson(const Report &R, raw_ostream &Out);
void writeSarif(const Report &R, raw_ostream &Out);
void writeGitHub(const Report &R, raw_ostream &Out);
void writeGitLab(const Report &R, raw_ostream &Out);
void writeMarkdown(const Report &R, raw_ostream &Out);
void writeHtml(const Report &R, raw_ostream &Out);

/// The worst of each place, variable and kernel, without reads at fixed
/// addresses.
std::vector<Read> shownReads(const Report &R);

/// The links and lone units that hold something, fullest first.
std::vector<const Bank *> shownBanks(const Report &R);
/// "link solver (3 units, sm_90)".
std::string bankTitle(const Bank &B, const Codebase &Code);
/// "7,424", or "-12" for a bank that overflows.
std::string freeBytes(const Bank &B, const Report &R);

struct Subtotal {
  std::string Name;
  unsigned Units = 0;
  uint64_t Bytes = 0;
};
/// Largest first.
std::vector<Subtotal> totalsByLibrary(const Report &R);
std::vector<Subtotal> totalsByDirectory(const Report &R);

struct DivergentVariable {
  std::string Name;
  Location Where;
  unsigned Reads = 0;
  /// "up to 32" or "2".
  std::string Addresses;
};
/// Worst first.
std::vector<DivergentVariable> divergentVariables(const Report &R);

/// Sentences on what was assumed, and on what was not seen or decided.
std::vector<std::string> caveats(const Report &R);
/// "solver +4,096 bytes, 3,328 free (stencil +4,096)".
std::string describeChange(const BankChange &Change, const Report &R);
/// "1 error and 2 warnings in 14 units".
std::string verdictLine(const Report &R);
/// For a format with no place for notes.
std::string messageWithNotes(const Finding &F);

/// The source line of \p F without white space, which survives a move.
std::string codeOf(const Finding &F, const Report &R);
/// For each finding, a digest that does not depend on its file or line.
std::vector<std::string> fingerprints(const Report &R);
/// \p Path from the top of the checkout, as CI services want it.
std::string checkoutPath(StringRef Path);

} // namespace cmem

#endif // CMEM_LIB_REPORT_FACTS_H
