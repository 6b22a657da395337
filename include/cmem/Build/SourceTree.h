//===- SourceTree.h - Files of a project with no database -----------------===//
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

enum class FileKind : uint8_t { Cuda, Host, Header, OpenCL, Hip, Other };

FileKind kindOfFile(StringRef Path);

/// The files below \p Root, sorted. Hidden directories and CMake's own are
/// left out, and a directory is entered once however many links lead to it.
Expected<std::vector<std::string>> listFiles(StringRef Root);

/// Where headers for the sources in \p Directory may be: the top of its
/// checkout, or else the working directory or \p Directory itself.
std::string projectRootOf(StringRef Directory);

/// The directory nearest to \p Includer in which \p Spelling names one of
/// \p Files.
std::optional<std::string> inferIncludeDirectory(ArrayRef<std::string> Files,
                                                 StringRef Spelling,
                                                 StringRef Includer);

} // namespace cmem

#endif // CMEM_BUILD_SOURCETREE_H
