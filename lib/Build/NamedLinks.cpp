//===- NamedLinks.cpp - Device links that the user names ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/Project.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace cmem {

Expected<bool> matchesGlob(StringRef Pattern, StringRef File) {
  StringRef Core = Pattern.rtrim('/');
  Core.consume_front("./");
  for (StringRef Below : {"", "/*"}) {
    std::string Whole =
        ((Core.starts_with("/") ? "" : "*/") + Core + Below).str();
    Expected<GlobPattern> Glob = GlobPattern::create(Whole);
    if (!Glob)
      return makeError(quote(Pattern) +
                       " is not a glob: " + toString(Glob.takeError()));
    if (Glob->match(File))
      return true;
  }
  return false;
}

Error addNamedLinks(BuildDescription &Build, ArrayRef<std::string> Files,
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
      for (auto [Index, File] : enumerate(Files)) {
        Expected<bool> Matches = matchesGlob(Glob.trim(), File);
        if (!Matches)
          return Matches.takeError();
        MatchedAny |= *Matches;
        if (*Matches && !is_contained(Link.Units, Index))
          Link.Units.push_back(Index);
      }
      if (!MatchedAny)
        return makeError(quote(Glob.trim()) + " in link " + quote(Link.Name) +
                         " matches no unit");
    }
  }
  erase_if(Build.Links, [&](const DeviceLink &Old) {
    return all_of(Old.Units, [&](unsigned Member) {
      return any_of(Named, [&](const DeviceLink &New) {
        return is_contained(New.Units, Member);
      });
    });
  });
  append_range(Build.Links, Named);
  Build.KnowsRdc |= !Named.empty();
  return Error::success();
}

} // namespace cmem
