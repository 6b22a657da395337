//===- Database.h - Reading compile_commands.json ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_DATABASE_H
#define CMEM_BUILD_DATABASE_H

#include "cmem/Build/Flags.h"

namespace cmem {

struct CompileCommand {
  std::string Directory, File, Output;
  /// The compiler, past any launcher, and its arguments.
  std::string Program;
  std::vector<std::string> Arguments;
};

/// \p Path is the database's own, for messages and relative directories.
Expected<std::vector<CompileCommand>> parseDatabase(StringRef Text,
                                                    StringRef Path);

/// Marks a Clang command as the translation of one of nvcc's.
inline constexpr StringRef TranslatedMark = "-D__CMEM_TIDY_NVCC__";

/// Whose rules apply to \p Entry.
Compiler compilerOf(const CompileCommand &Entry);

} // namespace cmem

#endif // CMEM_BUILD_DATABASE_H
