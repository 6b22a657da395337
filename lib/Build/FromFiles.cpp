//===- FromFiles.cpp - A project from files and directories ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ProjectLoader.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace cmem {

Error ProjectLoader::addFile(const std::string &Path, bool IsNamed) {
  FileKind Kind = kindOfFile(Path);
  if (Kind == FileKind::OpenCL || Kind == FileKind::Hip) {
    Foreign.push_back(Path);
    return IsNamed ? refuseLanguage(Path) : Error::success();
  }
  if (!IsNamed && Kind != FileKind::Cuda && Kind != FileKind::Host)
    return Error::success();
  CompileCommand Entry{workingDirectory(), Path, "", "nvcc",
                       Request.Arguments.value_or(HostFlags)};
  Expected<Flags> Command = readFlags(Entry);
  if (!Command)
    return Command.takeError();
  if (Kind == FileKind::Host &&
      !StringRef(Command->Language).starts_with("cu")) {
    Result.Build.HostSources.push_back(canonicalPath(Path));
    Result.HostUnits.push_back(
        {Path, canonicalPath(Path), Entry.Directory, std::move(*Command)});
    return Error::success();
  }
  Result.Build.KnowsRdc = Command->SettlesRdc;
  return addUnit(Entry, std::move(Command));
}

/// The files beside one that the user names may be part of its program.
void ProjectLoader::addNeighbours() {
  std::set<StringRef> Directories;
  for (const std::string &Path : Paths)
    if (!sys::fs::is_directory(Path))
      Directories.insert(sys::path::parent_path(Path));
  std::set<std::string> Beside;
  std::error_code Failure;
  for (StringRef Directory : Directories)
    for (sys::fs::directory_iterator Next(Directory, Failure), End;
         Next != End && !Failure; Next.increment(Failure))
      if (kindOfFile(Next->path()) <= FileKind::Host &&
          !is_contained(Paths, Next->path()))
        Beside.insert(Next->path());
  append_range(Result.Build.LeftOut, Beside);
}

Error ProjectLoader::loadFiles() {
  StringSet<> Roots;
  for (const std::string &Given : Request.Paths) {
    std::string Path = absolutePath(Given);
    bool IsDirectory = sys::fs::is_directory(Path);
    std::vector<std::string> Files = {Path};
    if (IsDirectory)
      if (Error Failure = listFiles(canonicalPath(Path)).moveInto(Files))
        return Failure;
    for (const std::string &File : Files)
      if (Error Failure = addFile(File, !IsDirectory))
        return Failure;
    Result.WasListed |= IsDirectory;
    std::string Root = projectRootOf(canonicalPath(
        IsDirectory ? StringRef(Path) : sys::path::parent_path(Path)));
    if (!Request.Arguments && Roots.insert(Root).second)
      append_range(Result.InferenceFiles,
                   expectedToOptional(listFiles(Root)).value_or(Files));
  }
  if (Result.Units.empty() && !Result.Build.LeftOut.empty())
    return makeError("nothing to analyse: --exclude leaves out every unit");
  addNeighbours();
  erase_if(Result.InferenceFiles, [](const std::string &File) {
    return kindOfFile(File) == FileKind::Other &&
           sys::path::has_extension(File);
  });
  if (Result.Units.empty())
    return !Foreign.empty()
               ? refuseLanguage(Foreign.front())
               : makeError("nothing to analyse: no CUDA source (.cu) in " +
                           quote(join(Request.Paths, "', '")));
  if (const BuildMode &Mode = Result.Units.front().Command.Mode;
      Mode.Relocatable) {
    auto All = seq<unsigned>(Result.Units.size());
    Result.Build.Links.push_back({UnnamedLink.str(),
                                  {All.begin(), All.end()},
                                  false,
                                  Mode.LinkTimeOptimized});
  }
  return Error::success();
}

} // namespace cmem
