//===- BaselineFile.h - The stored form of a baseline -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_STORE_BASELINEFILE_H
#define CMEM_STORE_BASELINEFILE_H

#include "cmem/Report/Report.h"

namespace cmem {

/// Paths are relative to the directory of the file.
struct BaselineFile {
  struct Entry {
    std::string File, Check, Symbol, Function, Code;
    Severity Level = Severity::Warning;
    unsigned Ways = 0;

    auto key() const {
      return std::tie(File, Check, Symbol, Function, Code, Level, Ways);
    }
    template <class Visitor> void fields(Visitor &&Field) {
      Field("file", File);
      Field("check", Check);
      Field("symbol", Symbol);
      Field("function", Function);
      Field("code", Code);
      Field("severity", Level);
      Field("ways", Ways);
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

  struct Gap {
    std::string File;
    Status State = Status::Partial;
    /// Of the file, by which it is known after a rename.
    std::string Digest;

    auto key() const { return std::tie(File, State); }
    template <class Visitor> void fields(Visitor &&Field) {
      Field("file", File);
      Field("status", State);
      Field("digest", Digest);
    }
  };

  std::vector<Entry> Findings;
  std::vector<Size> Sizes;
  std::vector<Gap> Incomplete;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("findings", Findings);
    Field("sizes", Sizes);
    Field("incomplete", Incomplete);
  }

  static Expected<BaselineFile> read(StringRef Path);
  /// Sorted, with one entry on each line.
  Error write(StringRef Path);
};

} // namespace cmem

#endif // CMEM_STORE_BASELINEFILE_H
