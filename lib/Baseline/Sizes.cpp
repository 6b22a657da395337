//===- Sizes.cpp - Banks in a baseline ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Terms.h"
#include "cmem/Support/Serialize.h"

namespace cmem {

/// Bytes by variable. The empty name has the bank's own.
using Sizes = std::map<std::string, int64_t>;

static Sizes sizesOf(const Bank &B) {
  Sizes Result = {{"", B.First.Bytes}};
  for (const Occupant &O : occupantsOf(B.First))
    Result[validText(O.Var->Name)] += O.Bytes;
  return Result;
}

static std::map<std::string, const Bank *> banksOf(const BaselineTerms &Terms) {
  std::map<std::string, const Bank *> Named;
  for (const Bank *B : Terms.R.Laid.real()) {
    // What is built several times is known by its fullest bank.
    const Bank *&Known =
        Named[B->Link
                  ? validText(B->Link->Name)
                  : Terms.stored(Terms.R.Code.Units[B->Units.front()].File)];
    if (!Known || B->First.Bytes > Known->First.Bytes)
      Known = B;
  }
  return Named;
}

void recordSizes(const BaselineTerms &Terms, BaselineFile &Into) {
  for (const auto &[Name, B] : banksOf(Terms))
    for (const auto &[Symbol, Bytes] : sizesOf(*B))
      if (Bytes)
        Into.Sizes.push_back({Name, Symbol, uint64_t(Bytes)});
}

static void addChange(Comparison &Result, const std::string &Name,
                      const Sizes &Before, const Bank *Now) {
  Sizes Change = Now ? sizesOf(*Now) : Sizes();
  for (const auto &[Symbol, Bytes] : Before)
    Change[Symbol] -= Bytes;
  BankChange Changed{Name, Change[""], Now};
  llvm::copy_if(Change, std::back_inserter(Changed.Variables),
                [](const auto &V) { return !V.first.empty() && V.second; });
  llvm::stable_sort(Changed.Variables, [](const auto &A, const auto &B) {
    return A.second > B.second;
  });
  if (Changed.Change || !Changed.Variables.empty())
    Result.Banks.push_back(std::move(Changed));
}

void matchSizes(const BaselineTerms &Terms, const BaselineFile &Old,
                Comparison &Result) {
  const Report &R = Terms.R;
  std::map<std::string, const Bank *> Now = banksOf(Terms);
  std::map<std::string, Sizes> Kept, Gone;
  for (const BaselineFile::Size &S : Old.Sizes)
    (Now.count(S.Bank) ? Kept : Gone)[S.Bank][S.Symbol] = S.Bytes;

  for (const auto &[Name, B] : Now) {
    // A renamed bank is the one that is gone and has most of its variables, or
    // its size.
    Sizes Own = sizesOf(*B);
    auto Shared = [&](const auto &Other) {
      return llvm::count_if(Other.second, [&](const auto &V) {
        return V.first.empty() ? V.second == Own[""] : Own.count(V.first);
      });
    };
    auto Former = llvm::max_element(Gone, [&](const auto &L, const auto &M) {
      return Shared(L) < Shared(M);
    });
    if (!Kept.count(Name) && Former != Gone.end() && Shared(*Former))
      Kept[Name] = std::move(Gone.extract(Former).mapped());
    if (R.shows(*B) && llvm::none_of(B->Units, [&](unsigned U) {
          return R.Code.Units[U].status() == Status::Failed;
        }))
      addChange(Result, Name, Kept[Name], B);
  }
  for (const auto &[Name, Before] : Gone)
    if (Terms.seesAll())
      addChange(Result, Name, Before, nullptr);
}

} // namespace cmem
