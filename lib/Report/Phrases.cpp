//===- Phrases.cpp - Words that several formats share ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Phrases.h"
#include "Views.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Serialize.h"
#include "cmem/Support/Wording.h"
#include <set>

namespace cmem {

std::string bankTitle(const Bank &B, const Codebase &Code) {
  return bankName(B, Code) + " (" +
         (B.Link ? counted(B.Units.size(), "unit") + ", " : "") +
         variantOf(B, Code) + ")";
}

std::string namesOf(ArrayRef<Target> Targets) {
  if (Targets.size() > 3)
    return counted(Targets.size(), "target") + " from " +
           Targets.front().name() + " to " + Targets.back().name();
  return llvm::join(llvm::map_range(Targets, std::mem_fn(&Target::name)), ", ");
}

std::string freeBytes(const Bank &B, const Report &R) {
  uint64_t Limit = R.limitOf(B);
  return B.bytes() > Limit ? "-" + grouped(B.bytes() - Limit)
         : B.IsIncomplete  ? "?"
                           : grouped(Limit - B.bytes());
}

static std::string headingOf(Gap::Kind What) {
  if (What >= Gap::Unverified)
    return What == Gap::SizeDiffers ? "Differs from the build: "
                                    : "Not verified: ";
  if (What >= Gap::UndecidedRead)
    return "Not decided: ";
  return What >= Gap::AssumedToolkit || What == Gap::HostFile ? "Assumed: "
                                                              : "Not seen: ";
}

std::string describeGap(const ReportedGap &G, const Report &R) {
  if (!G.Unit)
    return headingOf(G.What) + G.Message;
  return displayPath(R.Code.Units[*G.Unit].File) + R.Code.Units[*G.Unit].Part +
         (G.What == Gap::Failed ? " was not analysed: "
                                : " was analysed only in part: ") +
         G.Message;
}

/// What precedes the list of places, for a kind that needs no more than those.
static std::string leadOf(Gap::Kind What, size_t Count) {
  switch (What) {
  case Gap::Unlisted:
    return counted(Count, ".cu file") + " that the database lacks: ";
  case Gap::Excluded:
    return counted(Count, "excluded unit") + ": ";
  case Gap::Language:
    return counted(Count, "file") + " in another language: ";
  case Gap::Skipped:
    return "__constant__ in code that the preprocessor skipped, at ";
  case Gap::InString:
    return "__constant__ in a string, at ";
  case Gap::AssumedHeaders:
    return "headers are in ";
  case Gap::UndecidedRead:
    return "the addresses of " + counted(Count, "read") + ", at ";
  default:
    return "";
  }
}

std::vector<std::string> caveats(const Report &R, bool ListsAll) {
  size_t Most = ListsAll ? SIZE_MAX : 3;
  std::vector<std::string> Lines;
  for (ArrayRef<ReportedGap> Rest = R.Gaps; !Rest.empty();) {
    Gap::Kind What = Rest.front().What;
    ArrayRef<ReportedGap> Same = Rest.take_while([&](const Gap &G) {
      return G.What == What &&
             (leadOf(What, 1).empty() ||
              G.Where.File.empty() == Rest.front().Where.File.empty());
    });
    Rest = Rest.drop_front(Same.size());
    if (Same.front().isUnsound())
      continue;
    if (leadOf(What, 1).empty() || Same.front().Where.File.empty()) {
      for (const ReportedGap &G : Same.take_front(Most))
        Lines.push_back(describeGap(G, R));
      if (Same.size() > Most)
        Lines.push_back(headingOf(What) + grouped(Same.size() - Most) +
                        " more like these, which --verbose lists");
      continue;
    }
    auto Places = llvm::map_to_vector(Same, [](const Gap &G) {
      return G.Where.Line ? displayLine(G.Where) : displayPath(G.Where.File);
    });
    Places.erase(llvm::unique(Places), Places.end());
    Lines.push_back(headingOf(What) + leadOf(What, Same.size()) +
                    listed(Places, Most));
  }
  for (const UnitSummary &U : R.Code.Units)
    for (const DevicePass &Pass : U.Passes)
      if (!Pass.Remark.empty())
        Lines.push_back("In " + displayPath(U.File) + " (" +
                        namesOf(Pass.Targets) + "), " + Pass.Remark);
  return Lines;
}

std::vector<std::pair<const ReportedGap *, std::string>>
describeFaults(const Report &R) {
  std::vector<std::pair<const ReportedGap *, std::string>> Lines;
  // A header that many units lack is one problem.
  std::map<std::pair<StringRef, bool>, std::vector<const ReportedGap *>>
      Lacking;
  for (const ReportedGap &G : R.Gaps)
    if (G.What == Gap::MissingHeader)
      Lacking[{G.Subject, G.Fails}].push_back(&G);
  for (ArrayRef<const ReportedGap *> Alike : llvm::make_second_range(Lacking)) {
    auto Files = llvm::map_to_vector(Alike, [&](const ReportedGap *G) {
      return displayPath(R.Code.Units[*G->Unit].File);
    });
    Lines.emplace_back(
        Alike.front(),
        Alike.size() == 1
            ? describeGap(*Alike.front(), R)
            : counted(Files.size(), "unit") + " (" + listed(Files) +
                  ") were analysed only in part: " + Alike.front()->Message);
  }
  for (const ReportedGap *G : leadingGaps(R))
    if (G->Unit && G->What != Gap::MissingHeader)
      Lines.emplace_back(G, describeGap(*G, R));
  return Lines;
}

std::vector<std::string> incompleteUnits(const Report &R) {
  auto Faults = describeFaults(R);
  auto Lines = llvm::make_second_range(Faults);
  return {Lines.begin(), Lines.end()};
}

std::string describeTotal(const Report &R) {
  return (R.Laid.isIncomplete() ? "at least " : "") +
         counted(R.Laid.Total, "byte");
}

std::string waysToGreen(const Report &R) {
  std::set<std::string> Checks;
  bool AnyOverflow = false;
  for (const Finding &F : R.Findings) {
    AnyOverflow |= F.IsOverflow;
    if (F.Level == Severity::Error && !F.IsOverflow)
      Checks.insert(F.Check.str());
  }
  if (Checks.empty())
    return "";
  return "fix each error as its last note says, suppress it with '// NOLINT(" +
         llvm::join(Checks, ", ") +
         ")' on its line, or accept all with --write-baseline FILE and gate "
         "with --baseline FILE" +
         (AnyOverflow ? "; a bank that is over its limit must shrink" : "");
}

std::vector<std::string> nextSteps(const Report &R) {
  constexpr size_t MostCures = 4;
  std::vector<std::string> Steps;
  for (const ReportedGap &G : R.Gaps)
    if (!G.Cure.empty() && !G.IsKnown && !llvm::is_contained(Steps, G.Cure) &&
        (Steps.size() < MostCures || !G.Unit))
      Steps.push_back(G.Cure);
  if (std::string Ways = waysToGreen(R); !Ways.empty())
    Steps.push_back(Ways);
  if (std::vector<DivergentVariable> Tables = divergentVariables(R);
      !Tables.empty() && Tables.front().worst().Var &&
      Tables.front().worst().Var->Input == InputKind::Cuda &&
      Tables.front().cost().Level > Impact::Low)
    Steps.push_back("--explain " + Tables.front().worst().Var->Identifier +
                    " shows every cause, and each cure as code");
  if (size_t Count =
          llvm::count_if(R.Findings, std::mem_fn(&Finding::IsFixable)))
    Steps.push_back("--fix can fix " + grouped(Count) + " of " +
                    counted(R.Findings.size(), "finding") +
                    "; --diff shows how");
  return Steps;
}

std::string describeChange(const BankChange &Change, const Report &R) {
  std::vector<std::string> Parts;
  Parts.reserve(Change.Variables.size());
  for (const auto &[Name, Bytes] : Change.Variables)
    Parts.push_back(Name + " " + signedChange(Bytes));
  return Change.Name + " " + signedChange(Change.Change) + " bytes, " +
         (Change.Now ? freeBytes(*Change.Now, R) + " free" : "gone") +
         (Parts.empty() ? "" : " (" + listed(Parts) + ")");
}

std::string verdictLine(const Report &R) {
  std::vector<std::string> Counts;
  for (Severity Level : {Severity::Error, Severity::Warning, Severity::Remark})
    if (size_t Count = llvm::count_if(
            R.Findings, [&](const Finding &F) { return F.Level == Level; }))
      Counts.push_back(counted(Count, enumName(Level)));
  size_t Shown = 0, Unsound = 0, Failed = 0;
  for (auto [U, IsShown] : llvm::zip_equal(R.Code.Units, R.ShowsUnit)) {
    Shown += IsShown;
    Unsound += IsShown && U.fault();
    Failed += IsShown && U.status() == Status::Failed;
  }
  if (!Shown)
    return "No CUDA unit compiles or includes these files";
  std::string Line =
      (!Counts.empty()    ? listed(Counts) + " in "
       : Failed == Shown  ? "Nothing was analysed of "
       : Unsound == Shown ? "Nothing was found in what could be read of "
                          : "No findings in ") +
      counted(Shown, "translation unit");
  if (Unsound && Failed < Shown)
    Line += ", " + grouped(Unsound) + " of them not fully analysed";
  if (size_t Count = llvm::count_if(R.Gaps, [](const ReportedGap &G) {
        return G.What == Gap::SizeDiffers;
      }))
    Line += "; the build differs in " + counted(Count, "bank");
  if (size_t Count = llvm::count_if(R.Gaps, [](const ReportedGap &G) {
        return G.Fails && !G.failsAlways();
      }))
    Line += "; --strict refuses " + counted(Count, "gap");
  if (R.Baseline && R.Baseline->Known)
    Line += "; " + grouped(R.Baseline->Known) + " in the baseline";
  if (R.Suppressed)
    Line += "; " + grouped(R.Suppressed) + " hidden by NOLINT or a filter";
  return Line;
}

std::string describeCost(const TableCost &Table) {
  return !Table.Cost
             ? "unknown"
             : rounded(*Table.Cost) + (Table.TimeShare ? " measured" : "");
}

std::string messageWithNotes(const Finding &F) {
  std::string Text = F.Message;
  for (const Note &N : F.allNotes())
    Text += "\n" + displayLine(N.Where) + ": " + N.Message;
  return Text;
}

} // namespace cmem
