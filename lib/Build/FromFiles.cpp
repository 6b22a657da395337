//===- FromFiles.cpp - A project from files and directories ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceLinks.h"
#include "ProjectLoader.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace cmem {

Error ProjectLoader::addFile(const std::string &Path, bool IsNamed,
                             ArrayRef<std::string> Arguments) {
  FileKind Kind = kindOfFile(Path);
  if (Kind == FileKind::OtherGpuSource)
    Foreign.emplace_back(canonicalPath(Path), languageOf(Path));
  if (!IsNamed && Kind != FileKind::Cuda && Kind != FileKind::Host)
    return Error::success();

  Unit U = readUnit({workingDirectory(), Path, "", "nvcc", Arguments},
                    /*ReachesNvcc=*/true);
  if (!U.Problem.empty())
    return makeError(U.Problem);
  U.Stamp.Digest.clear();
  bool SaysCuda = StringRef(U.Command.Language).starts_with("cu");
  if (Kind == FileKind::Host && !SaysCuda) {
    addHostUnit(std::move(U));
    return Error::success();
  }
  U.IsOfUnknownLanguage = Kind == FileKind::Other && !SaysCuda;
  Result.Build.KnowsRdc = U.Command.SettlesRdc;
  return addUnit(std::move(U), "nvcc");
}

/// The files beside one that the user names may be part of its program.
void ProjectLoader::addNeighbours() {
  std::set<StringRef> Directories;
  for (const std::string &Path : Paths)
    if (!sys::fs::is_directory(Path))
      Directories.insert(sys::path::parent_path(Path));
  for (StringRef Directory : Directories)
    copy_if(
        sourcesIn(Directory), std::back_inserter(Result.Build.Around.LeftOut),
        [&](const std::string &File) { return !is_contained(Paths, File); });
}

Error ProjectLoader::loadFiles(ArrayRef<std::string> Arguments) {
  Surroundings &Around = Result.Build.Around;
  Around.Covered = Paths;
  std::vector<std::string> Roots;
  for (const std::string &Given : GivenPaths) {
    std::string Path = absolutePath(Given);
    bool IsDirectory = sys::fs::is_directory(Path);
    std::vector<std::string> Files = {Path};
    if (IsDirectory)
      if (Error Failure = listFiles(canonicalPath(Path)).moveInto(Files))
        return Failure;
    for (const std::string &File : Files)
      if (Error Failure = addFile(File, !IsDirectory, Arguments))
        return Failure;
    if (IsDirectory)
      Around.Roots.push_back(canonicalPath(Path));
    Result.WasListed |= IsDirectory;
    std::string Root = projectRootOf(canonicalPath(
        IsDirectory ? StringRef(Path) : sys::path::parent_path(Path)));
    if (!is_contained(Roots, Root))
      Roots.push_back(Root);
  }
  if (Result.Units.empty() && !Excluded.empty())
    return makeError("nothing to analyse: --exclude leaves out every unit");
  addNeighbours();
  Result.Headers = HeaderFinder(Roots);
  if (Result.Units.empty())
    return !Foreign.empty()
               ? refuseLanguage(Foreign.front().first, Foreign.front().second)
               : makeError("nothing to analyse: no CUDA source (.cu) in " +
                           quote(join(Request.Paths, "', '")));
  Flags Command = Result.Units.front().Command;
  // A source among the flags is one that the user expects to be read.
  for (const std::string &Input : Command.Inputs)
    if (kindOfFile(Input) <= FileKind::Host && sys::fs::exists(Input))
      Around.Covered.push_back(canonicalPath(Input));
  if (Command.MakesLibrary) {
    Result.Build.HostLinks = {{Command.Output, {}, /*IsLibrary=*/true}};
    for (const Unit &U : Result.Units)
      Result.Build.HostLinks.front().Inputs.push_back(U.File);
  }
  if (!Command.Mode.Relocatable)
    return Error::success();

  auto All = seq<unsigned>(Result.Units.size());
  DeviceLink Link{UnnamedLink.str(),
                  "",
                  {All.begin(), All.end()},
                  false,
                  Command.Mode.LinkTimeOptimized};
  for (const Unit &U : Excluded)
    Link.Gaps.push_back({Gap::LinkInput,
                         {U.File},
                         "the device link may also take " +
                             displayPath(U.File) + ", which is excluded"});
  addNamedInputs(Result, Link, Command);
  Result.Build.Links.push_back(std::move(Link));
  return Error::success();
}

} // namespace cmem
