//===- Project.cpp - The units to analyse, and their links ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/Project.h"
#include "cmem/Build/Database.h"
#include "cmem/Build/LinkSteps.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <set>

using namespace llvm;

namespace cmem {

constexpr StringRef DatabaseName = "compile_commands.json";

namespace {

class ProjectLoader {
public:
  explicit ProjectLoader(const ProjectRequest &Request) : Request(Request) {}
  Expected<Project> load();

private:
  Error loadDatabase(const std::string &Path);
  Error describeDatabase(const std::string &Path);
  Error addEntry(const DatabaseEntry &Entry);
  Error addLinks(StringRef BuildDirectory);
  Error loadFiles();
  void addNeighbours();
  Error addFile(const std::string &Path, bool IsNamed);
  Expected<Flags> readFlags(const DatabaseEntry &Entry);
  Error addUnit(const DatabaseEntry &Entry, Expected<Flags> Command);
  Expected<bool> isExcluded(StringRef File);

  const ProjectRequest &Request;
  Project Result;
  std::vector<std::string> Paths;
  /// Include paths and macros of a database's C++ commands.
  std::vector<std::string> HostFlags;
  std::vector<std::string> Foreign;
  StringSet<> Added;
  StringMap<Toolkit> Toolkits;
};

} // namespace

static Error refuseLanguage(StringRef File) {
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

Expected<Flags> ProjectLoader::readFlags(const DatabaseEntry &Entry) {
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

Error ProjectLoader::addUnit(const DatabaseEntry &Entry,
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

Error ProjectLoader::addEntry(const DatabaseEntry &Entry) {
  StringRef Program = sys::path::filename(Entry.Program);
  FileKind Kind = kindOfFile(Entry.File);
  // A tracer such as Bear also records the commands that nvcc itself runs.
  if (StringRef(Entry.File).contains("tmpxft_") ||
      (!Program.contains("nvcc") && !Program.contains("clang") &&
       is_contained(Entry.Arguments, "-D__CUDACC__")))
    return Error::success();
  Expected<Flags> Command = readFlags(Entry);
  std::string Language = Command ? Command->Language : "";
  if (Kind == FileKind::Hip || Language == "hip" || Program == "hipcc") {
    Foreign.push_back(Entry.File);
  } else if (Language == "cu" || Language == "cuda" ||
             Program == "nvcc_wrapper" ||
             (Kind == FileKind::Cuda && Language.empty())) {
    if (!Command || !Command->OnlyPreprocesses)
      return addUnit(Entry, std::move(Command));
  } else if (Kind == FileKind::Host) {
    Result.Build.HostSources.push_back(canonicalPath(Entry.File));
    ArrayRef<std::string> Parser;
    if (Command) {
      Parser = Command->Parser;
      Result.HostUnits.push_back(
          {Entry.File, canonicalPath(Entry.File), Entry.Directory, *Command});
    }
    while (!Parser.empty()) {
      std::string Flag = Parser.consume_front();
      if (Flag == "-I" || Flag == "-isystem")
        Flag += Parser.consume_front();
      else if (!StringRef(Flag).starts_with("-D"))
        continue;
      if (!is_contained(HostFlags, Flag))
        HostFlags.push_back(Flag);
    }
  }
  consumeError(Command.takeError());
  return Error::success();
}

Error ProjectLoader::addLinks(StringRef BuildDirectory) {
  StringMap<unsigned> Objects;
  for (auto [Index, U] : enumerate(Result.Units))
    if (U.Command.Mode.Relocatable)
      Objects[U.Command.Output] = Index;
  if (Objects.empty())
    return Error::success();
  Expected<std::vector<LinkStep>> Steps = readLinkSteps(BuildDirectory);
  if (!Steps)
    return Steps.takeError();
  // With Clang, or nvcc as the linker, the final link is the device link too.
  DenseSet<unsigned> DeviceLinked;
  for (LinkStep::Kind Kind : {LinkStep::Device, LinkStep::Final}) {
    for (const LinkStep &Step : *Steps) {
      if (Step.What != Kind)
        continue;
      DeviceLink Link{Step.Name, {}, Step.Debug, Step.LinkTimeOptimized};
      for (const std::string &Object : objectsOf(Step, *Steps))
        if (auto Found = Objects.find(Object);
            Found != Objects.end() &&
            (Kind == LinkStep::Device || !DeviceLinked.contains(Found->second)))
          Link.Units.push_back(Found->second);
      if (Kind == LinkStep::Device)
        DeviceLinked.insert_range(Link.Units);
      if (!Link.Units.empty())
        Result.Build.Links.push_back(std::move(Link));
    }
  }
  stable_sort(Result.Build.Links, [](const DeviceLink &A, const DeviceLink &B) {
    return A.Name < B.Name;
  });
  return Error::success();
}

Error ProjectLoader::loadDatabase(const std::string &Path) {
  auto Contents = readFile(Path);
  if (!Contents)
    return makeError(
        toString(Contents.takeError()) +
        "; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  auto Entries = parseDatabase((*Contents)->getBuffer(), Path);
  if (!Entries)
    return Entries.takeError();
  for (const DatabaseEntry &Entry : *Entries)
    if (Error Failure = addEntry(Entry))
      return Failure;
  return Error::success();
}

/// Finds the links, and the CUDA files that the database leaves out.
Error ProjectLoader::describeDatabase(const std::string &Path) {
  Result.Build.KnowsRdc = true;
  Result.Focus = Paths;
  // Generators list their entries in different orders.
  stable_sort(Result.Units, [](const Unit &A, const Unit &B) {
    return std::tie(A.File, A.Command.Output) <
           std::tie(B.File, B.Command.Output);
  });
  // The database may be a copy, so look from where its commands run.
  StringRef Build = Result.Units.front().Directory;
  while (!Build.empty() && !sys::fs::exists(Build + "/CMakeCache.txt"))
    Build = sys::path::parent_path(Build);
  if (Error Failure =
          addLinks(Build.empty() ? sys::path::parent_path(Path) : Build))
    return Failure;

  std::string Root = sys::path::parent_path(Path).str();
  if (auto Cache = MemoryBuffer::getFile(Build + "/CMakeCache.txt"))
    Root =
        (*Cache)
            ->getBuffer()
            .split("\nCMAKE_HOME_DIRECTORY:INTERNAL=")
            .second.take_until([](char C) { return C == '\r' || C == '\n'; });
  StringSet<> Listed;
  for (const Unit &U : Result.Units)
    Listed.insert(U.File);
  for (const std::string &Place : Paths.empty() ? std::vector{Root} : Paths) {
    std::vector<std::string> Files = {Place};
    if (sys::fs::is_directory(Place))
      Files = expectedToOptional(listFiles(Place)).value_or(Files);
    for (const std::string &File : Files)
      if (kindOfFile(File) == FileKind::Cuda &&
          !expectedToOptional(isExcluded(File)).value_or(false) &&
          Listed.insert(canonicalPath(File)).second)
        Result.Build.Unlisted.push_back(canonicalPath(File));
  }
  return Error::success();
}

Error ProjectLoader::addFile(const std::string &Path, bool IsNamed) {
  FileKind Kind = kindOfFile(Path);
  if (Kind == FileKind::OpenCL || Kind == FileKind::Hip) {
    Foreign.push_back(Path);
    return IsNamed ? refuseLanguage(Path) : Error::success();
  }
  if (!IsNamed && Kind != FileKind::Cuda && Kind != FileKind::Host)
    return Error::success();
  DatabaseEntry Entry{workingDirectory(), Path, "", "nvcc",
                      Request.Arguments.value_or(HostFlags)};
  Expected<Flags> Command = readFlags(Entry);
  if (!Command)
    return Command.takeError();
  if (Kind == FileKind::Host &&
      !StringRef(Command->Language).starts_with("cu")) {
    Result.Build.HostSources.push_back(canonicalPath(Path));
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
