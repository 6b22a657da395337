//===- Toolkit.h - The CUDA toolkit whose headers are read ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_TOOLKIT_H
#define CMEM_BUILD_TOOLKIT_H

#include "cmem/Build/Flags.h"

namespace cmem {

struct Toolkit {
  /// Holds include/cuda_runtime.h.
  std::string Root;
  unsigned Major = 0, Minor = 0;

  std::string version() const {
    return std::to_string(Major) + "." + std::to_string(Minor);
  }
  /// The targets that nvcc builds for a command with these flags.
  std::vector<Target> resolveTargets(const Flags &Command) const;
};

/// The toolkit in \p Directory.
Expected<Toolkit> openToolkit(StringRef Directory);

/// The toolkit that \p Command names or that \p CompilerPath belongs to, or
/// else the one that the environment leads to.
Expected<Toolkit> findToolkit(const Flags &Command, StringRef CompilerPath);

} // namespace cmem

#endif // CMEM_BUILD_TOOLKIT_H
