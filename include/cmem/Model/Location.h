//===- Location.h - A place in a source file --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_LOCATION_H
#define CMEM_MODEL_LOCATION_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <tuple>

namespace cmem {

struct Location {
  /// Absolute, with symbolic links resolved. Empty if there is no place.
  std::string File;
  unsigned Line = 0;
  /// In bytes, from 1.
  unsigned Column = 0;

  auto key() const { return std::tie(File, Line, Column); }
  bool operator==(const Location &Other) const { return key() == Other.key(); }
  bool operator!=(const Location &Other) const { return key() != Other.key(); }
  bool operator<(const Location &Other) const { return key() < Other.key(); }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("file", File);
    Field("line", Line);
    Field("column", Column);
  }
};

/// "file:line", or just the file if there is no line.
std::string displayLine(const Location &Where);

/// A remark that explains a finding.
struct Note {
  /// A chain is a run of causes, or of calls, whose middle may be left out.
  enum Chain : uint8_t { None, Causes, Calls };

  Location Where;
  std::string Message;
  Chain In = None;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("where", Where);
    Field("message", Message);
    Field("chain", In);
  }
};

inline llvm::ArrayRef<llvm::StringRef> enumNames(Note::Chain) {
  static constexpr llvm::StringRef Names[] = {"none", "causes", "calls"};
  return Names;
}

} // namespace cmem

#endif // CMEM_MODEL_LOCATION_H
