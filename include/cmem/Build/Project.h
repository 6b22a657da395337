//===- Project.h - The units to analyse, and their links --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_PROJECT_H
#define CMEM_BUILD_PROJECT_H

#include "cmem/Build/HeaderFinder.h"
#include "cmem/Build/Toolkit.h"
#include "cmem/Model/Link.h"
#include "cmem/Model/Unit.h"
#include <memory>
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
  /// "Release", in a tree that builds several configurations.
  std::string Configuration;
  FlagsStamp Stamp;
  /// Nothing but the user's naming it says that the file is CUDA.
  bool IsOfUnknownLanguage = false;
  /// The CMake target that builds it, if known.
  std::string Library;
  /// Built code is read as the project is loaded, since a file holds any number
  /// of units.
  std::shared_ptr<const UnitSummary> Built;
  /// For OpenCL, all the program's sources, in order. For IR, the other files
  /// that may define what it calls.
  std::vector<std::string> Companions;
  /// For those two: the flags name no target.
  bool IsTargetAssumed = false;

  bool isCuda() const { return Command.Mode.Input == InputKind::Cuda; }
  /// All but what needs the preprocessor.
  Compilation describe() const;
};

struct Project {
  /// The path of compile_commands.json, if one was read.
  std::string Database;
  /// The database, options files, link scripts and built code that were read.
  std::vector<std::string> BuildFiles;
  std::vector<Unit> Units;
  /// The C and C++ files. They have no toolkit.
  std::vector<Unit> HostUnits;
  BuildDescription Build;
  /// If not empty, only what lies in these is reported.
  std::vector<std::string> Focus;
  /// Is off if there are compile commands.
  HeaderFinder Headers;
  /// The units come from listing directories, so one may be part of another.
  bool WasListed = false;
  /// The globs of --exclude that leave nothing out.
  std::vector<std::string> IdleExclusions;
};

/// What the user asked for.
struct ProjectRequest {
  std::string Database;
  std::vector<std::string> Paths;
  /// What follows `--`.
  std::optional<std::vector<std::string>> Arguments;
  std::vector<std::string> Excluded;
  std::string CudaPath;
  /// Give each unit its FlagsStamp.
  bool Stamps = false;
  /// Overrides what a command says.
  std::optional<Compiler> Rules;
  /// Adds the user's extra arguments for a file to its command.
  std::function<void(StringRef, std::vector<std::string> &)> Adjust;
  /// Each named OpenCL file is a program of its own.
  bool SeparatesPrograms = false;
  /// A build's output, in place of a database. "-" is standard input.
  std::string BuildLog;

  bool namesBuild() const { return !Database.empty() || !BuildLog.empty(); }
};

/// What a named path is read as.
InputKind inputKindOf(StringRef Path);

Expected<Project> loadProject(const ProjectRequest &Request);

/// Keeps the units that are \p Named, and those that share a link with one or,
/// with \p LinksAreNamed, may do so. Each of the rest becomes a gap.
void keepOnly(Project &P, std::vector<bool> Named, bool LinksAreNamed);

/// Adds the links that \p Specification names, "NAME=GLOB,GLOB;NAME=...", in
/// place of any that hold the same units.
Error addNamedLinks(BuildDescription &Build,
                    ArrayRef<const Compilation *> Units,
                    StringRef Specification);

} // namespace cmem

#endif // CMEM_BUILD_PROJECT_H
