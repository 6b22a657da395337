//===- LinkSteps.h - Link commands in a CMake build tree --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_LINKSTEPS_H
#define CMEM_BUILD_LINKSTEPS_H

#include "cmem/Support/LLVM.h"
#include <vector>

namespace cmem {

struct LinkStep {
  enum Kind : uint8_t { Archive, Device, Final };
  Kind What = Final;
  /// The CMake target, or else the output.
  std::string Name;
  std::string Output;
  /// Objects and archives, in the order of the command.
  std::vector<std::string> Inputs;
  /// -L and -l.
  std::vector<std::string> LibraryPath, Libraries;
  /// Shared libraries, and the sources that the command compiles as well.
  std::vector<std::string> SharedInputs, Sources;
  bool IsLibrary = false;
  bool Debug = false;
  bool LinkTimeOptimized = false;

  /// Takes those of \p Words that name an input.
  void addInputs(ArrayRef<std::string> Words, StringRef Directory);
};

/// The steps of one Ninja file. The files that it includes go to \p Included.
Expected<std::vector<LinkStep>> parseNinja(StringRef Text, StringRef Directory,
                                           std::vector<std::string> &Included);

/// Nothing for a command that neither links nor archives. \p Arguments may
/// start with the program.
Expected<std::optional<LinkStep>>
parseLinkCommand(ArrayRef<std::string> Arguments, StringRef Directory);

/// The steps of a link.txt or a dlink.txt, whose commands run in \p Directory.
Expected<std::vector<LinkStep>>
parseLinkScript(StringRef Text, StringRef Directory, StringRef TargetName);

/// All steps of the configured tree in \p BuildDirectory. A tree that builds
/// several \p Configurations has files for each. Adds what it reads to \p Read.
Expected<std::vector<LinkStep>>
readLinkSteps(StringRef BuildDirectory, ArrayRef<std::string> Configurations,
              std::vector<std::string> &Read);

/// NAME in ".../CMakeFiles/NAME.dir/...", or nothing.
StringRef cmakeTargetOf(StringRef Path);

/// The hash that stands for that target, if CMake was told to keep paths short.
StringRef shortDirectoryOf(StringRef Path);

} // namespace cmem

#endif // CMEM_BUILD_LINKSTEPS_H
