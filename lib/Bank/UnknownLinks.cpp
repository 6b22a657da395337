//===- UnknownLinks.cpp - Device links that the build does not name -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Bank/Bank.h"
#include <numeric>

using namespace llvm;

namespace cmem {

Layout asLinked(const Layout &Own) {
  std::vector<Slot> Slots = Own.Slots;
  erase_if(Slots, [](const Slot &S) { return !S.Var->Form.IsDefinition; });
  return Slots.size() == Own.Slots.size() ? Own : placeInOrder(Slots);
}

/// The most that a unit can add to a link.
static uint64_t mostInLink(const Bank &B) {
  uint64_t Most = B.First.Most - B.First.Bytes;
  for (const Slot &S : asLinked(B.First).Slots)
    Most = SaturatingAdd(Most, S.Var->Bytes, S.Var->Alignment - 1);
  return Most;
}

namespace {

/// Branch and bound, over the sets of units that one link could take.
struct LinkSearch {
  void extend(uint64_t Bytes, ArrayRef<unsigned> Rest);

  const Programs &Files;
  bool IsLikely;
  SmallVector<uint64_t> Sizes;
  std::vector<unsigned> Chosen, Best;
  uint64_t BestBytes = 0;
  unsigned StepsLeft = 20'000;
};

} // namespace

void LinkSearch::extend(uint64_t Bytes, ArrayRef<unsigned> Rest) {
  if (Bytes > BestBytes)
    std::tie(BestBytes, Best) = std::pair(Bytes, Chosen);
  uint64_t Bound = Bytes;
  for (unsigned Unit : Rest)
    Bound = SaturatingAdd(Bound, Sizes[Unit]);
  while (StepsLeft && Bound > BestBytes && !Rest.empty()) {
    --StepsLeft;
    unsigned Next = Rest.consume_front();
    Chosen.push_back(Next);
    extend(SaturatingAdd(Bytes, Sizes[Next]),
           filter_to_vector(Rest, [&](unsigned Unit) {
             return Files.mayShareLink(Next, Unit) &&
                    !Files.clash(Next, Unit) &&
                    (!IsLikely || Files.areLikelyToMeet(Next, Unit));
           }));
    Chosen.pop_back();
    Bound -= Sizes[Next];
  }
}

std::vector<unsigned> findPossibleLink(const Linked &Link, const Banks &Laid,
                                       bool IsLikely) {
  std::vector<unsigned> Units =
      Link.Code.Build.KnowsRdc ? Link.Code.unlinkedUnits() : Laid.Summed;
  LinkSearch Search{Link.Files, IsLikely,
                    map_to_vector(Laid.OfUnits, mostInLink)};
  auto Holders = filter_to_vector(
      Units, [&](unsigned Unit) { return Search.Sizes[Unit] != 0; });
  if (std::accumulate(Search.Sizes.begin(), Search.Sizes.end(), 0.0) <=
      BankBytes)
    return {};
  stable_sort(Holders, [&](unsigned A, unsigned B) {
    return Search.Sizes[A] > Search.Sizes[B];
  });
  Search.extend(0, Holders);
  // A search that was cut short has not shown that every link fits.
  if (!Search.StepsLeft && Search.BestBytes <= BankBytes)
    return Units;
  sort(Search.Best);
  return Search.Best;
}

std::optional<Gap> findUnknownLinks(const Linked &Link, const Banks &Laid) {
  const Codebase &Code = Link.Code;
  uint64_t Most = 0;
  std::vector<unsigned> Units =
      findPossibleLink(Link, Laid, /*IsLikely=*/false);
  unsigned Holders = Units.size();
  for (unsigned Unit : Units) {
    const Bank &Own = Laid.OfUnits[Unit];
    Most = SaturatingAdd(Most, mostInLink(Own));
    // Alone, a -dlto unit may be too large for its link.
    Holders += Own.Result == Outcome::Unchecked && Own.For.IsAssembled;
  }
  if (Most > BankBytes && Holders > 1)
    return Gap{
        Gap::UnknownLinks,
        {},
        std::string("the device links of units that could overflow one; ") +
            (Code.Build.KnowsRdc ? "name them with --link"
                                 : "give -p, or -rdc after '--'"),
        "unnamed"};

  // A link that a database does not list may take any prebuilt input. CMake
  // lists them all, so a unit of its tree that is in none is a library's.
  if (Code.Build.KnowsRdc && Link.seesAllUnits() &&
      any_of(Code.unlinkedUnits(), [&](unsigned Unit) {
        return Code.Units[Unit].Library.empty() &&
               !Code.Units[Unit].isBuilt() && Laid.OfUnits[Unit].First.Most;
      }))
    return Gap{Gap::UnknownLinks,
               {},
               "what else the -rdc units are linked with; name their links "
               "with --link",
               "unlisted"};
  return std::nullopt;
}

} // namespace cmem
