//===- Formats.h - The writers, and what they all need ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Each takes a finished Report and gives one format. None decides anything:
/// what is shown, and what fails, is settled in the Report.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_REPORT_FORMATS_H
#define CMEM_LIB_REPORT_FORMATS_H

#include "Phrases.h"
#include "Views.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"

namespace cmem {

void writeText(const Report &R, raw_ostream &Out);
void writeJson(const Report &R, raw_ostream &Out);
void writeSarif(const Report &R, raw_ostream &Out);
void writeGitHub(const Report &R, raw_ostream &Out);
void writeGitLab(const Report &R, raw_ostream &Out);
void writeMarkdown(const Report &R, raw_ostream &Out);
void writeHtml(const Report &R, raw_ostream &Out);

/// For each finding, a digest that does not depend on its file or line.
std::vector<std::string> fingerprints(const Report &R);

/// The checkout that the run is in, or else the one that holds \p Path.
std::string checkoutOf(StringRef Path);

/// \p Path from the top of that checkout, as CI services want it.
std::string checkoutPath(StringRef Path);

/// Where a CI service is to show \p G. Has no file if there is no such place.
Location placeOf(const ReportedGap &G, const Report &R);

} // namespace cmem

#endif // CMEM_LIB_REPORT_FORMATS_H
