//===- Record.h - A unit's scan and parse -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_RECORD_H
#define CMEM_MODEL_RECORD_H

#include "cmem/Model/Codebase.h"

namespace cmem {

/// A look among the project's files for a header that was missing.
struct HeaderSearch {
  std::string Spelling, Includer;
  std::optional<std::string> Directory;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("spelling", Spelling);
    Field("includer", Includer);
    Field("directory", Directory);
  }
};

/// What the preprocessor alone can tell of a unit.
struct ScanResult {
  /// All that there is to say if the unit is not parsed.
  UnitSummary Outline;
  /// It can have constants that the outline lacks.
  bool NeedsParse = false;
  /// The host sees other code than the last pass of the outline.
  bool HostDiffers = false;
  bool HasKernels = false;
  /// It launches, and pastes tokens, so it can use a name that it never spells.
  bool PastesNames = false;
  /// The flags that find the headers that were missing.
  std::vector<std::string> InferredFlags;
  std::vector<HeaderSearch> Searches;
  /// The size of all that it includes: a guess at the time to parse it.
  uint64_t Weight = 0;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("outline", Outline);
    Field("needsParse", NeedsParse);
    Field("hostDiffers", HostDiffers);
    Field("hasKernels", HasKernels);
    Field("pastesNames", PastesNames);
    Field("inferredFlags", InferredFlags);
    Field("searches", Searches);
    Field("weight", Weight);
  }
};

struct UnitRecord {
  /// Its place among the units of the run.
  unsigned Index = 0;
  ScanResult Scan;
  std::optional<UnitSummary> Parsed;
  /// Reads of kernel parameters are wanted, and a parse has them.
  bool Parameters = false;

  bool mustBeParsed() const {
    return Scan.Outline.State == Status::Analyzed &&
           (Scan.NeedsParse || (Parameters && Scan.HasKernels));
  }
  /// It may launch or define something that another unit's reads depend on.
  bool mayMatter() const {
    return Scan.Outline.State == Status::Analyzed &&
           (Scan.NeedsParse || Scan.HasKernels ||
            Scan.Outline.Mode.Relocatable);
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("index", Index);
    Field("scan", Scan);
    Field("parsed", Parsed);
    Field("parameters", Parameters);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_RECORD_H
