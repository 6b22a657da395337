//===- SourceText.h - The sources that findings point to --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_REPORT_SOURCETEXT_H
#define CMEM_REPORT_SOURCETEXT_H

#include "cmem/Model/Finding.h"
#include <memory>

namespace cmem {

/// Gives Clang's and clang-tidy's own code the files, without a parse.
class SourceText {
public:
  SourceText();
  ~SourceText();

  /// As it is stored, with any byte-order mark. Empty if it cannot be read.
  StringRef stored(StringRef Path);
  /// Without its end, or nothing if the file cannot be read.
  StringRef line(const Location &Where);
  /// The bytes from \p Where that name a variable and select a part of it.
  unsigned extent(const Location &Where);
  /// In code points, from 1.
  unsigned characterColumn(const Location &Where);
  /// The operand that starts at \p Where, with its subscripts, members and
  /// arguments. It has no white space or comment, however it is wrapped.
  std::string expression(const Location &Where);

  bool hasNoLint(const Location &Where, StringRef Check);
  /// Unmatched NOLINTBEGIN and NOLINTEND comments that hasNoLint has met.
  std::vector<std::string> Problems;

  /// As a compiler would. No \p Level makes a note.
  void print(raw_ostream &Out, const Location &Where,
             std::optional<Severity> Level, StringRef Message, bool ShowsLine);

private:
  struct Impl;
  std::unique_ptr<Impl> Self;
};

} // namespace cmem

#endif // CMEM_REPORT_SOURCETEXT_H
