//===- IncludeGraph.h - Which files may include which -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes files that no unit reads, with no flags for them, and gives their text
/// and all that they may include, under any `#if`. A name that several known
/// files answer to stands for each of them.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LINK_SURVEY_INCLUDEGRAPH_H
#define CMEM_LIB_LINK_SURVEY_INCLUDEGRAPH_H

#include "Frontend/Scan/ExternalNames.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Support/MemoryBuffer.h"
#include <deque>

namespace cmem {

class IncludeGraph {
public:
  struct File {
    std::string Path;
    /// Empty if it cannot be read.
    StringRef Text;
    /// It includes a file that a macro names.
    bool HasComputedInclude = false;
    std::vector<unsigned> Includers;

    /// Tokenises the text at the first call.
    const ExternalNames &names() const;

  private:
    friend IncludeGraph;
    std::unique_ptr<llvm::MemoryBuffer> Buffer;
    mutable std::optional<ExternalNames> Names;
  };

  explicit IncludeGraph(ArrayRef<std::string> SearchPath)
      : SearchPath(SearchPath) {}

  /// Makes \p Path a file that an include may mean. Call this before add.
  void offer(StringRef Path);
  /// Reads a canonical \p Path and all that it may include. Returns its number.
  unsigned add(StringRef Path);

  const std::deque<File> &files() const { return Files; }
  /// By number, the files that are, or may include, one for which \p Holds.
  llvm::BitVector reaching(function_ref<bool(const File &)> Holds) const;

private:
  unsigned numberOf(StringRef Path);
  void load(unsigned Number);
  ArrayRef<unsigned> resolve(StringRef Spelling, StringRef Directory);

  std::vector<std::string> SearchPath;
  std::deque<File> Files;
  unsigned Loaded = 0;
  llvm::StringMap<unsigned> Numbers;
  /// By the last part of their paths.
  llvm::StringMap<llvm::StringSet<>> Offered;
  llvm::StringMap<SmallVector<unsigned, 1>> Resolved;
};

} // namespace cmem

#endif // CMEM_LIB_LINK_SURVEY_INCLUDEGRAPH_H
