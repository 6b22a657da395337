//===- Project.cpp - The units to analyse, and their links ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OptionsFiles.h"
#include "ProjectLoader.h"
#include "cmem/Build/LinkSteps.h"
#include "cmem/Build/Macros.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Overlay.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cmem {

constexpr StringRef DatabaseName = "compile_commands.json";

Compilation Unit::describe() const {
  return {File, Library, Configuration, Command.Mode};
}

Error refuseLanguage(StringRef File, StringRef Language) {
  return makeError(
      quote(displayPath(File)) + " is " + Language +
      (inputKindOf(File) == InputKind::Cuda
           ? ", which is not supported"
           : "; a directory stands for its CUDA source, so name the file"));
}

static FlagsStamp stampOf(const CompileCommand &Entry,
                          ArrayRef<std::string> Adjusted) {
  FlagsStamp Stamp;
  Stamp.IsKnown = true;
  Stamp.Extra = Adjusted;
  for (const std::string &Own : Entry.Arguments)
    if (auto Found = find(Stamp.Extra, Own); Found != Stamp.Extra.end())
      Stamp.Extra.erase(Found);
  static const std::string Root = projectRootOf(workingDirectory());
  std::vector<std::string> Read;
  if (auto Own = expectedToOptional(
          expandOptionsFiles(Entry.Arguments, Entry.Directory, Read)))
    Stamp.Digest = digest(withoutRoot(join(*Own, "\n"), Root));
  return Stamp;
}

Unit ProjectLoader::readUnit(const CompileCommand &Entry, bool ReachesNvcc) {
  Compiler Rules = Request.Rules.value_or(compilerOf(Entry));
  auto FromEnvironment = [&](StringRef Name) {
    return splitCommand(Rules == Compiler::Nvcc && ReachesNvcc
                            ? sys::Process::GetEnv(Name).value_or("")
                            : "");
  };
  std::vector<std::string> Arguments = FromEnvironment("NVCC_PREPEND_FLAGS");
  append_range(Arguments, Entry.Arguments);
  append_range(Arguments, FromEnvironment("NVCC_APPEND_FLAGS"));
  if (Request.Adjust)
    Request.Adjust(Entry.File, Arguments);

  Unit U{Entry.File, canonicalPath(Entry.File), Entry.Directory};
  if (Error Failure =
          parseFlags(Arguments, Entry.Directory, Rules).moveInto(U.Command))
    U.Problem = toString(std::move(Failure));
  if (U.Command.Output.empty())
    U.Command.Output = Entry.Output;
  U.Library = cmakeTargetOf(U.Command.Output);
  for (StringRef Flag : U.Command.Parser) {
    if (Flag.consume_front("-DCMAKE_INTDIR="))
      U.Configuration = Flag.trim("\\\"");
    else if (Flag.consume_front("-D"))
      if (std::optional<Translation> Was = Translation::fromMacro(Flag))
        U.Command.Mode = Was->Mode;
  }
  if (Request.Stamps)
    U.Stamp = stampOf(Entry, Arguments);
  return U;
}

Error ProjectLoader::addUnit(Unit U, StringRef Program) {
  Expected<bool> IsExcluded = matchesGlob(Request.Excluded, U.File);
  if (!IsExcluded)
    return IsExcluded.takeError();
  if (!Added.insert(U.File + U.Command.Output + serialize(U.Command)).second)
    return Error::success();
  if (*IsExcluded) {
    Excluded.push_back(std::move(U));
    return Error::success();
  }

  std::string Path =
      Program.contains('/') ? absolutePath(Program, U.Directory) : "";
  auto [Kit, IsNew] = Toolkits.try_emplace(
      Path + U.Command.CudaPath +
      (Path.empty() ? join(U.Command.searchPath(), "") : ""));
  if (IsNew)
    if (Error Failure =
            findToolkit(Request.CudaPath, U.Command, Path, Result.Build.Gaps)
                .moveInto(Kit->second))
      return Failure;
  U.Kit = Kit->second;
  U.Command.Targets = U.Kit.resolveTargets(U.Command);
  // A launcher hands nvcc the compiler that the database names.
  if (StringRef Name = sys::path::filename(Program);
      U.Command.HostCompiler.empty() && !Name.contains("clang") &&
      (Name.contains("g++") || Name == "c++"))
    U.Command.HostCompiler = Program;
  const HostCompiler &Host = findHostCompiler(U.Command, U.Kit, U.Directory);
  if (U.Command.Mode.Rules == Compiler::Nvcc) {
    addPredefinedMacros(U.Command, U.Kit, Host);
    addHostHeaders(U.Command, Host);
  }
  if (U.Command.TargetSet == "native")
    addGap(Result.Build.Gaps,
           gapAt(Gap::AssumedTarget, {}, "-arch=native was taken as sm_90"));
  Result.Units.push_back(std::move(U));
  return Error::success();
}

