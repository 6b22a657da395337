//===- Programs.cpp - Which files can be one program ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Link/Programs.h"
#include "cmem/Support/Files.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cmem {

Programs::Programs(const Codebase &Code)
    : Code(Code), LinksOf(Code.fileCount()),
      Apart(Code.fileCount(), BitVector(Code.fileCount())), Clashes(Apart) {
  for (auto [Index, Link] : enumerate(Code.Build.Links))
    for (unsigned Member : Link.Units)
      LinksOf[Member].push_back(Index);
  addHostLinks();
  addDefinitions();
}

void Programs::addHostLinks() {
  ArrayRef<HostLink> Links = Code.Build.HostLinks;
  StringMap<SmallVector<const HostLink *, 1>> Makers;
  for (const HostLink &Link : Links) {
    Makers[Link.Output].push_back(&Link);
    Libraries.push_back(Link.IsLibrary);
  }
  for (auto [Index, Link] : enumerate(Links)) {
    for (SmallVector<const HostLink *> Pending = {&Link}; !Pending.empty();) {
      for (const std::string &Input : Pending.pop_back_val()->Inputs) {
        BitVector &Takers = HostLinksOf[Input];
        Takers.resize(Links.size());
        if (!Takers[Index])
          append_range(Pending, Makers.lookup(Input));
        Takers.set(Index);
      }
    }
  }
}

void Programs::addDefinitions() {
  using Definers = StringMap<SmallVector<unsigned, 1>>;
  Definers Functions, Variables;
  for (auto [Unit, U] : enumerate(Code.Units)) {
    if (binary_search(U.Defines, "main"))
      Functions["main"].push_back(Unit);
    for (const DevicePass &Pass : U.Passes) {
      for (const EntryPoint &Entry : Pass.Entries)
        if (Entry.Link == Linkage::Strong)
          Functions[Entry.Symbol].push_back(Unit);
      for (const Variable &V : Pass.Variables)
        if (V.isStrongDefinition())
          Variables[V.Symbol].push_back(Unit);
    }
  }
  for (unsigned File : seq(Code.fileCount()))
    for (const HostFunction &F : Code.hostOf(File).Functions)
      if (!F.IsLocal && !F.IsInline)
        Functions[F.Symbol].push_back(File);

  auto Separate = [&](const Definers &All, std::vector<BitVector> &Into) {
    for (const auto &Each : All)
      for (unsigned A : Each.second)
        for (unsigned B : Each.second)
          Into[A][B] = A != B;
  };
  Separate(Functions, Apart);
  Separate(Variables, Clashes);
  for (unsigned File : Functions["main"])
    Mains.insert(Code.pathOf(File));
  Mains.insert(Code.Build.Around.Mains.begin(), Code.Build.Around.Mains.end());
}

const BitVector &Programs::hostLinksOf(StringRef Path) const {
  static const BitVector None;
  auto Found = HostLinksOf.find(Path);
  return Found == HostLinksOf.end() ? None : Found->second;
}

bool Programs::isInLibrary(unsigned File) const {
  return hostLinksOf(Code.pathOf(File)).anyCommon(Libraries);
}

bool Programs::shareKnownLink(unsigned A, unsigned B) const {
  return any_of(LinksOf[A],
                [&](unsigned Link) { return is_contained(LinksOf[B], Link); });
}

bool Programs::mayMeet(unsigned File, StringRef Path) const {
  const BitVector &Own = hostLinksOf(Code.pathOf(File)),
                  &Theirs = hostLinksOf(Path);
  // A program that is not seen may take two libraries that none here takes.
  return Own.none() || Theirs.none() || Own.anyCommon(Theirs) ||
         (Own.subsetOf(Libraries) && Theirs.subsetOf(Libraries));
}

bool Programs::mayMeet(unsigned A, unsigned B) const {
  auto ConfigurationOf = [&](unsigned File) {
    return Code.isUnit(File) ? StringRef(Code.Units[File].Configuration) : "";
  };
  StringRef Own = ConfigurationOf(A), Theirs = ConfigurationOf(B);
  return shareKnownLink(A, B) ||
         (!Apart[A][B] && (Own.empty() || Theirs.empty() || Own == Theirs) &&
          mayMeet(A, Code.pathOf(B)));
}

bool Programs::mayShareLink(unsigned A, unsigned B) const {
  if (Code.Build.KnowsRdc &&
      !(Code.Units[A].Mode.Relocatable && Code.Units[B].Mode.Relocatable))
    return false;
  return LinksOf[A].empty() || LinksOf[B].empty() ? mayMeet(A, B)
                                                  : shareKnownLink(A, B);
}

