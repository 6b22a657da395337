//===- BaselineFile.h - The stored form of a baseline -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_BASELINE_BASELINEFILE_H
#define CMEM_BASELINE_BASELINEFILE_H

#include "cmem/Model/Finding.h"
#include "cmem/Model/Unit.h"

namespace cmem {

/// Paths are relative to the directory of the file.
struct BaselineFile {
  struct KnownFinding {
    std::string File, Check, Symbol, Function, Code;
    Severity Level = Severity::Warning;
    unsigned Ways = 0;
    /// The rest is absent from what 0.1.0 wrote, which hides any extent.
    std::string Expression;
    unsigned Units = 0;
    std::vector<KernelShare> Kernels;
    std::optional<Impact> ReadImpact;

    auto key() const {
      return std::tie(File, Check, Symbol, Function, Code, Level, Ways,
                      Expression, Units);
    }
    template <class Visitor> void fields(Visitor &&Field) {
      Field("file", File);
      Field("check", Check);
      Field("symbol", Symbol);
      Field("function", Function);
      Field("code", Code);
      Field("severity", Level);
      Field("ways", Ways);
      Field("expression", Expression);
      Field("units", Units);
      Field("kernels", Kernels);
      Field("impact", ReadImpact);
    }
  };

  /// A variable of a bank, or with no symbol the whole bank.
  struct Size {
    std::string Bank, Symbol;
    uint64_t Bytes = 0;

    auto key() const { return std::tie(Bank, Symbol); }
    template <class Visitor> void fields(Visitor &&Field) {
      Field("bank", Bank);
      Field("symbol", Symbol);
      Field("bytes", Bytes);
    }
  };

  struct IncompleteUnit {
    std::string File;
    Status State = Status::Partial;
    /// Of the file, by which it is known after a rename.
    std::string Digest;
    /// The subjects of its gaps. Absent from what 0.1.0 wrote.
    std::vector<std::string> Causes;

    auto key() const { return std::tie(File, State, Causes); }
    template <class Visitor> void fields(Visitor &&Field) {
      Field("file", File);
      Field("status", State);
      Field("digest", Digest);
      Field("causes", Causes);
    }
  };

  /// Any other gap. Its kind is text, so that a later version's can be read.
  struct KnownGap {
    std::string Kind, File, Cause;

    auto key() const { return std::tie(File, Kind, Cause); }

    template <class Visitor> void fields(Visitor &&Field) {
      Field("kind", Kind);
      Field("file", File);
      Field("cause", Cause);
    }
  };

  struct KnownCheck {
    std::string Name;

    auto key() const { return std::tie(Name); }
    template <class Visitor> void fields(Visitor &&Field) {
      Field("name", Name);
    }
  };

  /// Whether the release that wrote it had \p Check, on or off.
  bool knows(StringRef Check) const;
  bool knows(Gap::Kind What) const;
  /// False for 0.2.0 and before, which also placed each read at its load.
  bool knowsMediumImpact() const { return !GapKinds.empty(); }

  /// Absent from what 0.1.0 wrote.
  std::vector<KnownCheck> Checks;
  /// The kinds of gap that its release had. Absent from 0.1.0 and 0.2.0.
  std::vector<KnownCheck> GapKinds;
  std::vector<KnownFinding> Findings;
  std::vector<Size> Sizes;
  std::vector<IncompleteUnit> Incomplete;
  std::vector<KnownGap> Gaps;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("checks", Checks);
    Field("gapKinds", GapKinds);
    Field("findings", Findings);
    Field("sizes", Sizes);
    Field("incomplete", Incomplete);
    Field("gaps", Gaps);
  }

  static Expected<BaselineFile> read(StringRef Path);
  /// Sorted, with one entry on each line.
  Error write(StringRef Path);
};

} // namespace cmem

#endif // CMEM_BASELINE_BASELINEFILE_H
