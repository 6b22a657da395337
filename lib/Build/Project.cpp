//===- Project.cpp - The units to analyse, and their links ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ProjectLoader.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cmem {

constexpr StringRef DatabaseName = "compile_commands.json";

Error refuseLanguage(StringRef File) {
  return makeError(quote(displayPath(File)) + " is " +
                   (kindOfFile(File) == FileKind::OpenCL ? "OpenCL" : "HIP") +
                   ", which is not supported: cmem-tidy reads CUDA C++ only");
}

Expected<bool> ProjectLoader::isExcluded(StringRef File) {
  for (const std::string &Pattern : Request.Excluded)
    if (Expected<bool> Matches = matchesGlob(Pattern, File);
        !Matches || *Matches)
      return Matches;
  return false;
}

Expected<Flags> ProjectLoader::readFlags(const CompileCommand &Entry) {
  Compiler Rules = Request.Rules.value_or(compilerOf(Entry));
  auto FromEnvironment = [&](StringRef Name) {
    return splitCommand(
        Rules == Compiler::Nvcc ? sys::Process::GetEnv(Name).value_or("") : "");
  };
  std::vector<std::string> Arguments = FromEnvironment("NVCC_PREPEND_FLAGS");
  append_range(Arguments, Entry.Arguments);
  append_range(Arguments, FromEnvironment("NVCC_APPEND_FLAGS"));
  if (Request.Adjust)
    Request.Adjust(Entry.File, Arguments);
  return parseFlags(Arguments, Entry.Directory, Rules);
}

Error ProjectLoader::addUnit(const CompileCommand &Entry,
                             Expected<Flags> Command) {
  Unit U{Entry.File, canonicalPath(Entry.File), Entry.Directory};
  if (Command)
    U.Command = std::move(*Command);
  else
    U.Problem = toString(Command.takeError());
  if (U.Command.Output.empty())
    U.Command.Output = Entry.Output;

  Expected<bool> Excluded = isExcluded(U.File);
  if (Excluded && *Excluded)
    Result.Build.LeftOut.push_back(U.File);
  if (!Excluded || *Excluded)
    return Excluded.takeError();
  if (!Added.insert(U.File + U.Command.Output + serialize(U.Command)).second)
    return Error::success();

  auto [Kit, IsNew] = Toolkits.try_emplace(Entry.Program + U.Command.CudaPath);
  if (IsNew)
    if (Error Failure =
            (Request.CudaPath.empty() ? findToolkit(U.Command, Entry.Program)
                                      : openToolkit(Request.CudaPath))
                .moveInto(Kit->second))
      return Failure;
  U.Kit = Kit->second;
  U.Command.Targets = U.Kit.resolveTargets(U.Command);
  constexpr StringRef Native = "-arch=native was taken as sm_90";
  if (U.Command.TargetSet == "native" &&
      !is_contained(Result.Build.Assumptions, Native))
    Result.Build.Assumptions.push_back(Native.str());
  Result.Units.push_back(std::move(U));
  return Error::success();
}

Expected<Project> ProjectLoader::load() {
  for (const std::string &Path : Request.Paths) {
    if (!sys::fs::exists(Path))
      return makeError(quote(Path) + " does not exist");
    if (FileKind K = kindOfFile(Path);
        K == FileKind::OpenCL || K == FileKind::Hip)
      return refuseLanguage(absolutePath(Path));
    Paths.push_back(canonicalPath(Path));
  }
  std::string Database = Request.Database;
  if (!Database.empty() && Request.Arguments)
    return makeError("give -p or flags after '--', not both; --extra-arg adds "
                     "to a database's commands");
  if (Database.empty() && Paths.empty())
    return makeError("nothing to analyse: give -p BUILD, a directory or files");
  if (Database.empty() && !Request.Arguments)
    for (const std::string &Place :
         {Paths.front(), Paths.front() + "/build", workingDirectory(),
          workingDirectory() + "/build"})
      if (Database.empty() && sys::fs::exists(Place + "/" + DatabaseName))
        Database = Place;

  if (!Database.empty()) {
    if (!sys::fs::is_regular_file(Database))
      Database += ("/" + DatabaseName).str();
    Result.Database = Database = canonicalPath(Database);
    if (Error Failure = loadDatabase(Database))
      return Failure;
    // A database that was only found may be about other code.
    if (Request.Database.empty() && none_of(Result.Units, [&](const Unit &U) {
          return any_of(Paths,
                        [&](StringRef P) { return isWithin(U.File, P); });
        })) {
      Result.Units.clear();
      Added.clear();
      if (none_of(Paths, [&](StringRef P) { return isWithin(Database, P); }))
        HostFlags.clear();
    }
  }
  if (!Result.Units.empty()) {
    if (Error Failure = describeDatabase(Database))
      return Failure;
  } else if (!Request.Database.empty() && !Result.Build.LeftOut.empty()) {
    return makeError("nothing to analyse: --exclude leaves out every unit");
  } else if (Paths.empty()) {
    return !Foreign.empty()
               ? makeError(quote(displayPath(Database)) +
                           " compiles HIP, which is not supported")
               : makeError(quote(displayPath(Database)) +
                           " has no CUDA unit to analyse; CMake's FindCUDA "
                           "module leaves them out, so name the source "
                           "directory too");
  } else if (Error Failure = loadFiles()) {
    return Failure;
  } else if (!Request.Arguments) {
    Result.Build.Assumptions.push_back(
        HostFlags.empty()
            ? "no compile commands: no macros are defined, and the target is " +
                  Result.Units.front().Command.Targets.front().name()
            : "no CUDA commands in " + displayPath(Database) +
                  ": took the include paths and macros of its C++ commands");
  }
  if (!Foreign.empty())
    Result.Build.Assumptions.push_back(
        "left out " + counted(Foreign.size(), "OpenCL or HIP file") +
        ", such as " + displayPath(Foreign.front()) + ": not supported");
  return std::move(Result);
}

Expected<Project> loadProject(const ProjectRequest &Request) {
  return ProjectLoader(Request).load();
}

} // namespace cmem
