//===- SummaryFile.cpp - Summaries for a later merge ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Store/SummaryFile.h"
#include "cmem/Build/LinkSteps.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include <map>

using namespace llvm;

namespace cmem {

constexpr StringLiteral FormatName = "cmem-tidy summary";
constexpr int64_t FormatVersion = 1;

Error writeSummary(const SummaryFile &Summary, StringRef Path) {
  json::Value Content = encode(Summary);
  std::string Checksum = digest(printJson(Content));
  return writeFile(Path,
                   printJson(json::Object{{"format", FormatName},
                                          {"version", FormatVersion},
                                          {"checksum", Checksum},
                                          {"content", std::move(Content)}}) +
                       "\n");
}

static void rebase(json::Value &Json, StringRef From, StringRef To) {
  if (json::Array *Items = Json.getAsArray()) {
    for (json::Value &Item : *Items)
      rebase(Item, From, To);
  } else if (json::Object *Members = Json.getAsObject()) {
    // A spelling must stay as the bitcode has it.
    for (auto &[Key, Member] : *Members)
      if (Key != "spelling")
        rebase(Member, From, To);
  } else if (std::optional<StringRef> Text = Json.getAsString();
             Text && isWithin(*Text, From)) {
    Json = (To + Text->drop_front(From.size())).str();
  }
}

static bool isConsistent(const SummaryFile &S) {
  auto Exists = [&](unsigned Index) { return Index < S.UnitCount; };
  return S.Shard - 1 < S.Shards &&
         all_of(S.Build.Links,
                [&](const DeviceLink &L) {
                  return !L.Units.empty() && all_of(L.Units, Exists);
                }) &&
         all_of(S.Units, [&](const UnitRecord &U) {
           return Exists(U.Index) && (U.Parsed || !U.mayMatter());
         });
}

static Expected<SummaryFile> readSummary(StringRef Path) {
  std::string Name = quote(displayPath(Path));
  auto Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  Expected<json::Value> Json = parseJson((*Text)->getBuffer(), Path);
  if (!Json)
    return makeError("a summary is damaged: " + toString(Json.takeError()));
  json::Object *Top = Json->getAsObject();
  if (!Top || Top->getString("format") != FormatName)
    return makeError(Name + " is not a summary");
  if (Top->getInteger("version") != FormatVersion)
    return makeError(
        Name + " is a summary from a newer cmem-tidy; this one reads version " +
        Twine(FormatVersion));
  json::Value &Content = (*Top)["content"];
  if (Top->getString("checksum") != digest(printJson(Content)))
    return makeError("summary " + Name +
                     " is damaged: its checksum does not match");

  Expected<SummaryFile> Summary = decodeAs<SummaryFile>(Content, Name);
  if (!Summary)
    return Summary;
  if (!isConsistent(*Summary))
    return makeError("summary " + Name + " is damaged: its parts disagree");
  // The checkout may be elsewhere on this machine than on the one that wrote
  // it.
  std::string Here = projectRootOf(workingDirectory());
  StringRef Root = Summary->Root;
  if (Root.empty() || Root == Here ||
      (!Summary->Units.empty() &&
       none_of(Summary->Units, [&](const UnitRecord &U) {
         StringRef File = U.Scan.Outline.File;
         return isWithin(File, Root) &&
                sys::fs::exists(Here + File.drop_front(Root.size()));
       })))
    return Summary;
  rebase(Content, Root, Here);
  return decodeAs<SummaryFile>(Content, Name);
}

static Error checkFresh(const SummaryFile &Summary, StringRef Path,
                        StringMap<std::string> &Digests) {
  SmallVector<const UnitSummary *> All;
  for (const UnitRecord &U : Summary.Units)
    All.push_back(&U.Scan.Outline);
  append_range(All, make_pointer_range(Summary.HostFiles));
  for (const UnitSummary *U : All) {
    for (const SourceFile &Source : U->Sources) {
      auto [Known, IsNew] = Digests.try_emplace(Source.Path);
      if (IsNew)
        if (auto File = expectedToOptional(readFile(Source.Path)))
          Known->second = digest((*File)->getBuffer());
      if (Known->second != Source.Digest)
        return makeError("summary " + quote(displayPath(Path)) +
                         " is stale: " + quote(displayPath(Source.Path)) +
                         (Known->second.empty() ? " is gone" : " has changed"));
    }
  }
  return Error::success();
}

/// Adds the units of one run, which \p Shards holds by number.
static Error addRun(SummaryFile &Merged,
                    std::map<unsigned, SummaryFile> &Shards) {
  const SummaryFile &First = Shards.begin()->second;
  for (unsigned Number = 1; Number <= First.Shards; ++Number)
    if (!Shards.count(Number))
      return makeError("the summary of shard " + Twine(Number) + "/" +
                       Twine(First.Shards) +
                       " is missing, or is from other sources or flags");
  unsigned Base = Merged.Units.size();
  for (SummaryFile &Shard : make_second_range(Shards))
    std::move(Shard.Units.begin(), Shard.Units.end(),
              std::back_inserter(Merged.Units));
  if (Merged.Units.size() != Base + First.UnitCount)
    return makeError("the shards do not hold each unit once");
  std::sort(Merged.Units.begin() + Base, Merged.Units.end(),
            [](const UnitRecord &A, const UnitRecord &B) {
              return A.Index < B.Index;
            });

  BuildDescription &Build = Merged.Build;
  for (DeviceLink Link : First.Build.Links) {
    for (unsigned &Member : Link.Units)
      Member += Base;
    // A build system that summarises unit by unit says -rdc=true each time.
    auto Same = find_if(
        Build.Links, [](const DeviceLink &L) { return L.Name == UnnamedLink; });
    if (Link.Name == UnnamedLink && Same != Build.Links.end())
      append_range(Same->Units, Link.Units);
    else
      Build.Links.push_back(Link);
  }
  Build.KnowsRdc &= First.Build.KnowsRdc;
  auto AddNew = [](std::vector<std::string> &To, ArrayRef<std::string> From) {
    StringSet<> Known(from_range, To);
    copy_if(From, std::back_inserter(To),
            [&](StringRef Item) { return !Known.contains(Item); });
  };
  for (auto List : {&BuildDescription::HostSources, &BuildDescription::Unlisted,
                    &BuildDescription::LeftOut, &BuildDescription::Assumptions})
    AddNew(Build.*List, First.Build.*List);
  AddNew(Merged.Focus, First.Focus);
  append_range(Merged.HostFiles, First.HostFiles);
  return Error::success();
}

Expected<SummaryFile> mergeSummaries(ArrayRef<std::string> Paths) {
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

  MapVector<std::string, std::map<unsigned, SummaryFile>, StringMap<unsigned>>
      Runs;
  StringMap<std::string> Digests;
  for (const std::string &File : Files) {
    Expected<SummaryFile> Summary = readSummary(File);
    if (!Summary)
      return Summary;
    if (Error Failure = checkFresh(*Summary, File, Digests))
      return Failure;
    Runs[Summary->Run].try_emplace(Summary->Shard, *Summary);
  }
  if (Runs.empty())
    return makeError("nothing to merge: no summary (.json) in " +
                     quote(join(Paths, "', '")));

  SummaryFile Merged;
  Merged.Build.KnowsRdc = true;
  for (auto &Shards : make_second_range(Runs))
    if (Error Failure = addRun(Merged, Shards))
      return Failure;
  StringSet<> Summarised;
  for (const UnitRecord &U : Merged.Units)
    Summarised.insert(U.Scan.Outline.File);
  if (Runs.size() > 1)
    erase_if(Merged.Build.LeftOut,
             [&](StringRef File) { return Summarised.contains(File); });
  return Merged;
}

Error matchToProject(SummaryFile &Merged, const Project &Of) {
  StringMap<std::vector<const UnitRecord *>> ByFile;
  for (const UnitRecord &Record : Merged.Units)
    ByFile[Record.Scan.Outline.File].push_back(&Record);
  std::vector<UnitRecord> Ordered;
  for (const Unit &U : Of.Units) {
    std::vector<const UnitRecord *> &Found = ByFile[U.File];
    if (Found.empty())
      return makeError("the summary of " + quote(displayPath(U.File)) +
                       " is missing");
    // A file that is built several times takes its summaries in turn.
    auto Best = find_if(Found, [&](const UnitRecord *R) {
      return R->Scan.Outline.Mode.Relocatable == U.Command.Mode.Relocatable;
    });
    if (Best == Found.end())
      return makeError("the summary of " + quote(displayPath(U.File)) +
                       " is stale: the build has another -rdc setting");
    UnitRecord &Record = Ordered.emplace_back(**Best);
    std::rotate(Best, Best + 1, Found.end());
    if (Record.Parsed)
      Record.Parsed->Library = cmakeTargetOf(U.Command.Output);
  }
  Merged.Units = std::move(Ordered);
  Merged.Build = Of.Build;
  return Error::success();
}

} // namespace cmem
