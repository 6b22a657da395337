//===- FromDatabase.cpp - A project from its compile commands -------------===//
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

using namespace llvm;

namespace cmem {

void ProjectLoader::addLinkStep(const CompileCommand &Entry,
                                const Flags &Command) {
  if (Command.OnlyCompiles || Command.Mode.Standalone)
    return;
  // A command that cannot be read has already made its unit fail.
  std::optional<LinkStep> Step =
      expectedToOptional(parseLinkCommand(Entry.Arguments, Entry.Directory))
          .value_or(std::nullopt);
  if (!Step ||
      (Step->What == LinkStep::Final &&
       is_contained({".o", ".obj"}, sys::path::extension(Step->Output))))
    return;
  StringRef Name = Step->Output;
  Name.consume_front((sys::path::parent_path(Result.Database) + "/").str());
  Step->Name = Name;
  OwnSteps.push_back(std::move(*Step));
}

Error ProjectLoader::addCommand(const CompileCommand &Entry) {
  StringRef Program = sys::path::filename(Entry.Program);
  FileKind Kind = kindOfFile(Entry.File);
  bool IsNvcc = Program.contains("nvcc"), IsClang = Program.contains("clang");
  // A tracer such as Bear also records the commands that nvcc itself runs.
  if (StringRef(Entry.File).contains("tmpxft_") ||
      (!IsNvcc && !IsClang && is_contained(Entry.Arguments, "-D__CUDACC__")))
    return Error::success();

  Unit U = readUnit(Entry, IsNvcc);
  StringRef Language = U.Command.Language;
  if (U.Command.OnlyPreprocesses)
    return Error::success();
  addLinkStep(Entry, U.Command);
  if (Language == "hip" || Program == "hipcc") {
    Foreign.emplace_back(U.File, "HIP");
  } else if (Kind == FileKind::OtherGpuSource && !Language.starts_with("cu")) {
    Foreign.emplace_back(U.File, languageOf(U.File));
  } else if (languageOf(U.File) == "Fortran" && U.Command.ImpliesCuda) {
    Foreign.emplace_back(U.File, "CUDA Fortran");
  } else if (Language == "cu" || Language == "cuda" ||
             Program == "nvcc_wrapper" ||
             (Language.empty() && Kind == FileKind::Cuda) ||
             // The flag that makes it CUDA may be among those not read.
             (Kind == FileKind::Host && IsNvcc && !U.Problem.empty()) ||
             // A launcher that the database does not show hands it to nvcc.
             (Kind == FileKind::Host && !IsNvcc && !IsClang &&
              U.Command.ImpliesCuda)) {
    return addUnit(IsNvcc ? std::move(U)
                          : readUnit(Entry, /*ReachesNvcc=*/true),
                   Entry.Program);
  } else if (Kind == FileKind::Host) {
    addHostUnit(std::move(U));
  }
  return Error::success();
}

/// Their include paths and macros.
std::vector<std::string> ProjectLoader::flagsOfHostUnits() const {
  std::vector<std::string> Found;
  StringSet<> Known;
  for (const Unit &U : Result.HostUnits) {
    for (ArrayRef<std::string> Rest = U.Command.Parser; !Rest.empty();) {
      std::string Flag = Rest.consume_front();
      if (Flag == "-I" || Flag == "-isystem")
        Flag += Rest.consume_front();
      else if (!StringRef(Flag).starts_with("-D") ||
               StringRef(Flag).starts_with("-D__cmem_"))
        continue;
      if (Known.insert(Flag).second)
        Found.push_back(Flag);
    }
  }
  return Found;
}

/// A short directory takes the name of the program or library made from it.
static void nameShortDirectories(MutableArrayRef<LinkStep> Steps,
                                 MutableArrayRef<Unit> Units) {
  StringMap<std::string> Names;
  for (const LinkStep &Step : Steps) {
    if (Step.What == LinkStep::Device || Step.Inputs.empty())
      continue;
    StringRef Short = shortDirectoryOf(Step.Inputs.front()),
              Made = sys::path::filename(Step.Output);
    if (Made.contains('.'))
      Made.consume_front("lib");
    if (!Short.empty())
      Names.try_emplace(Short, Step.Name == Short ? Made.split('.').first
                                                  : StringRef(Step.Name));
  }
  auto Rename = [&](std::string &Name) {
    if (Names.contains(Name))
      Name = Names[Name];
  };
  for (LinkStep &Step : Steps)
    Rename(Step.Name);
  for (Unit &U : Units)
    Rename(U.Library);
}

void ProjectLoader::addLinks(StringRef BuildDirectory) {
  std::set<std::string> Configurations;
  for (const Unit &U : Result.Units)
    if (!U.Configuration.empty())
      Configurations.insert(U.Configuration);
  if (Expected<std::vector<LinkStep>> Steps = readLinkSteps(
          BuildDirectory, to_vector(Configurations), Result.BuildFiles)) {
    nameShortDirectories(*Steps, Result.Units);
    if (Steps->empty())
      *Steps = OwnSteps;
    addHostLinks(Result, Excluded, *Steps);
    addDeviceLinks(Result, Excluded, *Steps);
  } else {
    Result.Build.Gaps.push_back(
        {Gap::UnknownLinks,
         {},
         "the build's links could not be read: " + toString(Steps.takeError()),
         "unreadable"});
  }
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
  for (const CompileCommand &Entry : *Entries)
    if (Error Failure = addCommand(Entry))
      return Failure;
  return Error::success();
}

Error ProjectLoader::loadBuildLog() {
  bool IsPiped = Request.BuildLog == "-";
  std::string Name = IsPiped ? "on standard input" : quote(Request.BuildLog);
  // A pipe can be read once, and --since loads the build twice.
  static const auto Log = MemoryBuffer::getFileOrSTDIN(Request.BuildLog);
  if (!Log)
    return makeError("cannot read the build log " + Name + ": " +
                     Log.getError().message());
  if ((*Log)->getBuffer().contains('\0'))
    return makeError("the build log " + Name +
                     " is a binary or UTF-16 file, not text");
  // It stands for a database in the directory where the build started.
  Result.Database = canonicalPath("build log");
  if (!IsPiped)
    Result.BuildFiles = {canonicalPath(Request.BuildLog)};
  for (const CompileCommand &Entry : parseBuildLog(
           (*Log)->getBuffer(), workingDirectory(), Result.Build.Gaps))
    if (Error Failure = addCommand(Entry))
      return Failure;
  if (Result.Units.empty())
    return makeError(
        Excluded.empty()
            ? "the build log " + Name +
                  " has no CUDA command; 'make -Bn' prints all, and a quiet "
                  "build may need V=1 or VERBOSE=1"
            : "nothing to analyse: --exclude leaves out every unit");
  describeDatabase(Result.Database);
  return Error::success();
}

/// Finds the links, and the directories whose CUDA files it should list.
void ProjectLoader::describeDatabase(const std::string &Path) {
  Result.Build.KnowsRdc = true;
  Result.Focus = Paths;
  // Generators list their entries in different orders.
  stable_sort(Result.Units, [](const Unit &A, const Unit &B) {
    return std::tie(A.File, A.Command.Output) <
           std::tie(B.File, B.Command.Output);
  });

  // The database may be a copy, so look from where its commands run.
  auto First = find_if(Result.Units, [](const Unit &U) {
    return !cmakeTargetOf(U.Command.Output).empty();
  });
  std::string Directory = First == Result.Units.end() ? "" : First->Directory;
  StringRef Build = Directory;
  while (!Build.empty() && !sys::fs::exists(Build + "/CMakeCache.txt"))
    Build = sys::path::parent_path(Build);
  StringRef Beside = sys::path::parent_path(Path);
  addLinks(Build.empty() ? Beside : Build);

  std::set<std::string> Roots;
  if (auto Cache = MemoryBuffer::getFile(Build + "/CMakeCache.txt")) {
    Roots.insert(canonicalPath(
        (*Cache)
            ->getBuffer()
            .split("\nCMAKE_HOME_DIRECTORY:INTERNAL=")
            .second.take_until([](char C) { return C == '\r' || C == '\n'; })));
  } else {
    for (const Unit &U :
         make_filter_range(Result.Units, std::mem_fn(&Unit::isCuda))) {
      Roots.insert(projectRootOf(sys::path::parent_path(U.File)));
      if (isWithin(U.File, Beside))
        Roots.insert(Beside.str());
    }
  }
  Surroundings &Around = Result.Build.Around;
  for (const std::string &Root : Roots)
    if (Around.Roots.empty() || !isWithin(Root, Around.Roots.back()))
      Around.Roots.push_back(Root);
  Around.Covered = Paths.empty() ? Around.Roots : Paths;
  // What FetchContent brings has tests and examples that nobody builds.
  Around.Exempt = {canonicalPath("_deps", Beside)};
}

} // namespace cmem
