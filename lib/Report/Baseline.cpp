//===- Baseline.cpp - What a project has accepted -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Report/Baseline.h"
#include "Facts.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Store/BaselineFile.h"
#include "llvm/Support/FileSystem.h"
#include <filesystem>

namespace cmem {

using Entry = BaselineFile::Entry;
/// Bytes by variable. The empty name has the bank's own.
using Sizes = std::map<std::string, int64_t>;

namespace {

/// Puts a run in a baseline's terms, and compares it with one.
class Comparer {
public:
  Comparer(const Report &R, StringRef Path)
      : R(R), Directory(llvm::sys::path::parent_path(canonicalPath(Path))) {}

  Entry entryOf(const Finding &F) const;
  BaselineFile::Gap gapOf(unsigned Unit) const;
  std::map<std::string, const Bank *> banks() const;

  /// For each finding, whether \p Old has it.
  std::vector<bool> matchFindings(std::vector<Entry> Old,
                                  Comparison &Result) const;
  void matchGaps(ArrayRef<BaselineFile::Gap> Old, Comparison &Result) const;
  void matchBanks(ArrayRef<BaselineFile::Size> Old, Comparison &Result) const;

private:
  std::string stored(StringRef File) const {
    return validText(std::filesystem::path(File.str())
                         .lexically_relative(Directory)
                         .string());
  }
  bool exists(StringRef Stored) const {
    return llvm::sys::fs::exists(absolutePath(Stored, Directory));
  }
  /// Only a run over everything can tell that something is gone.
  bool seesAll() const {
    return !llvm::is_contained(R.ShowsUnit, false) && R.ShowsPlace({}, 0);
  }

