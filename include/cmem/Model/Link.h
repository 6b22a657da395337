//===- Link.h - Units that share a bank -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_LINK_H
#define CMEM_MODEL_LINK_H

#include "cmem/Support/LLVM.h"
#include <vector>

namespace cmem {

/// The name of the link that `-rdc=true` after `--` stands for.
inline constexpr StringRef UnnamedLink = "device link";

/// Units that share a bank.
struct DeviceLink {
  std::string Name;
  /// Indices of units, in the order of the link command.
  std::vector<unsigned> Units;
  bool Debug = false;
  bool LinkTimeOptimized = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("units", Units);
    Field("debug", Debug);
    Field("linkTimeOptimized", LinkTimeOptimized);
  }
};

/// What is known of a build beyond its units.
struct BuildDescription {
  std::vector<DeviceLink> Links;
  /// The build says of each unit whether its device code is relocatable.
  bool KnowsRdc = false;
  /// C and C++ files, which can fill a variable but define none.
  std::vector<std::string> HostSources;
  /// CUDA files that no unit compiles.
  std::vector<std::string> Unlisted;
  /// Sources that the user excluded, or did not name beside those they did.
  std::vector<std::string> LeftOut;
  /// What had to be assumed, for the report.
  std::vector<std::string> Assumptions;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("links", Links);
    Field("knowsRdc", KnowsRdc);
    Field("hostSources", HostSources);
    Field("unlisted", Unlisted);
    Field("leftOut", LeftOut);
    Field("assumptions", Assumptions);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_LINK_H
