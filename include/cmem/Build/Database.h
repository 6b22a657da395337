//===- Database.h - Reading compile_commands.json ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_DATABASE_H
#define CMEM_BUILD_DATABASE_H

#include "cmem/Build/Flags.h"
#include "cmem/Model/Gap.h"
#include <optional>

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

/// The compile and link commands in a build's output, which started in
/// \p Directory. What a shell would compute is left out, and added to \p Gaps.
std::vector<CompileCommand> parseBuildLog(StringRef Text, StringRef Directory,
                                          std::vector<Gap> &Gaps);

/// Whether \p Word only starts the command that follows it.
bool isLauncher(StringRef Word);
/// Whether \p Path names a compiler or an archiver.
bool isBuildTool(StringRef Path);

/// Marks a Clang command as the translation of one of nvcc's.
inline constexpr StringRef TranslatedMark = "-D__CMEM_TIDY_NVCC__";

/// What a translated command carries, since Clang's flags cannot say it.
struct Translation {
  BuildMode Mode;
  Target For;
  FlagsStamp Stamp;
  /// The toolkit's version.
  unsigned Major = 0, Minor = 0;

  /// A macro's definition, as "NAME=VALUE".
  std::string toMacro() const;
  static std::optional<Translation> fromMacro(StringRef Definition);

  template <class Visitor> void fields(Visitor &&Field) {
    Field("mode", Mode);
    Field("target", For);
    Field("stamp", Stamp);
    Field("major", Major);
    Field("minor", Minor);
  }
};

/// Whose rules apply to \p Entry.
Compiler compilerOf(const CompileCommand &Entry);

} // namespace cmem

#endif // CMEM_BUILD_DATABASE_H
