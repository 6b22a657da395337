//===- DeviceLinks.cpp - The units that each link of a build tree takes ---===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceLinks.h"
#include "cmem/Binary/Binary.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace cmem {

/// The toolkit's runtime and the system's libraries have no bank.
static bool isKnownToBeEmpty(StringRef Name) {
  return is_contained({"cudadevrt", "cudart", "cudart_static", "cuda", "c", "m",
                       "dl", "rt", "pthread", "stdc++", "stdc++fs", "gcc",
                       "gcc_s", "gomp", "gfortran", "quadmath", "atomic"},
                      Name);
}

static bool isOtherCompiledLanguage(StringRef Source) {
  return is_contained({".c", ".s", ".asm", ".f", ".f90", ".f03", ".f08", ".rc"},
                      sys::path::extension(Source).lower());
}

namespace {

struct Prebuilt {
  std::vector<unsigned> Units;
  bool HasHostObject = false;
  /// Why it may hold more than those units, to follow its name.
  std::string Unread;
};

class LinkResolver {
public:
  LinkResolver(Project &Of, ArrayRef<Unit> Excluded, ArrayRef<LinkStep> Steps);

  DeviceLink resolve(const LinkStep &Step);

private:
  void addInput(const std::string &Path);
  void addSource(const std::string &Path, const LinkStep &Step);
  Prebuilt readPrebuilt(const std::string &Path);
  void addPrebuilt(const std::string &Path);
  void addLibrary(StringRef Name, ArrayRef<std::string> Directories);
  void lack(const std::string &Path, StringRef Subject, const Twine &What);

  Project &Of;
  StringMap<unsigned> Units;
  StringMap<const Unit *> LeftOut;
  StringMap<SmallVector<const LinkStep *, 1>> Makers;
  StringSet<> HostObjects;
  StringMap<Prebuilt> Read;

  DeviceLink Link;
  StringSet<> Archives;
};

} // namespace

LinkResolver::LinkResolver(Project &Of, ArrayRef<Unit> Excluded,
                           ArrayRef<LinkStep> Steps)
    : Of(Of) {
  for (auto [Index, U] : enumerate(Of.Units))
    if (!Steps.empty())
      Units[U.Command.Output] = Index;
  for (const Unit &U : Excluded)
    LeftOut[U.Command.Output] = &U;
  for (const Unit &U : Of.HostUnits)
    HostObjects.insert(U.Command.Output);
  // A long archive is made by several commands.
  for (const LinkStep &Step : Steps)
    if (auto &Known = Makers[Step.Output];
        Known.empty() || Known.back()->Inputs != Step.Inputs)
      Known.push_back(&Step);
}

void LinkResolver::lack(const std::string &Path, StringRef Subject,
                        const Twine &What) {
  addGap(Link.Gaps, {Gap::LinkInput,
                     {Path},
                     (Link.title() + " also takes " + What).str(),
                     Link.Name + " " + sys::path::filename(Subject).str()});
}

Prebuilt LinkResolver::readPrebuilt(const std::string &Path) {
  if (!sys::fs::exists(Path)) {
    // CMake names the object of a.f90, which a database may lack, a.f90.o.
    bool IsHostObject = !cmakeTargetOf(Path).empty() &&
                        isOtherCompiledLanguage(sys::path::stem(Path));
    return {{},
            IsHostObject,
            IsHostObject ? "" : "which no command of the database makes"};
  }
  Expected<BuiltFile> File = readBuiltCode(Path, /*OnlyRelocatable=*/true);
  if (!File)
    return {{}, false, "which cannot be read: " + toString(File.takeError())};
  Prebuilt Result{{}, File->HasHostObject};
  for (UnitSummary &Each : File->Units) {
    if (Each.fault()) {
      Result.Unread = "of which a part was not read: " + Each.fault()->Message;
    } else if (Each.Mode.Relocatable) {
      Result.Units.push_back(Of.Units.size());
      Of.Units.push_back(builtUnit(std::move(Each)));
    }
  }
  if (!Result.Units.empty())
    Of.BuildFiles.push_back(Path);
  return Result;
}

void LinkResolver::addPrebuilt(const std::string &Path) {
  auto [Known, IsNew] = Read.try_emplace(Path);
  Prebuilt &Own = IsNew ? Known->second = readPrebuilt(Path) : Known->second;
  append_range(Link.Units, Own.Units);
  if (Own.HasHostObject)
    Link.TakesHostCode = true;
  if (!Own.Unread.empty())
    lack("", Path, displayPath(Path) + ", " + Own.Unread);
}

void LinkResolver::addInput(const std::string &Path) {
  StringRef Stem = sys::path::stem(Path);
  // nvlink takes an archive once, and an object each time that it meets it.
  bool IsArchive = is_contained({".a", ".lib"}, sys::path::extension(Path));
  if (IsArchive && !Archives.insert(Path).second)
    return;
  size_t DeviceInputs = Link.Units.size() + Link.Gaps.size();
  if (IsArchive && Stem.consume_front("lib") && isKnownToBeEmpty(Stem))
    return addLibrary(Stem, {});
  if (auto Found = Units.find(Path); Found != Units.end()) {
    if (Of.Units[Found->second].Command.Mode.Relocatable)
      Link.Units.push_back(Found->second);
  } else if (const Unit *U = LeftOut.lookup(Path)) {
    if (U->Command.Mode.Relocatable)
      lack(U->File, U->File, displayPath(U->File) + ", which is excluded");
  } else if (auto Made = Makers.find(Path); Made != Makers.end()) {
    for (const LinkStep *Step : Made->second)
      if (Step->What == LinkStep::Archive && IsArchive)
        for (const std::string &Member : Step->Inputs)
          addInput(Member);
  } else if (!HostObjects.contains(Path)) {
    addPrebuilt(Path);
  }
  if (DeviceInputs == Link.Units.size() + Link.Gaps.size())
    Link.TakesHostCode = true;
}

