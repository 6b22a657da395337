//===- SkippedCode.h - The user's text that a unit does not compile -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Watches one or more runs of the preprocessor over a unit. A line is skipped
/// only if each inclusion of its file, in each run, skips it.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_SKIPPEDCODE_H
#define CMEM_FRONTEND_SKIPPEDCODE_H

#include "cmem/Model/Record.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem/UniqueID.h"
#include <map>

namespace clang {
class Preprocessor;
class Token;
} // namespace clang

namespace cmem {

class SkippedCode {
public:
  /// This must outlive \p PP's run.
  void watch(clang::Preprocessor &PP);
  /// Must see each token that \p PP gives.
  void onToken(const clang::Token &T, clang::Preprocessor &PP);

  /// Gives the lines, and adds the gaps: `__constant__` in them, in strings,
  /// and as a macro.
  std::vector<SkippedLines> finish(std::vector<Gap> &Gaps);

private:
  class Recorder;
  using Ranges = std::vector<std::pair<unsigned, unsigned>>;
  struct File {
    std::string Name;
    /// Belongs to the preprocessor's file system.
    StringRef Text;
    std::vector<Ranges> Inclusions;
  };

  std::map<llvm::sys::fs::UniqueID, File> Files;
  std::vector<Gap> Strings;
};

/// A gap for each file whose skipped lines use one of \p Names.
std::vector<Gap> findSkippedUses(ArrayRef<SkippedLines> Skipped,
                                 const llvm::StringSet<> &Names);

} // namespace cmem

#endif // CMEM_FRONTEND_SKIPPEDCODE_H
