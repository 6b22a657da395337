//===- NamedLinks.cpp - Device links that the user names ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/Project.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

using namespace llvm;

namespace cmem {

Error addNamedLinks(BuildDescription &Build,
                    ArrayRef<const Compilation *> Units,
                    StringRef Specification) {
  std::vector<DeviceLink> Named;
  for (StringRef Entry : split(Specification, ';')) {
    if (Entry.trim().empty())
      continue;
    auto [Name, Globs] = Entry.split('=');
    if (Name.trim().empty() || Globs.trim().empty())
      return makeError("link " + quote(Entry) + " is not NAME=GLOB[,GLOB...]");
    DeviceLink &Link = Named.emplace_back();
    Link.Name = Name.trim();
    for (StringRef Glob : split(Globs, ',')) {
      bool MatchedAny = false;
      for (auto [Index, U] : enumerate(Units)) {
        Expected<bool> Matches = matchesGlob(Glob.trim().str(), U->File);
        if (!Matches)
          return Matches.takeError();
        MatchedAny |= *Matches;
        if (!*Matches || is_contained(Link.Units, Index))
          continue;
        if (!U->Mode.Relocatable)
          return makeError("link " + quote(Link.Name) + " names " +
                           quote(displayPath(U->File)) +
                           ", which is not built with -rdc=true");
        Link.Units.push_back(Index);
        Link.LinkTimeOptimized |= U->Mode.LinkTimeOptimized;
      }
      if (!MatchedAny)
        return makeError(quote(Glob.trim()) + " in link " + quote(Link.Name) +
                         " matches no unit");
    }
    for (const Gap &G : Build.Gaps)
      if (G.What == Gap::Excluded &&
          any_of(split(Globs, ','), [&](StringRef Glob) {
            return cantFail(matchesGlob(Glob.trim().str(), G.Where.File));
          }))
        Link.Gaps.push_back({Gap::LinkInput, G.Where,
                             Link.title() + " also takes " +
                                 displayPath(G.Where.File) +
                                 ", which is excluded",
                             Link.Name});
  }
  auto AreAllBuilt = [&](const DeviceLink &Link) {
    return all_of(Link.Units,
                  [&](unsigned Member) { return Units[Member]->isBuilt(); });
  };
  // The user has said what is linked, so the gaps of a replaced link go too.
  erase_if(Build.Links, [&](const DeviceLink &Old) {
    return all_of(Old.Units, [&](unsigned Member) {
      return any_of(Named,
                    [&](const DeviceLink &New) {
                      return is_contained(New.Units, Member);
                    }) ||
             (Units[Member]->isBuilt() && !AreAllBuilt(Old));
    });
  });
  // Each configuration of a tree has its own link of that name.
  for (const DeviceLink &Link : Named) {
    std::map<std::string, std::vector<unsigned>> Members;
    for (unsigned Member : Link.Units)
      Members[Units[Member]->Configuration].push_back(Member);
    for (const auto &[Configuration, Own] : Members) {
      Build.Links.push_back(Link);
      Build.Links.back().Configuration = Configuration;
      Build.Links.back().Units = Own;
    }
  }
  Build.KnowsRdc |= !Named.empty();
  return Error::success();
}

} // namespace cmem
