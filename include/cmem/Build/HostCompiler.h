//===- HostCompiler.h - The compiler that nvcc calls ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a command of nvcc's, and gives the version and the headers of its host
/// compiler. All is read from files; no compiler is run.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_HOSTCOMPILER_H
#define CMEM_BUILD_HOSTCOMPILER_H

#include "cmem/Build/Toolkit.h"
#include "llvm/Support/VersionTuple.h"

namespace cmem {

struct HostCompiler {
  /// As the command or the environment names it.
  std::string Name;
  bool IsClang = false;
  /// Whatever is not known of it is left out.
  llvm::VersionTuple Version;
  /// The flags that make Clang read its C and C++ headers.
  std::vector<std::string> HeaderFlags;
};

/// \p Directory is where \p Command runs.
const HostCompiler &findHostCompiler(const Flags &Command, const Toolkit &Kit,
                                     StringRef Directory);

/// Gives \p Command the headers of \p Host, unless it names others.
void addHostHeaders(Flags &Command, const HostCompiler &Host);

/// The directory of GCC's own headers, such as stddef.h, if \p Command has one.
std::string gccHeadersOf(const Flags &Command);

} // namespace cmem

#endif // CMEM_BUILD_HOSTCOMPILER_H