  const Report &R;
  std::string Directory;
};

} // namespace

static Sizes sizesOf(const Bank &B) {
  Sizes Result = {{"", B.First.Bytes}};
  for (const Occupant &O : occupantsOf(B.First))
    Result[validText(O.Var->Name)] += O.Bytes;
  return Result;
}

Entry Comparer::entryOf(const Finding &F) const {
  std::string Code = codeOf(F, R);
  return {stored(F.Where.File),
          F.Check.str(),
          Code.empty() ? "" : validText(F.Subject),
          validText(F.Function),
          Code,
          F.Level,
          F.Read.Ways};
}

BaselineFile::Gap Comparer::gapOf(unsigned Unit) const {
  const UnitSummary &U = R.Code.Units[Unit];
  auto Text = llvm::expectedToOptional(readFile(U.File));
  return {stored(U.File), U.State, Text ? digest((*Text)->getBuffer()) : ""};
}

std::map<std::string, const Bank *> Comparer::banks() const {
  std::map<std::string, const Bank *> Named;
  for (const Bank *B : R.Laid.real()) {
    // A file that several targets build is known by its fullest bank.
    const Bank *&Known =
        Named[B->Link ? validText(B->Link->Name)
                      : stored(R.Code.Units[B->Units.front()].File)];
    if (!Known || B->First.Bytes > Known->First.Bytes)
      Known = B;
  }
  return Named;
}

std::vector<bool> Comparer::matchFindings(std::vector<Entry> Old,
                                          Comparison &Result) const {
  auto Severity = [](const Entry &E) { return std::pair(E.Level, E.Ways); };
  auto Identity = [](const Entry &E) {
    return llvm::join_items('\n', E.Check, E.Symbol, E.Function, E.Code);
  };
  llvm::stable_sort(Old, [&](const Entry &A, const Entry &B) {
    return Severity(A) < Severity(B);
  });
  std::map<std::string, std::vector<Entry>> Unclaimed;
  for (const Entry &E : Old)
    Unclaimed[Identity(E)].push_back(E);

  std::vector<bool> IsKnown(R.Findings.size()), IsMatched(R.Findings.size());
  // An entry goes to a finding in its own file, then to one that has moved, and
  // last to one that has got worse, which it does not hide.
  enum Round : uint8_t { SameFile, AnyFile, Worse };
  for (Round This : {SameFile, AnyFile, Worse}) {
    for (auto [Index, F] : llvm::enumerate(R.Findings)) {
      if (IsMatched[Index] || F.IsOverflow)
        continue;
      Entry Now = entryOf(F);
      std::vector<Entry> &Candidates = Unclaimed[Identity(Now)];
      auto Match = llvm::find_if(Candidates, [&](const Entry &E) {
        return (E.File == Now.File ||
                (This != SameFile && (seesAll() || !exists(E.File)))) &&
               (This == Worse || (E.Level >= Now.Level && E.Ways >= Now.Ways));
      });
      if (Match == Candidates.end())
        continue;
      Candidates.erase(Match);
      IsMatched[Index] = true;
      IsKnown[Index] = This != Worse;
    }
  }

  // A unit that was not analysed has no findings, and has fixed none.
  bool CanTell =
      seesAll() && llvm::all_of(R.incompleteUnits(), [&](unsigned Unit) {
        return Result.Excused.count(Unit);
      });
  for (ArrayRef<Entry> Left : llvm::make_second_range(Unclaimed))
    for (const Entry &E : Left)
      if (CanTell && llvm::any_of(R.Options, [&](const CheckOptions &O) {
            return O.Enabled.contains(E.Check);
          }))
        Result.Fixed.push_back(
            E.Check + (E.Symbol.empty() ? "" : " of " + quote(E.Symbol)) +
            (E.Function.empty() ? "" : " in " + quote(E.Function)) + ", " +
            E.File);
  return IsKnown;
}

void Comparer::matchGaps(ArrayRef<BaselineFile::Gap> Old,
                         Comparison &Result) const {
  std::set<const BaselineFile::Gap *> Claimed;
  for (unsigned Unit : R.incompleteUnits()) {
    BaselineFile::Gap Now = gapOf(Unit);
    for (const BaselineFile::Gap &Known : Old) {
      if (Known.File != Now.File &&
          (Known.Digest != Now.Digest || exists(Known.File)))
        continue;
      Claimed.insert(&Known);
      if (Now.State <= Known.State)
        Result.Excused.insert(Unit);
    }
  }
  for (const BaselineFile::Gap &Known : Old)
    if (!Claimed.count(&Known) && seesAll())
      Result.Fixed.push_back("the incomplete analysis of " + Known.File);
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

void Comparer::matchBanks(ArrayRef<BaselineFile::Size> Old,
                          Comparison &Result) const {
  std::map<std::string, const Bank *> Now = banks();
  std::map<std::string, Sizes> Kept, Gone;
  for (const BaselineFile::Size &S : Old)
    (Now.count(S.Bank) ? Kept : Gone)[S.Bank][S.Symbol] = S.Bytes;
  for (const auto &[Name, B] : Now) {
    // A renamed bank is the one that is gone and has most of its variables.
    Sizes Own = sizesOf(*B);
    auto Shared = [&](const auto &Other) {
      return llvm::count_if(Other.second, [&](const auto &V) {
        return !V.first.empty() && Own.count(V.first);
      });
    };
    auto Former = llvm::max_element(Gone, [&](const auto &L, const auto &M) {
      return Shared(L) < Shared(M);
    });
    if (!Kept.count(Name) && Former != Gone.end() && Shared(*Former))
      Kept[Name] = std::move(Gone.extract(Former).mapped());
    if (R.shows(*B) && llvm::none_of(B->Units, [&](unsigned U) {
          return R.Code.Units[U].State == Status::Failed;
        }))
      addChange(Result, Name, Kept[Name], B);
  }
  for (const auto &[Name, Before] : Gone)
    if (seesAll())
      addChange(Result, Name, Before, nullptr);
}

Error writeBaseline(const Report &R, StringRef Path) {
  Comparer Terms(R, Path);
  BaselineFile File;
  for (const Finding &F : R.Findings)
    if (!F.IsOverflow)
      File.Findings.push_back(Terms.entryOf(F));
  for (const auto &[Name, B] : Terms.banks())
    for (const auto &[Symbol, Bytes] : sizesOf(*B))
      if (Bytes)
        File.Sizes.push_back({Name, Symbol, uint64_t(Bytes)});
  for (unsigned Unit : R.incompleteUnits())
    File.Incomplete.push_back(Terms.gapOf(Unit));
  return File.write(Path);
}

static Finding reportGrowth(const BankChange &Change, const Report &R,
                            uint64_t MaxGrowth) {
  const std::vector<Slot> &Slots = Change.Now->First.Slots;
  auto Grown = llvm::find_if(Slots, [&](const Slot &S) {
    return !Change.Variables.empty() &&
           S.Var->Name == Change.Variables.front().first;
  });
  const Variable *V = (Grown == Slots.end() ? Slots.back() : *Grown).Var;
  Finding F{Severity::Error,
            V->Where,
            "a bank has grown by more than " + counted(MaxGrowth, "byte") +
                ": " + describeChange(Change, R),
            Change.Now->Units,
            V->Name,
            V};
  F.Check = "cmem-budget";
  F.IsOverflow = true;
  F.Advice.push_back({V->Where, "shrink " + quote(V->Name) +
                                    ", move it to global memory, or accept the "
                                    "growth with --write-baseline"});
  return F;
}

Error compareWithBaseline(Report &R, StringRef Path,
                          std::optional<uint64_t> MaxGrowth) {
  Expected<BaselineFile> Old = BaselineFile::read(Path);
  if (!Old)
    return Old.takeError();
  Comparer Terms(R, Path);
  Comparison &Result = R.Baseline.emplace();
  Terms.matchGaps(Old->Incomplete, Result);
  Terms.matchBanks(Old->Sizes, Result);
  std::vector<bool> IsKnown = Terms.matchFindings(Old->Findings, Result);
  Result.Known = llvm::count(IsKnown, true);

  std::vector<Finding> All = std::exchange(R.Findings, {});
  for (auto [Index, F] : llvm::enumerate(All))
    if (!IsKnown[Index])
      R.Findings.push_back(std::move(F));
  for (const BankChange &Change : Result.Banks)
    if (MaxGrowth && Change.Change > 0 && uint64_t(Change.Change) > *MaxGrowth)
      R.Findings.push_back(reportGrowth(Change, R, *MaxGrowth));
  sortFindings(R.Findings);
  return Error::success();
}

} // namespace cmem
