//===- Project.h - The units to analyse, and their links --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_PROJECT_H
#define CMEM_BUILD_PROJECT_H

#include "cmem/Build/Toolkit.h"
#include "cmem/Model/Link.h"
#include <optional>

namespace cmem {

/// One compilation of one file.
struct Unit {
  /// As the command spells it, made absolute: includes are found beside it.
  std::string Spelling;
  std::string File;
  std::string Directory;
  Flags Command;
  Toolkit Kit;
  /// Why the command cannot be used, if it cannot.
  std::string Problem;
};

struct Project {
  /// The path of compile_commands.json, if one was read.
  std::string Database;
  std::vector<Unit> Units;
  /// The C and C++ files. They have no toolkit.
  std::vector<Unit> HostUnits;
  BuildDescription Build;
  /// If not empty, only what lies in these is reported.
  std::vector<std::string> Focus;
  /// If not empty, a missing header is looked for among these files.
  std::vector<std::string> InferenceFiles;
  /// The units come from listing directories, so one may be part of another.
  bool WasListed = false;
};

/// What the user asked for.
struct ProjectRequest {
  std::string Database;
  std::vector<std::string> Paths;
  /// What follows `--`.
  std::optional<std::vector<std::string>> Arguments;
  std::vector<std::string> Excluded;
  std::string CudaPath;
  /// Overrides what a command says.
  std::optional<Compiler> Rules;
  /// Adds the user's extra arguments for a file to its command.
  std::function<void(StringRef, std::vector<std::string> &)> Adjust;
};

Expected<Project> loadProject(const ProjectRequest &Request);

/// Adds the links that \p Specification names, "NAME=GLOB,GLOB;NAME=...", in
/// place of any that hold the same units. \p Files has each unit's source.
Error addNamedLinks(BuildDescription &Build, ArrayRef<std::string> Files,
                    StringRef Specification);

/// Whether \p Pattern matches \p File, or a directory that holds it, from any
/// level down.
Expected<bool> matchesGlob(StringRef Pattern, StringRef File);

} // namespace cmem

#endif // CMEM_BUILD_PROJECT_H