void ProjectLoader::addHostUnit(Unit U) {
  Result.Build.Around.HostSources.push_back(U.File);
  auto ValueOf = [&](StringRef Macro) -> std::optional<StringRef> {
    for (StringRef Flag : U.Command.Parser)
      if (Flag.consume_front("-D") && Flag.consume_front(Macro))
        return Flag;
    return std::nullopt;
  };
  if (ValueOf("__constant__") &&
      ValueOf("__constant__") != ValueOf("__device__"))
    Result.Build.Around.MacroSources.push_back(U.File);
  Result.HostUnits.push_back(std::move(U));
}

std::string ProjectLoader::findDatabase() const {
  if (!Request.Database.empty() || Request.Arguments)
    return Request.Database;
  for (const std::string &Place :
       {Paths.front(), Paths.front() + "/build", workingDirectory(),
        workingDirectory() + "/build"})
    if (sys::fs::exists(Place + "/" + DatabaseName))
      return Place;
  return "";
}

/// Names what was left out, and says where to look for more.
void ProjectLoader::finish() {
  BuildDescription &Build = Result.Build;
  for (const Unit &U : Excluded) {
    Build.Around.LeftOut.push_back(U.File);
    addGap(Build.Gaps,
           {Gap::Excluded, {U.File}, displayPath(U.File) + " is excluded"});
  }
  for (const auto &[File, Language] : Foreign)
    if (!cantFail(matchesGlob(Request.Excluded, File)) &&
        !is_contained(make_first_range(OtherInputs), File))
      addGap(Build.Gaps, {Gap::Language,
                          {File},
                          displayPath(File) + " is " + Language.str() +
                              (inputKindOf(File) == InputKind::Cuda
                                   ? ""
                                   : ", which is read only if named")});
  append_range(Build.Around.Exempt, Request.Excluded);
  for (const std::string &Pattern : Request.Excluded) {
    auto Matches = [&](StringRef File) {
      return cantFail(matchesGlob(Pattern, File));
    };
    if (none_of(Build.Around.LeftOut, Matches) &&
        none_of(Build.Gaps,
                [&](const Gap &G) {
                  return G.What == Gap::Excluded && Matches(G.Where.File);
                }) &&
        none_of(Build.Around.Roots, [&](StringRef Root) {
          auto Files = expectedToOptional(listFiles(Root));
          return !Files || any_of(*Files, Matches);
        }))
      Result.IdleExclusions.push_back(Pattern);
  }

  std::set<std::string> Read, Directories;
  for (const Unit &U : concat<const Unit>(Result.Units, Result.HostUnits)) {
    Read.insert(U.Command.OptionsFiles.begin(), U.Command.OptionsFiles.end());
    if (Build.Around.Roots.empty() || Result.Database.empty())
      for (std::string &Directory : U.Command.searchPath())
        if (Directories.insert(Directory).second)
          Build.Around.SearchPath.push_back(std::move(Directory));
  }
  append_range(Result.BuildFiles, Read);
}

Error ProjectLoader::sortPaths() {
  auto IsOpenCL = [](StringRef Path) {
    return inputKindOf(Path) == InputKind::OpenCL;
  };
  auto IsHeader = [](StringRef Path) {
    return kindOfFile(Path) == FileKind::Header;
  };
  bool IsOneLanguage = any_of(Request.Paths, IsOpenCL) &&
                       all_of(Request.Paths, [&](StringRef Path) {
                         return IsOpenCL(Path) || IsHeader(Path);
                       });
  for (const std::string &Path : Request.Paths) {
    if (!sys::fs::exists(Path) && !isSourceFile(Path))
      return makeError(quote(Path) + " does not exist");
    std::pair Input(canonicalPath(Path),
                    IsOneLanguage ? InputKind::OpenCL : inputKindOf(Path));
    if (Input.second != InputKind::Cuda) {
      if (!is_contained(OtherInputs, Input))
        OtherInputs.push_back(Input);
      continue;
    }
    if (!languageOf(Path).empty() && !sys::fs::is_directory(Path))
      return refuseLanguage(absolutePath(Path), languageOf(Path));
    Paths.push_back(Input.first);
    GivenPaths.push_back(Path);
  }
  return Error::success();
}

/// How to give the flags of the build that \p Directory has.
static std::string cureForFlags(const std::string &Directory) {
  auto Has = [&](StringRef Name) {
    return sys::fs::exists(Directory + "/" + Name);
  };
  std::string Shown = displayPath(Directory);
  bool IsHere = Directory == workingDirectory();
  if (StringRef(Shown).contains(' '))
    Shown = quote(Shown);
  if (Has("Makefile") || Has("makefile") || Has("GNUmakefile"))
    return "give the build's own flags: make -Bn" +
           (IsHere ? "" : " -C " + Shown) + " | cmem-tidy --build-log -";
  if (Has("CMakeLists.txt"))
    return "give the build's own flags: cmake " +
           (IsHere ? "" : "-S " + Shown + " ") +
           "-B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON && cmem-tidy -p build";
  return "";
}

