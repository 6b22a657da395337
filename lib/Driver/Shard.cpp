//===- Shard.cpp - One share of a run, for a later merge ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Shard.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Link/Survey.h"
#include "cmem/Model/Manifest.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"

using namespace llvm;

namespace cmem {

SummaryFile makeShard(const Project &Of, std::vector<UnitRecord> &Records,
                      const Invocation &Request, Analyzer &Work) {
  assert(Work.Manifests && Work.Manifests->size() == Records.size());
  SummaryFile Summary{projectRootOf(workingDirectory()),
                      "",
                      Request.Shard,
                      Request.Shards,
                      unsigned(Records.size()),
                      Of.Build,
                      Of.Focus};
  auto IsOwn = [&](size_t Index) {
    return Index % Request.Shards == Request.Shard - 1;
  };
  std::map<std::string, std::string> Inputs;
  auto AddInputs = [&](StringRef Lines) {
    Manifest::all(Lines, [&](StringRef Text) {
      // Elsewhere than in the checkout, the machine that merges may have more.
      if (Manifest::Line Line(Text);
          !Line.IsMachines &&
          (!Line.Digest.empty() || isWithin(Line.Path, Summary.Root)))
        Inputs.emplace(Line.Path, Line.Digest);
      return true;
    });
  };

  std::string Identity = utostr(Request.Shards);
  std::vector<unsigned> Chosen;
  Codebase Outlines{{}, Of.Build};
  for (auto [U, Record] : zip_equal(Of.Units, Records)) {
    // The shards may have their checkouts in different places.
    std::string Own = withoutRoot(U.File + serialize(U.Command), Summary.Root);
    Identity += Own;
    Record.Key = digest(Own + withoutRoot(U.Command.Output, Summary.Root));
    Record.Stamp = U.Stamp;
    Outlines.Units.push_back(Record.Scan.Outline);
    if (!IsOwn(Record.Index))
      continue;
    AddInputs((*Work.Manifests)[Record.Index]);
    if (Record.mayMatter())
      Chosen.push_back(Record.Index);
  }
  Summary.Run = digest(Identity);
  Work.parse(Of, Records, Chosen);
  copy_if(Records, std::back_inserter(Summary.Units),
          [&](const UnitRecord &Record) { return IsOwn(Record.Index); });

  std::vector<std::string> HostFiles;
  for (auto [Index, File] :
       enumerate(Survey(Outlines).chooseHostFiles(/*ForAnyUnits=*/true)))
    if (IsOwn(Index))
      HostFiles.push_back(File);
  Summary.HostFiles = Work.readHostFiles(Of, HostFiles);
  for_each(*Work.Manifests, AddInputs);

  for (const auto &[Path, Digest] : Inputs)
    Summary.Inputs.push_back({Path, Digest});
  for (const std::string &Path : Of.BuildFiles)
    Summary.BuildFiles.push_back(stampBuildFile(Path, Summary.Root));
  return Summary;
}

} // namespace cmem
