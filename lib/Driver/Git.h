//===- Git.h - What git knows of a checkout ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_DRIVER_GIT_H
#define CMEM_LIB_DRIVER_GIT_H

#include "cmem/Support/Overlay.h"

namespace cmem {

/// How the working tree differs from a revision.
struct Changes {
  std::string Root;
  /// What makes the working tree look like the revision.
  Overlay Earlier;
  /// By today's path, the earlier one.
  std::map<std::string, std::string> Renamed;
  /// Those at another commit. They are read as they are today.
  std::vector<std::string> Submodules;
};

/// Of the checkout that holds \p Directory. Nothing is written to it.
Expected<Changes> changesSince(StringRef Revision, StringRef Directory);

/// Whether git has ever had a file at \p Path.
bool wasTracked(StringRef Path);

} // namespace cmem

#endif // CMEM_LIB_DRIVER_GIT_H