Error ProjectLoader::loadCuda() {
  if (!Request.BuildLog.empty())
    return loadBuildLog();
  std::string Database = findDatabase();
  auto IsInPaths = [&](StringRef File) {
    return any_of(Paths, [&](StringRef P) { return isWithin(File, P); });
  };
  std::vector<std::string> Borrowed;
  if (!Database.empty()) {
    if (!sys::fs::is_regular_file(Database))
      Database += ("/" + DatabaseName).str();
    Result.Database = Database = canonicalPath(Database);
    Result.BuildFiles = {Database};
    if (Error Failure = loadDatabase(Database))
      return Failure;
    // A database that was only found may be about other code.
    bool IsOther =
        Request.Database.empty() &&
        none_of(Result.Units, [&](const Unit &U) { return IsInPaths(U.File); });
    if (IsOther) {
      Result.Units.clear();
      Result.Build.Gaps.clear();
      Excluded.clear();
      Added.clear();
      Toolkits.clear();
    }
    if (Result.Units.empty() && (!IsOther || IsInPaths(Database)))
      Borrowed = flagsOfHostUnits();
  }

  if (!Result.Units.empty()) {
    describeDatabase(Database);
  } else if (!Excluded.empty()) {
    return makeError("nothing to analyse: --exclude leaves out every unit");
  } else if (Paths.empty()) {
    return makeError(quote(displayPath(Database)) +
                     (!Foreign.empty()
                          ? " compiles " + Foreign.front().second.str() +
                                ", which is not supported"
                          : " has no CUDA unit to analyse; CMake's FindCUDA "
                            "module leaves them out, so name the source "
                            "directory too"));
  } else if (Error Failure = loadFiles(Request.Arguments.value_or(Borrowed))) {
    return Failure;
  } else if (!Request.Arguments) {
    Result.Build.Gaps.push_back(
        {Gap::AssumedFlags,
         {},
         Borrowed.empty()
             ? "no compile commands: no macros are defined, and the target "
               "is " +
                   Result.Units.front().Command.Targets.front().name()
             : "no CUDA commands in " + displayPath(Database) +
                   ": took the include paths and macros of its C++ commands",
         Borrowed.empty() ? "none" : "borrowed"});
    // The outermost build, among the directories that hold the first unit.
    std::string Root =
        projectRootOf(sys::path::parent_path(Result.Units.front().File));
    for (StringRef Up = Result.Units.front().File; isWithin(Up, Root);
         Up = sys::path::parent_path(Up))
      if (std::string Cure = cureForFlags(Up.str()); !Cure.empty())
        Result.Build.Gaps.back().Cure = Cure;
  }
  return Error::success();
}

Expected<Project> ProjectLoader::load() {
  if (Error Failure = sortPaths())
    return Failure;
  for (const std::string &Pattern : Request.Excluded)
    if (Error Failure = matchesGlob(Pattern, "").takeError())
      return Failure;
  if (!Request.Database.empty() && Request.Arguments)
    return makeError("give -p or flags after '--', not both; --extra-arg adds "
                     "to a database's commands");
  if (!Request.BuildLog.empty() &&
      (!Request.Database.empty() || Request.Arguments))
    return makeError("--build-log stands for -p and for flags after '--'; "
                     "--extra-arg adds to its commands");
  if (!Request.namesBuild() && Request.Paths.empty())
    return makeError("nothing to analyse: give -p BUILD, a directory or files");
  if (Request.namesBuild() || !Paths.empty())
    if (Error Failure = loadCuda())
      return Failure;
  if (!OtherInputs.empty())
    if (Error Failure = addOtherInputs())
      return Failure;
  finish();
  return std::move(Result);
}

void keepOnly(Project &P, std::vector<bool> Named, bool LinksAreNamed) {
  BuildDescription &Build = P.Build;
  std::vector<bool> Kept = Named, IsLinked(Named.size());
  for (const DeviceLink &Link : Build.Links) {
    bool IsWanted = any_of(Link.Units, [&](unsigned U) { return Named[U]; });
    for (unsigned Member : Link.Units) {
      IsLinked[Member] = !LinksAreNamed;
      Kept[Member] = Kept[Member] || IsWanted;
    }
  }
  auto Loose = filter_to_vector(seq<unsigned>(Named.size()), [&](unsigned U) {
    return P.Units[U].Command.Mode.Relocatable && !IsLinked[U];
  });
  if (any_of(Loose, [&](unsigned U) { return Named[U]; }))
    for (unsigned U : Loose)
      Kept[U] = true;

  std::vector<unsigned> NewIndex;
  for (Unit &U : std::exchange(P.Units, {})) {
    NewIndex.push_back(P.Units.size());
    if (Kept[NewIndex.size() - 1]) {
      P.Units.push_back(std::move(U));
      continue;
    }
    if (U.Built)
      continue;
    Build.Around.LeftOut.push_back(U.File);
    addGap(Build.Gaps, {Gap::Excluded,
                        {U.File},
                        displayPath(U.File) + " is left out by --only"});
  }
  erase_if(Build.Links, [&](const DeviceLink &Link) {
    return any_of(Link.Units, [&](unsigned U) { return !Kept[U]; });
  });
  for (DeviceLink &Link : Build.Links)
    for (unsigned &Member : Link.Units)
      Member = NewIndex[Member];
}

Expected<Project> loadProject(const ProjectRequest &Request) {
  return ProjectLoader(Request).load();
}

} // namespace cmem