/// For a command that compiles and links.
void LinkResolver::addSource(const std::string &Path, const LinkStep &Step) {
  auto Found = find_if(Of.Units, [&](const Unit &U) {
    return U.File == Path && U.Command.Output == Step.Output;
  });
  if (Found != Of.Units.end() && Found->Command.Mode.Relocatable)
    Link.Units.push_back(Found - Of.Units.begin());
  else if (Found == Of.Units.end() && kindOfFile(Path) == FileKind::Cuda)
    lack(Path, Path, displayPath(Path) + ", which is no analysed unit");
  else
    Link.TakesHostCode = true;
}

/// A shared library in any directory hides every archive of its name.
void LinkResolver::addLibrary(StringRef Name,
                              ArrayRef<std::string> Directories) {
  auto Find = [&](ArrayRef<std::string> Places, StringRef Suffix) {
    for (const std::string &Place : Places)
      if (std::string Path =
              canonicalPath(("lib" + Name + Suffix).str(), Place);
          Makers.contains(Path) || sys::fs::exists(Path))
        return Path;
    return std::string();
  };
  if (Name == "cudart_static")
    Link.TakesHostCode = true;
  if (Name.starts_with(":") || isKnownToBeEmpty(Name) ||
      !Find(Directories, ".so").empty())
    return;
  if (std::string Archive = Find(Directories, ".a"); !Archive.empty())
    return addInput(Archive);

  // nvlink ignores a name that it cannot find, but the build may yet make it.
  const std::string System[] = {"/usr/lib", "/usr/lib64", "/usr/local/lib",
                                "/usr/lib/x86_64-linux-gnu",
                                "/usr/lib/aarch64-linux-gnu"};
  if (!Directories.empty() && Find(System, ".so").empty() &&
      Find(System, ".a").empty())
    lack("", Name, "-l" + Name + ", which was not found");
}

DeviceLink LinkResolver::resolve(const LinkStep &Step) {
  Link = {Step.Name, "", {}, Step.Debug, Step.LinkTimeOptimized, false};
  Archives.clear();
  for (const std::string &Source : Step.Sources)
    addSource(Source, Step);
  for (const std::string &Input : Step.Inputs)
    addInput(Input);
  std::vector<std::string> Directories = Step.LibraryPath;
  std::string More = sys::Process::GetEnv("LIBRARY_PATH").value_or("");
  for (StringRef Directory : split(More, ':'))
    if (!Directory.empty())
      Directories.push_back(canonicalPath(Directory));
  for (const std::string &Name : Step.Libraries)
    addLibrary(Name, Directories);
  for (unsigned Member : Link.Units)
    if (Link.Configuration.empty())
      Link.Configuration = Of.Units[Member].Configuration;
  Link.Output = Step.Output;
  return std::move(Link);
}

void addNamedInputs(Project &Into, DeviceLink &Link, const Flags &Command) {
  LinkStep Step{LinkStep::Device,    Link.Name,        "", {},
                Command.LibraryPath, Command.Libraries};
  Step.addInputs(Command.Inputs, workingDirectory());
  DeviceLink Named = LinkResolver(Into, {}, {}).resolve(Step);
  append_range(Link.Units, Named.Units);
  append_range(Link.Gaps, Named.Gaps);
  if (*Named.TakesHostCode)
    Link.TakesHostCode = true;
}

void addDeviceLinks(Project &Into, ArrayRef<Unit> Excluded,
                    ArrayRef<LinkStep> Steps) {
  LinkResolver Resolver(Into, Excluded, Steps);
  BuildDescription &Build = Into.Build;
  StringSet<> Done;
  DenseSet<unsigned> DeviceLinked;
  for (const LinkStep &Step : Steps) {
    if (Step.What != LinkStep::Device || !Done.insert(Step.Output).second)
      continue;
    DeviceLink Link = Resolver.resolve(Step);
    DeviceLinked.insert_range(Link.Units);
    if (!Link.Units.empty())
      Build.Links.push_back(std::move(Link));
    else
      for (Gap &Each : Link.Gaps)
        addGap(Build.Gaps, std::move(Each));
  }

  // With Clang, or nvcc as the linker, the final link is the device link too.
  bool AnyLeft = any_of(enumerate(Into.Units), [&](const auto &U) {
    return U.value().Command.Mode.Relocatable &&
           !DeviceLinked.contains(U.index());
  });
  for (const LinkStep &Step : Steps) {
    if (!AnyLeft || Step.What != LinkStep::Final ||
        !Done.insert(Step.Output).second)
      continue;
    DeviceLink Link = Resolver.resolve(Step);
    erase_if(Link.Units, [&](unsigned U) { return DeviceLinked.contains(U); });
    if (!Link.Units.empty())
      Build.Links.push_back(std::move(Link));
  }
  stable_sort(Build.Links, [](const DeviceLink &A, const DeviceLink &B) {
    return std::tie(A.Name, A.Configuration) <
           std::tie(B.Name, B.Configuration);
  });
}

} // namespace cmem
