//===- SummaryFile.cpp - Summaries for a later merge ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Store/SummaryFile.h"
#include "Migration.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include "cmem/Support/Writing.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cmem {

constexpr StringLiteral SummaryFormat = "cmem-tidy summary";
constexpr int64_t SummaryVersion = 3;

SourceFile stampBuildFile(StringRef Path, StringRef Root) {
  auto File = expectedToOptional(readFile(Path));
  return {Path.str(),
          File ? digest(withoutRoot((*File)->getBuffer(), Root)) : ""};
}

Error writeSummary(const SummaryFile &Summary, StringRef Path) {
  json::Value Content = encode(Summary);
  std::string Checksum = digest(printJson(Content));
  return writeFile(Path,
                   printJson(json::Object{{"format", SummaryFormat},
                                          {"version", SummaryVersion},
                                          {"llvm", LLVM_VERSION_MAJOR},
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
  auto IsSound = [](const UnitContents &U) {
    return all_of(U.Passes, [](const DevicePass &Pass) {
      return !Pass.Targets.empty() &&
             all_of(Pass.Variables,
                    [](const Variable &V) { return V.Alignment != 0; });
    });
  };
  return S.Shard - 1 < S.Shards && S.UnitCount &&
         all_of(S.Build.Links,
                [&](const DeviceLink &L) {
                  return !L.Units.empty() && all_of(L.Units, Exists);
                }) &&
         all_of(S.Units, [&](const UnitRecord &U) {
           return Exists(U.Index) && IsSound(U.Scan.Outline) &&
                  (U.Parsed ? IsSound(*U.Parsed) : !U.mayMatter());
         });
}

Expected<SummaryFile> readSummary(StringRef Path) {
  std::string Name = quote(displayPath(Path));
  auto Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  Expected<json::Value> Json = parseJson((*Text)->getBuffer(), Path);
  if (!Json)
    return makeError("a summary is damaged: " + toString(Json.takeError()));
  json::Object *Top = Json->getAsObject();
  if (!Top || Top->getString("format") != SummaryFormat)
    return makeError(Name + " is not a summary");
  int64_t Version = Top->getInteger("version").value_or(0);
  if (Version < 1 || Version > SummaryVersion)
    return makeError(Name +
                     " is a summary from a newer cmem-tidy; this one reads up "
                     "to version " +
                     Twine(SummaryVersion));
  // LLVM reads the bitcode of its earlier versions, and of no later one.
  if (int64_t Llvm = Top->getInteger("llvm").value_or(0);
      Llvm > LLVM_VERSION_MAJOR)
    return makeError(Name + " holds bitcode of LLVM " + Twine(Llvm) +
                     "; this cmem-tidy reads up to LLVM " +
                     Twine(LLVM_VERSION_MAJOR));
  json::Value &Content = (*Top)["content"];
  if (Top->getString("checksum") != digest(printJson(Content)))
    return makeError("summary " + Name +
                     " is damaged: its checksum does not match");

  // The checkout may be elsewhere on this machine than on the one that wrote
  // it.
  std::string Here = projectRootOf(workingDirectory());
  Expected<SummaryFile> Summary = decodeAs<SummaryFile>(Content, Name);
  if (!Summary)
    return Summary;
  StringRef Root = Summary->Root;
  bool Moves = !Root.empty() && Root != Here &&
               (Summary->Units.empty() ||
                any_of(Summary->Units, [&](const UnitRecord &U) {
                  StringRef File = U.Scan.Outline.File;
                  return isWithin(File, Root) &&
                         sys::fs::exists(Here + File.drop_front(Root.size()));
                }));
  if (Moves)
    rebase(Content, Root, Here);
  if (Version == 1)
    migrateFromVersion1(Content);
  if (Moves || Version == 1)
    Summary = decodeAs<SummaryFile>(Content, Name);
  if (Summary && !isConsistent(*Summary))
    return makeError("summary " + Name + " is damaged: its parts disagree");
  return Summary;
}

} // namespace cmem
