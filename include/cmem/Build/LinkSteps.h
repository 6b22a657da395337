//===- LinkSteps.h - Link commands in a CMake build tree ------------------===//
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
  /// The CMake target.
  std::string Name;
  std::string Output;
  /// Objects and archives, in the order of the command.
  std::vector<std::string> Inputs;
  bool Debug = false;
  bool LinkTimeOptimized = false;
};

/// The steps of one Ninja file. The files that it includes go to \p Included.
Expected<std::vector<LinkStep>> parseNinja(StringRef Text, StringRef Directory,
                                           std::vector<std::string> &Included);

/// The steps of a link.txt or a dlink.txt, whose commands run in \p Directory.
Expected<std::vector<LinkStep>>
parseLinkScript(StringRef Text, StringRef Directory, StringRef TargetName);

/// All steps of the configured tree in \p BuildDirectory.
Expected<std::vector<LinkStep>> readLinkSteps(StringRef BuildDirectory);

/// The objects that go into \p Step, with archives replaced by their members.
std::vector<std::string> objectsOf(const LinkStep &Step,
                                   ArrayRef<LinkStep> AllSteps);

/// NAME in ".../CMakeFiles/NAME.dir/...", or nothing.
StringRef cmakeTargetOf(StringRef Path);

} // namespace cmem

#endif // CMEM_BUILD_LINKSTEPS_H
