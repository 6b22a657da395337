//===- FromDatabase.cpp - A project from its compile commands -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ProjectLoader.h"
#include "cmem/Build/LinkSteps.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cmem {

Error ProjectLoader::addEntry(const CompileCommand &Entry) {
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
  for (const CompileCommand &Entry : *Entries)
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
  const Unit &First = Result.Units.front();
  StringRef Build = cmakeTargetOf(First.Command.Output).empty()
                        ? ""
                        : StringRef(First.Directory);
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
  // What FetchContent brings has tests and examples that nobody builds.
  std::string Fetched =
      canonicalPath(sys::path::parent_path(Path).str() + "/_deps");
  StringSet<> Listed;
  for (const Unit &U : Result.Units)
    Listed.insert(U.File);
  for (const std::string &Place : Paths.empty() ? std::vector{Root} : Paths) {
    std::vector<std::string> Files = {Place};
    if (sys::fs::is_directory(Place))
      Files = expectedToOptional(listFiles(Place)).value_or(Files);
    for (const std::string &File : Files)
      if (kindOfFile(File) == FileKind::Cuda &&
          !isWithin(canonicalPath(File), Fetched) &&
          !expectedToOptional(isExcluded(File)).value_or(false) &&
          Listed.insert(canonicalPath(File)).second)
        Result.Build.Unlisted.push_back(canonicalPath(File));
  }
  return Error::success();
}

} // namespace cmem
