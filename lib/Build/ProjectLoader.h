//===- ProjectLoader.h - The state of loadProject ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BUILD_PROJECTLOADER_H
#define CMEM_LIB_BUILD_PROJECTLOADER_H

#include "cmem/Build/Database.h"
#include "cmem/Build/Project.h"
#include "llvm/ADT/StringSet.h"

namespace cmem {

class ProjectLoader {
public:
  explicit ProjectLoader(const ProjectRequest &Request) : Request(Request) {}
  Expected<Project> load();

private:
  Error loadDatabase(const std::string &Path);
  Error describeDatabase(const std::string &Path);
  Error addEntry(const CompileCommand &Entry);
  Error addLinks(StringRef BuildDirectory);
  Error loadFiles();
  void addNeighbours();
  Error addFile(const std::string &Path, bool IsNamed);
  Expected<Flags> readFlags(const CompileCommand &Entry);
  Error addUnit(const CompileCommand &Entry, Expected<Flags> Command);
  Expected<bool> isExcluded(StringRef File);

  const ProjectRequest &Request;
  Project Result;
  std::vector<std::string> Paths;
  /// Include paths and macros of a database's C++ commands.
  std::vector<std::string> HostFlags;
  std::vector<std::string> Foreign;
  llvm::StringSet<> Added;
  llvm::StringMap<Toolkit> Toolkits;
};

/// For an OpenCL or HIP file.
Error refuseLanguage(StringRef File);

} // namespace cmem

#endif // CMEM_LIB_BUILD_PROJECTLOADER_H
