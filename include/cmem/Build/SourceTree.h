//===- SourceTree.h - Files of a project with no database -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_SOURCETREE_H
#define CMEM_BUILD_SOURCETREE_H

#include "cmem/Support/LLVM.h"
#include <optional>
#include <vector>

namespace cmem {

enum class FileKind : uint8_t {
  Cuda,
  Host,
  Header,
  /// Source for a GPU in a language that is not read.
  OtherGpuSource,
  /// Known not to be CUDA C++.
  Foreign,
  Other
};

FileKind kindOfFile(StringRef Path);

/// "OpenCL", for a file of those two kinds.
StringRef languageOf(StringRef Path);

/// Whether one of \p Patterns matches \p File, or a directory that holds it,
/// from any level down.
Expected<bool> matchesGlob(ArrayRef<std::string> Patterns, StringRef File);

/// The files below \p Root, sorted. Hidden directories and CMake's own are
/// left out, and a directory is entered once however many links lead to it.
/// Fails past \p Most files.
Expected<std::vector<std::string>> listFiles(StringRef Root,
                                             size_t Most = SIZE_MAX);

/// The CUDA, C and C++ sources in \p Directory.
std::vector<std::string> sourcesIn(StringRef Directory);

/// Whether a run that leaves \p Path out may miss something.
bool mayHoldCuda(StringRef Path);

/// Where headers for the sources in \p Directory may be: the top of its
/// checkout, or else the working directory or \p Directory itself.
std::string projectRootOf(StringRef Directory);

} // namespace cmem

#endif // CMEM_BUILD_SOURCETREE_H
