//===- Mentions.h - Names in text that was not parsed -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_MENTIONS_H
#define CMEM_FRONTEND_MENTIONS_H

#include "cmem/Support/LLVM.h"
#include "llvm/ADT/StringMap.h"

namespace cmem {

/// Reads each file once. A file that cannot be read mentions nothing.
class Mentions {
public:
  enum Kind : uint8_t {
    /// As `void name(`, which neither calls nor launches.
    Declared = 1,
    Used = 2,
    /// As a string literal, with or without a namespace.
    Quoted = 4,
    InCode = Declared | Used,
  };

  bool has(StringRef File, StringRef Name, unsigned Kinds = InCode);
  StringRef textOf(StringRef File);

private:
  struct Entry {
    std::string Text;
    /// Filled only once a name that is asked for occurs in the text.
    llvm::StringMap<uint8_t> Words;
  };
  Entry &load(StringRef File);

  llvm::StringMap<Entry> Files;
};

} // namespace cmem

#endif // CMEM_FRONTEND_MENTIONS_H
