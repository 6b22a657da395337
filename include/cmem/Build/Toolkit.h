//===- Toolkit.h - The CUDA toolkit whose headers are read ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_TOOLKIT_H
#define CMEM_BUILD_TOOLKIT_H

#include "cmem/Build/Flags.h"
#include "cmem/Model/Gap.h"

namespace cmem {

struct Toolkit {
  /// Holds include/cuda_runtime.h.
  std::string Root;
  unsigned Major = 0, Minor = 0;
  /// Where the HPC SDK keeps cuRAND's headers, if this toolkit is part of one.
  std::string MathHeaders;

  std::string version() const {
    return std::to_string(Major) + "." + std::to_string(Minor);
  }
  bool isAtLeast(unsigned OtherMajor, unsigned OtherMinor) const {
    return std::pair(Major, Minor) >= std::pair(OtherMajor, OtherMinor);
  }
  /// The targets that nvcc builds for a command with these flags.
  std::vector<Target> resolveTargets(const Flags &Command) const;
};

/// The toolkit in \p Directory.
Expected<Toolkit> openToolkit(StringRef Directory);

/// Whether \p Directory is the `include` of some toolkit.
bool holdsToolkitHeaders(StringRef Directory);

/// The toolkit in \p Given, or else that which \p Command names or that
/// \p CompilerPath belongs to, or else the one that the environment leads to,
/// or else the headers installed with the tool. One that was named and is not
/// used adds to \p Gaps; a compiler that does not exist names none.
Expected<Toolkit> findToolkit(StringRef Given, const Flags &Command,
                              StringRef CompilerPath, std::vector<Gap> &Gaps);

} // namespace cmem

#endif // CMEM_BUILD_TOOLKIT_H
