//===- ProjectLoader.h - The state of loadProject ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes what the user asked for, and gives the units with their flags and
/// toolkits, from a database (FromDatabase.cpp) or from files (FromFiles.cpp,
/// OtherInputs.cpp). It reads no source. What it leaves out or assumes is a gap
/// of the build.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BUILD_PROJECTLOADER_H
#define CMEM_LIB_BUILD_PROJECTLOADER_H

#include "cmem/Build/Database.h"
#include "cmem/Build/LinkSteps.h"
#include "cmem/Build/Project.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringSet.h"
#include <set>

namespace cmem {

class ProjectLoader {
public:
  explicit ProjectLoader(const ProjectRequest &Request) : Request(Request) {}

  Expected<Project> load();

private:
  std::string findDatabase() const;
  Error loadDatabase(const std::string &Path);
  Error loadBuildLog();
  void describeDatabase(const std::string &Path);
  Error addCommand(const CompileCommand &Entry);
  void addLinkStep(const CompileCommand &Entry, const Flags &Command);
  void addLinks(StringRef BuildDirectory);
  std::vector<std::string> flagsOfHostUnits() const;

  Error loadFiles(ArrayRef<std::string> Arguments);
  Error addFile(const std::string &Path, bool IsNamed,
                ArrayRef<std::string> Arguments);
  void addNeighbours();

  Error sortPaths();
  Error loadCuda();
  Error addOtherInputs();
  void addBuiltCode(const std::string &Path);
  Error addProgram(InputKind Kind, const std::string &File,
                   std::vector<std::string> Companions);

  /// A command that cannot be read gives a unit with a Problem.
  /// Only nvcc takes flags from the environment.
  Unit readUnit(const CompileCommand &Entry, bool ReachesNvcc);
  Error addUnit(Unit U, StringRef Program);
  void addHostUnit(Unit U);
  void finish();

  const ProjectRequest &Request;
  Project Result;
  /// The paths that stand for CUDA source, canonical and as given.
  std::vector<std::string> Paths, GivenPaths;
  std::vector<std::pair<std::string, InputKind>> OtherInputs;
  std::vector<Unit> Excluded;
  /// The commands of the database that link.
  std::vector<LinkStep> OwnSteps;
  /// The files in other languages, each with its language.
  std::vector<std::pair<std::string, StringRef>> Foreign;
  llvm::StringSet<> Added;
  llvm::StringMap<Toolkit> Toolkits;
};

Error refuseLanguage(StringRef File, StringRef Language);

} // namespace cmem

#endif // CMEM_LIB_BUILD_PROJECTLOADER_H
