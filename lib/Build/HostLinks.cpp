//===- HostLinks.cpp - The programs and libraries of a build --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceLinks.h"
#include "cmem/Support/Files.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace cmem {

void addHostLinks(Project &Into, ArrayRef<Unit> Excluded,
                  ArrayRef<LinkStep> Steps) {
  // What each file of the build stands for among the inputs of a link.
  StringMap<std::string> Made;
  for (const Unit &U : concat<const Unit>(Into.Units, Into.HostUnits, Excluded))
    Made[U.Command.Output] = U.File;
  for (const LinkStep &Step : Steps)
    if (Step.What != LinkStep::Device)
      Made[Step.Output] = Step.Output;

  StringSet<> Done;
  for (const LinkStep &Step : Steps) {
    std::vector<std::string> Paths = Step.Inputs;
    append_range(Paths, Step.SharedInputs);
    for (const std::string &Directory : Step.LibraryPath)
      for (const std::string &Name : Step.Libraries)
        for (const char *Suffix : {".so", ".a"})
          Paths.push_back(canonicalPath("lib" + Name + Suffix, Directory));
    HostLink Link{Step.Output, Step.Sources, Step.IsLibrary};
    for (const std::string &Path : Paths)
      if (Made.contains(Path))
        Link.Inputs.push_back(Made[Path]);
    if (Step.What != LinkStep::Device && !Link.Inputs.empty() &&
        Done.insert(Link.Output + join(Link.Inputs, " ")).second)
      Into.Build.HostLinks.push_back(std::move(Link));
  }
}

} // namespace cmem
