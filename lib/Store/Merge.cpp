//===- Merge.cpp - Joining summaries, and refusing stale ones -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/SourceTree.h"
#include "cmem/Store/SummaryFile.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include <map>

using namespace llvm;

namespace cmem {
namespace {

using Shards = std::map<unsigned, SummaryFile>;

class Merger {
public:
  explicit Merger(const Project *Of) : Of(Of) { Merged.Build.KnowsRdc = true; }

  Error add(StringRef Path);
  Expected<SummaryFile> finish();

private:
  std::optional<std::string> findChange(const SummaryFile &Summary);
  Error addRun(Shards &Run);
  void addBuild(const SummaryFile &From, ArrayRef<unsigned> NewIndex);
  Error matchToProject();

  const Project *Of;
  MapVector<std::string, Shards, StringMap<unsigned>> Runs;
  StringMap<std::string> Digests;
  /// The merged units, by key.
  StringMap<std::vector<unsigned>> Known;
  SummaryFile Merged;
};

} // namespace

std::optional<std::string> Merger::findChange(const SummaryFile &Summary) {
  auto DigestOf = [&](StringRef Path) -> StringRef {
    auto [Found, IsNew] = Digests.try_emplace(Path);
    if (IsNew && sys::fs::is_regular_file(Path))
      if (auto File = expectedToOptional(readFile(Path)))
        Found->second = digest((*File)->getBuffer());
    return Found->second;
  };
  auto Describe = [](const SourceFile &File, StringRef Now) {
    return quote(displayPath(File.Path)) + (Now.empty() ? " is gone"
                                            : File.Digest.empty()
                                                ? " is new"
                                                : " has changed");
  };

  std::vector<SourceFile> Sources;
  for (const UnitRecord &U : Summary.Units)
    append_range(Sources, U.Scan.Outline.Sources);
  for (const HostFileSummary &Host : Summary.HostFiles)
    append_range(Sources, Host.Sources);
  for (const SourceFile &File : Sources)
    if (StringRef Now = DigestOf(File.Path); Now != File.Digest)
      return Describe(File, Now);

  // The machine that merges need have neither the libraries nor the build tree.
  for (const SourceFile &File : Summary.Inputs)
    if (StringRef Now = DigestOf(File.Path); !Now.empty() && Now != File.Digest)
      return Describe(File, Now);
  for (const SourceFile &File : Summary.BuildFiles)
    if (std::string Now = stampBuildFile(File.Path, Summary.Root).Digest;
        !Of && !Now.empty() && Now != File.Digest)
      return Describe(File, Now);
  return std::nullopt;
}

Error Merger::add(StringRef Path) {
  Expected<SummaryFile> Summary = readSummary(Path);
  if (!Summary)
    return Summary.takeError();
  if (std::optional<std::string> Change = findChange(*Summary))
    return makeError("summary " + quote(displayPath(Path)) +
                     " is stale: " + *Change);
  Runs[Summary->Run].try_emplace(Summary->Shard, *Summary);
  return Error::success();
}

void Merger::addBuild(const SummaryFile &From, ArrayRef<unsigned> NewIndex) {
  BuildDescription &Build = Merged.Build;
  for (DeviceLink Link : From.Build.Links) {
    for (unsigned &Member : Link.Units)
      Member = NewIndex[Member];
    // A build system that summarises unit by unit says -rdc=true each time.
    auto Same = find_if(Build.Links, [&](const DeviceLink &L) {
      return L.Name == Link.Name &&
             (L.Name == UnnamedLink || L.Units == Link.Units);
    });
    if (Same == Build.Links.end()) {
      Build.Links.push_back(Link);
      continue;
    }
    for (unsigned Member : Link.Units)
      if (!is_contained(Same->Units, Member))
        Same->Units.push_back(Member);
    for (Gap &Each : Link.Gaps)
      addGap(Same->Gaps, std::move(Each));
  }
  append_range(Build.HostLinks, From.Build.HostLinks);
  Build.KnowsRdc &= From.Build.KnowsRdc;
  for (const Gap &Each : From.Build.Gaps)
    addGap(Build.Gaps, Each);

  auto AddNew = [](std::vector<std::string> &To, ArrayRef<std::string> More) {
    StringSet<> Present(from_range, To);
    copy_if(More, std::back_inserter(To),
            [&](StringRef Item) { return !Present.contains(Item); });
  };
  using S = Surroundings;
  for (auto List : {&S::HostSources, &S::MacroSources, &S::LeftOut, &S::Roots,
                    &S::Covered, &S::Exempt, &S::SearchPath})
    AddNew(Build.Around.*List, From.Build.Around.*List);
  AddNew(Merged.Focus, From.Focus);
}

Error Merger::addRun(Shards &Run) {
  const SummaryFile &First = Run.begin()->second;
  std::vector<UnitRecord> Units;
  for (unsigned Number = 1; Number <= First.Shards; ++Number) {
    if (!Run.count(Number))
      return makeError("the summary of shard " + Twine(Number) + "/" +
                       Twine(First.Shards) +
                       " is missing, or is from other sources or flags");
    append_range(Units, Run[Number].Units);
    append_range(Merged.HostFiles, Run[Number].HostFiles);
  }
  sort(Units, [](auto &A, auto &B) { return A.Index < B.Index; });
  if (Units.size() != First.UnitCount ||
      any_of(enumerate(Units),
             [](const auto &U) { return U.value().Index != U.index(); }))
    return makeError("the shards do not hold each unit once");

  // A unit that an earlier run holds too is the same unit.
  std::vector<unsigned> NewIndex;
  StringMap<unsigned> Seen;
  for (UnitRecord &U : Units) {
    std::string Key = !U.Key.empty() ? U.Key
                      : Units.size() > 1
                          ? serialize<Compilation>(U.Scan.Outline)
                          : First.Run;
    std::vector<unsigned> &Same = Known[Key];
    unsigned Occurrence = Seen[Key]++;
    if (Occurrence == Same.size()) {
      Same.push_back(Merged.Units.size());
      Merged.Units.push_back(std::move(U));
    } else if (U.Parameters) {
      Merged.Units[Same[Occurrence]] = std::move(U);
    }
    NewIndex.push_back(Same[Occurrence]);
  }

  size_t Earlier = *min_element(NewIndex);
  StringSet<> Files;
  for (unsigned Index : NewIndex)
    Files.insert(Merged.Units[Index].Scan.Outline.File);
  for (auto [Index, U] : enumerate(Merged.Units))
    if (const std::string &File = U.Scan.Outline.File;
        Index < Earlier && Files.contains(File))
      addGap(Merged.Build.Gaps,
             {Gap::AssumedPart,
              {File},
              displayPath(File) + " is built with each set of flags that it "
                                  "has a summary for; -p tells which are stale",
              "twice"});
  addBuild(First, NewIndex);
  return Error::success();
}

Error Merger::matchToProject() {
  StringMap<std::vector<const UnitRecord *>> ByFile;
  for (const UnitRecord &Record : Merged.Units)
    ByFile[Record.Scan.Outline.File].push_back(&Record);

  std::vector<UnitRecord> Ordered;
  for (const Unit &U : Of->Units) {
    // It has just been read, and the plugin writes no summary of it.
    if (U.Built) {
      Ordered.push_back({0, {*U.Built}, *U.Built, /*Parameters=*/true});
      Ordered.back().Scan.Exports.clear();
      continue;
    }
    std::vector<const UnitRecord *> &Found = ByFile[U.File];
    std::string Name = "the summary of " + quote(displayPath(U.File));
    if (Found.empty())
      return makeError(Name + " is missing");
    auto Best = find_if(Found, [&](const UnitRecord *R) {
      return R->Stamp.Digest == U.Stamp.Digest;
    });
    // One that was made without a database can be compared only so far.
    if (Best == Found.end())
      Best = find_if(Found, [&](const UnitRecord *R) {
        return R->Stamp.Digest.empty() &&
               R->Scan.Outline.Mode.Relocatable == U.Command.Mode.Relocatable;
      });
    if (Best == Found.end())
      return makeError(Name + " is stale: the build has other flags");
    Compilation &Own = Ordered.emplace_back(**Best).Scan.Outline;
    Own.Library = U.describe().Library;
    Own.Configuration = U.Configuration;
    // A file that is built several times takes its summaries in turn.
    std::rotate(Best, Best + 1, Found.end());
  }
  Merged.Units = std::move(Ordered);
  Merged.Build = Of->Build;
  return Error::success();
}

Expected<SummaryFile> Merger::finish() {
  for (Shards &Run : make_second_range(Runs))
    if (Error Failure = addRun(Run))
      return Failure;
  if (Of)
    if (Error Failure = matchToProject())
      return Failure;
  return std::move(Merged);
}

Expected<SummaryFile> mergeSummaries(ArrayRef<std::string> Paths,
                                     const Project *Of,
                                     std::vector<std::string> &Read) {
  std::vector<std::string> Files;
  for (const std::string &Path : Paths) {
    if (!sys::fs::is_directory(Path)) {
      Files.push_back(absolutePath(Path));
      continue;
    }
    Expected<std::vector<std::string>> Below = listFiles(canonicalPath(Path));
    if (!Below)
      return Below.takeError();
    copy_if(*Below, std::back_inserter(Files),
            [](StringRef File) { return File.ends_with(".json"); });
  }
  if (Files.empty())
    return makeError("nothing to merge: no summary (.json) in " +
                     quote(join(Paths, "', '")));
  append_range(Read, Files);
  Merger All(Of);
  for (const std::string &File : Files)
    if (Error Failure = All.add(File))
      return Failure;
  return All.finish();
}

} // namespace cmem
