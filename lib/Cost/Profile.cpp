//===- Profile.cpp - Nsight Compute's CSV ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Cost/Profile.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Regex.h"
#include <cmath>

using namespace llvm;

namespace cmem {

using Row = std::vector<std::string>;
using Member = KernelProfile::Metric KernelProfile::*;

static Error refuse(const Twine &Why) {
  return makeError(
      Why +
      "; make a profile with: ncu --csv --print-kernel-base mangled "
      "--metrics gpu__time_duration.sum,smsp__inst_executed.sum,"
      "sm__idc_divergent_instruction_replays.sum,"
      "smsp__imc_requests_lookup_miss_tag_miss.sum PROGRAM > profile.csv");
}

static Row splitRow(StringRef Line) {
  Row Cells(1);
  bool IsQuoted = false;
  for (size_t At = 0; At < Line.size(); ++At) {
    if (Line[At] == ',' && !IsQuoted)
      Cells.emplace_back();
    else if (Line[At] != '"')
      Cells.back() += Line[At];
    else if (IsQuoted && Line.substr(At).starts_with("\"\""))
      Cells.back() += Line[At++];
    else
      IsQuoted = !IsQuoted;
  }
  return Cells;
}

/// Null for a metric that is not needed.
static Member metricNamed(StringRef Name) {
  return StringSwitch<Member>(Name)
      .Case("sm__idc_divergent_instruction_replays.sum",
            &KernelProfile::Replays)
      .Cases({"smsp__inst_executed.sum", "sm__inst_executed.sum",
              "Executed Instructions"},
             &KernelProfile::Instructions)
      .Case("smsp__imc_requests_lookup_miss_tag_miss.sum",
            &KernelProfile::Misses)
      .Cases({"gpu__time_duration.sum", "Duration"},
             &KernelProfile::Nanoseconds)
      .Default(nullptr);
}

/// To a count or nanoseconds. Zero for another unit.
static double scaleOf(StringRef Unit) {
  return StringSwitch<double>(Unit)
      .Cases({"", "inst", "request", "ns", "nsecond"}, 1)
      .Cases({"Kinst", "Krequest", "us", "usecond"}, 1e3)
      .Cases({"Minst", "Mrequest", "ms", "msecond"}, 1e6)
      .Cases({"Ginst", "Grequest", "s", "second"}, 1e9)
      .Default(0);
}

/// ncu writes numbers in the user's locale, with \p Point as the decimal mark.
/// Nothing if \p Text cannot be such a number.
static std::optional<double> numberIn(StringRef Text, char Point,
                                      bool IsWhole) {
  auto [Whole, Fraction] = Text.split(Point);
  // Spaces of any width, an apostrophe or the other mark stand between groups.
  static const Regex Grouped("^[0-9]+$|^[1-9][0-9]{0,2}([^0-9]+[0-9]{2,3})*"
                             "[^0-9]+[0-9]{3}$");
  if (!Grouped.match(Whole) || any_of(Whole, isAlpha) ||
      !all_of(Fraction, isDigit) || (IsWhole && Fraction.size() == 3))
    return std::nullopt;
  std::string Plain;
  copy_if(Whole, std::back_inserter(Plain), isDigit);
  double Number = 0;
  if (StringRef(Plain + "." + Fraction.str()).getAsDouble(Number) ||
      Number >= 1e30)
    return std::nullopt;
  return Number;
}

namespace {

/// One value of a profile, as it reads with a point and with a comma.
struct Sample {
  /// Null for a metric that only helps to tell the locale.
  KernelProfile::Metric *Total;
  std::array<std::optional<double>, 2> Values;
  size_t Line;
  std::string Text;
};

} // namespace

static Error addSamples(ArrayRef<Sample> Samples, StringRef Path) {
  std::array<bool, 2> Fits = {true, true};
  for (const Sample &Each : Samples) {
    if (!(Fits[0] && Each.Values[0]) && !(Fits[1] && Each.Values[1]))
      return makeError("profile " + quote(Path) + " is damaged at line " +
                       Twine(Each.Line) + ": " + quote(Each.Text) +
                       " has another decimal mark than the lines before it");
    Fits = {Fits[0] && Each.Values[0], Fits[1] && Each.Values[1]};
  }
  for (const Sample &Each : Samples) {
    if (!Each.Total)
      continue;
    if (Fits[0] && Fits[1] && Each.Values[0] != Each.Values[1])
      return makeError("profile " + quote(Path) + " is ambiguous at line " +
                       Twine(Each.Line) + ": " + quote(Each.Text) +
                       " depends on the locale; run ncu with LC_ALL=C");
    Each.Total->Sum += *Each.Values[!Fits[0]];
    ++Each.Total->Launches;
  }
  return Error::success();
}

static Error readProfile(StringRef Path, Profile &Into) {
  auto Buffer = readFile(Path);
  if (!Buffer)
    return Buffer.takeError();
  Row Header, Units;
  size_t Number = 0;
  bool HasMetric = false;
  std::vector<Sample> Samples;
  auto Column = [&](StringRef Name) -> size_t {
    return find(Header, Name) - Header.begin();
  };
  for (StringRef Line :
       split(withoutByteOrderMark((*Buffer)->getBuffer()), '\n')) {
    ++Number;
    // The program's last line may lack its end.
    Row Cells = splitRow(
        Line.substr(Line.contains("\"ID\",") ? Line.find("\"ID\",") : 0)
            .trim());
    if (Cells.front() == "ID" && is_contained(Cells, "Kernel Name")) {
      Header = Cells;
      Units.assign(Header.size(), "");
      continue;
    }
    // The raw page has a column for each metric, and a row of their units.
    bool IsRaw = Column("Metric Value") == Header.size();
    if (IsRaw && Cells.size() == Header.size() && Cells.front().empty())
      Units = Cells;
    // What ncu and the program print is no row.
    unsigned Launch = 0;
    if (Header.empty() || Cells.size() < 2 ||
        !to_integer(Cells.front(), Launch))
      continue;
    auto Damaged = [&](const Twine &How) {
      return makeError("profile " + quote(Path) + " is damaged at line " +
                       Twine(Number) + ": " + How);
    };
    if (Cells.size() < (IsRaw ? Header.size() : Column("Metric Value") + 1)) {
      if (Line.starts_with("\""))
        return Damaged("the row is cut short");
      continue;
    }
    Cells.resize(Header.size() + 1);
    for (size_t At = 0; At < Header.size(); ++At) {
      Member Which = metricNamed(At == Column("Metric Value")
                                     ? Cells[Column("Metric Name")]
                                     : Header[At]);
      if ((!Which && At != Column("Metric Value")) || Cells[At] == "n/a" ||
          Cells[At].empty())
        continue;
      StringRef Unit = IsRaw ? Units[At] : Cells[Column("Metric Unit")];
      double Scale = scaleOf(Unit);
      Sample Own{nullptr, {}, Number, (Cells[At] + " " + Unit).str()};
      for (auto [Point, Value] : zip(StringRef(".,"), Own.Values))
        if ((Value =
                 numberIn(Cells[At], Point, /*IsWhole=*/Which && Scale == 1)))
          *Value *= Scale;
      bool IsNumber = Own.Values[0] || Own.Values[1];
      if (Which && (!Scale || !IsNumber))
        return Damaged(quote(Own.Text) + " is no count or time");
      if (Which)
        Own.Total = &(Into[Cells[Column("Kernel Name")]].*Which);
      if (IsNumber)
        Samples.push_back(std::move(Own));
      HasMetric |= Which != nullptr;
    }
  }
  if (HasMetric)
    return addSamples(Samples, Path);
  return refuse(quote(Path) +
                (Header.empty() ? " is not the CSV of Nsight Compute"
                                : " has none of the metrics that are needed"));
}

Expected<Profile> readProfiles(ArrayRef<std::string> Paths) {
  Profile All;
  for (const std::string &Path : Paths)
    if (Error Failure = readProfile(Path, All))
      return Failure;
  if (!Paths.empty() &&
      none_of(make_second_range(All), [](const KernelProfile &Each) {
        return Each.isComplete() || Each.hasMisses();
      }))
    return refuse("no kernel in " + listed(map_to_vector(Paths, quote)) +
                  " has both its replays and its instructions");
  return All;
}

} // namespace cmem
