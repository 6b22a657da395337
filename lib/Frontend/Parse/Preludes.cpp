//===- Preludes.cpp - Choosing the headers to precompile ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Frontend/Preludes.h"
#include "llvm/ADT/StringSet.h"
#include <map>

using namespace llvm;

namespace cmem {

/// Precompiling headers costs more than reading them once.
constexpr unsigned MinParsesPerPrelude = 3;
/// Roughly what every unit includes.
constexpr uint64_t ToolkitBytes = 3 << 20;

namespace {
struct Parse {
  const Unit *Of;
  const Target *For;
  ArrayRef<SharedHeader> Headers;

  bool has(StringRef Name) const {
    return any_of(Headers, [&](const auto &H) { return H.Name == Name; });
  }
};
} // namespace

/// Takes headers from the most widely included down, while that saves the
/// parses more reading than it costs those that must go without.
static std::vector<std::string> chooseHeaders(std::vector<Parse> Parses,
                                              size_t Least) {
  std::map<std::string, std::pair<size_t, uint64_t>> Seen;
  for (const Parse &Each : Parses)
    for (const SharedHeader &H : Each.Headers) {
      auto &[Count, Bytes] = Seen[H.Name];
      Bytes = (Bytes * Count + H.Bytes) / (Count + 1);
      ++Count;
    }
  std::vector<std::pair<std::string, std::pair<size_t, uint64_t>>> Order(
      Seen.begin(), Seen.end());
  stable_sort(Order, [](auto &A, auto &B) { return A.second > B.second; });

  StringSet<> Taken, Best;
  uint64_t Bytes = ToolkitBytes, MostSaved = 0;
  Parse First = Parses.front();
  for (size_t Next = 0;; ++Next) {
    if (uint64_t Saved = Bytes * (Parses.size() - 1); Saved >= MostSaved)
      std::tie(MostSaved, Best, First) =
          std::tuple(Saved, Taken, Parses.front());
    if (Next == Order.size())
      break;
    erase_if(Parses, [&](const Parse &P) { return !P.has(Order[Next].first); });
    if (Parses.size() < Least)
      break;
    Taken.insert(Order[Next].first);
    Bytes += Order[Next].second.second;
  }
  std::vector<std::string> Names;
  for (const SharedHeader &H : First.Headers)
    if (Best.contains(H.Name))
      Names.push_back(H.Name);
  return Names;
}

void addPreludes(std::vector<Prelude> &Preludes, const Project &P,
                 ArrayRef<const UnitRecord *> Records, bool TakesShortcuts,
                 const WorkerLimits &Limits) {
  std::map<std::string, std::vector<Parse>> ByKey;
  for (const UnitRecord *Record : Records) {
    const ScanResult &Scan = Record->Scan;
    ArrayRef<SharedHeader> Headers;
    if (TakesShortcuts && Scan.Outline.Mode.Rules == Compiler::Nvcc)
      Headers = Scan.Shareable;
    auto Add = [&, &U = P.Units[Record->Index]](const Target *For) {
      std::string Key = Session::preludeKey(U, For);
      if (!findPrelude(Preludes, Key, Headers))
        ByKey[Key].push_back({&U, For, Headers});
    };
    for (const DevicePass &Pass : Scan.Outline.Passes)
      Add(&Pass.Targets.back());
    if (Scan.HostDiffers)
      Add(nullptr);
  }

  size_t Least = std::max(MinParsesPerPrelude, Limits.Jobs + 1);
  std::vector<std::pair<Prelude, Parse>> Wanted;
  for (auto &[Key, Parses] : ByKey) {
    while (Parses.size() >= Least) {
      const Prelude &Next =
          Wanted
              .emplace_back(Prelude{Key, chooseHeaders(Parses, Least)},
                            Parses.front())
              .first;
      erase_if(Parses, [&](const Parse &Each) {
        return findPrelude(Next, Next.Key, Each.Headers);
      });
    }
  }
  runInWorkers(
      Wanted.size(), Limits,
      [&](size_t Task) {
        const auto &[What, Sample] = Wanted[Task];
        return Session().precompile(*Sample.Of, Sample.For, What.Headers);
      },
      [&](size_t Task, Expected<std::string> Result) {
        // Without it, each unit reads the headers and reports their errors.
        if (auto Bytes = expectedToOptional(std::move(Result));
            Bytes && !Bytes->empty())
          Preludes.emplace_back(Wanted[Task].first).Bytes = std::move(*Bytes);
      });
}

} // namespace cmem