/// The directories that two paths share, and then how few more \p To has.
static std::pair<ptrdiff_t, ptrdiff_t> nearness(StringRef From, StringRef To) {
  using namespace sys::path;
  From = parent_path(From);
  To = parent_path(To);
  auto Fork = std::mismatch(begin(From), end(From), begin(To), end(To)).second;
  return {std::distance(begin(To), Fork), -std::distance(Fork, end(To))};
}

ArrayRef<StringRef> Programs::mainsOf(unsigned File) const {
  auto [Found, IsNew] = NearestMains.try_emplace(File);
  StringRef Own = Code.pathOf(File);
  if (IsNew && Mains.count(Own))
    return Found->second = {Own};
  ptrdiff_t Most = 0;
  for (auto Main = Mains.begin(); IsNew && Main != Mains.end(); ++Main) {
    ptrdiff_t Shared = nearness(Own, *Main).first;
    if (Shared < Most || !mayMeet(File, *Main))
      continue;
    if (std::exchange(Most, Shared) < Shared)
      Found->second.clear();
    Found->second.push_back(*Main);
  }
  return Found->second;
}

bool Programs::hasOutsideUsers(unsigned File) const {
  if (hostLinksOf(Code.pathOf(File)).any())
    return isInLibrary(File);
  using sys::path::parent_path;
  StringRef Own = Code.pathOf(File);
  return none_of(mainsOf(File), [&](StringRef Main) {
    // A library's tests and examples have a main too.
    static const Regex OfUser("(^|/"
                              ")(unit_?)?(tests?|testing|examples?|samples?|"
                              "bench|benchmarks?|perf|demos?)/",
                              Regex::IgnoreCase);
    const char *Rest = llvm::mismatch(Own, Main).first;
    StringRef Shared = Own.take_front(Rest - Own.begin()).rsplit('/').first;
    return !OfUser.match(Main.drop_front(Shared.size())) &&
           isWithin(Own, parent_path(parent_path(Main)));
  });
}

bool Programs::areLikelyToMeet(unsigned A, unsigned B) const {
  ArrayRef<StringRef> Own = mainsOf(A), Theirs = mainsOf(B);
  return shareKnownLink(A, B) ||
         hostLinksOf(Code.pathOf(A)).anyCommon(hostLinksOf(Code.pathOf(B))) ||
         (mayMeet(A, B) &&
          (Own.empty() || Theirs.empty() || any_of(Own, [&](StringRef Main) {
             return is_contained(Theirs, Main);
           })));
}

Binding Programs::bind(unsigned From, ArrayRef<unsigned> Definers,
                       StringRef Identifier) const {
  auto Candidates = filter_to_vector(
      Definers, [&](unsigned File) { return mayMeet(From, File); });
  auto IsKnown = [&](unsigned File) {
    return shareKnownLink(From, File) ||
           hostLinksOf(Code.pathOf(From))
               .anyCommon(hostLinksOf(Code.pathOf(File)));
  };
  // In a tree with one program, a namesake is an overload.
  if (!Candidates.empty() && !Identifier.empty())
    for (auto [Unit, U] : enumerate(Code.Units))
      if (Unit != From && binary_search(U.Defines, Identifier) &&
          !is_contained(Definers, Unit) && mayMeet(From, Unit) &&
          (Mains.size() > 1 || IsKnown(Unit)))
        Candidates.push_back(Unit);
  if (Candidates.empty())
    return {};

  auto Rank = [&](unsigned File) {
    bool IsSameTarget = Code.isUnit(From) && Code.isUnit(File) &&
                        Code.Units[From].Library == Code.Units[File].Library;
    return std::tuple(IsKnown(File),
                      nearness(IsKnown(File) ? "" : Code.pathOf(From),
                               IsKnown(File) ? "" : Code.pathOf(File)),
                      is_contained(Definers, File), shareKnownLink(From, File),
                      IsSameTarget);
  };
  unsigned Best = *max_element(
      Candidates, [&](unsigned A, unsigned B) { return Rank(A) < Rank(B); });
  Binding Result;
  for (unsigned File : Candidates) {
    if (!is_contained(Definers, File))
      continue;
    if (Rank(File) == Rank(Best))
      Result.Files.push_back(File);
    if (!IsKnown(Best) && Code.pathOf(File) != Code.pathOf(Best))
      Result.Rival = File;
  }
  return Result;
}

} // namespace cmem
