//===- Link.h - Units that share a bank -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_LINK_H
#define CMEM_MODEL_LINK_H

#include "cmem/Model/Gap.h"
#include <optional>

namespace cmem {

/// The name of the link that `-rdc=true` after `--` stands for.
inline constexpr StringRef UnnamedLink = "device link";

/// Units that share a bank.
struct DeviceLink {
  std::string Name;
  /// "Release", in a tree that builds several configurations.
  std::string Configuration;
  /// Indices of units, in the order of the link command.
  std::vector<unsigned> Units;
  bool Debug = false;
  bool LinkTimeOptimized = false;
  /// An input has no relocatable device code, so nvlink cannot know all that
  /// the host refers to. Nothing if the inputs are not known.
  std::optional<bool> TakesHostCode;
  /// The inputs that are no unit, and may have device code.
  std::vector<Gap> Gaps;
  /// The file that it makes, if known. No summary holds it.
  std::string Output;

  /// "link solver".
  std::string title() const {
    return (Name == UnnamedLink ? "the " : "link ") + Name;
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("configuration", Configuration);
    Field("units", Units);
    Field("gaps", Gaps);
    Field("debug", Debug);
    Field("takesHostCode", TakesHostCode);
    Field("linkTimeOptimized", LinkTimeOptimized);
  }
};

/// A program or a library that the build makes.
struct HostLink {
  std::string Output;
  /// Source files, and the outputs of other host links.
  std::vector<std::string> Inputs;
  bool IsLibrary = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("output", Output);
    Field("inputs", Inputs);
    Field("isLibrary", IsLibrary);
  }
};

/// Where to look for code that no unit holds.
struct Surroundings {
  /// The build's C and C++ files.
  std::vector<std::string> HostSources;
  /// Those of them whose flags define `__constant__` apart from `__device__`.
  std::vector<std::string> MacroSources;
  /// Sources that the user excluded, or did not name beside those they did.
  std::vector<std::string> LeftOut;
  /// The directories that hold the project.
  std::vector<std::string> Roots;
  /// The files and directories whose sources the user expects to be analysed,
  /// but for those that match a glob of Exempt.
  std::vector<std::string> Covered, Exempt;
  /// Include directories, for headers outside the roots.
  std::vector<std::string> SearchPath;
  /// The host sources that define `main`. The survey finds them in each run.
  std::vector<std::string> Mains;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("hostSources", HostSources);
    Field("macroSources", MacroSources);
    Field("leftOut", LeftOut);
    Field("roots", Roots);
    Field("covered", Covered);
    Field("exempt", Exempt);
    Field("searchPath", SearchPath);
  }
};

/// What is known of a build beyond its units.
struct BuildDescription {
  std::vector<DeviceLink> Links;
  std::vector<HostLink> HostLinks;
  /// The build says of each unit whether its device code is relocatable.
  bool KnowsRdc = false;
  Surroundings Around;
  /// Those that belong to no one unit or link.
  std::vector<Gap> Gaps;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("links", Links);
    Field("hostLinks", HostLinks);
    Field("knowsRdc", KnowsRdc);
    Around.fields(Field);
    Field("gaps", Gaps);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_LINK_H
