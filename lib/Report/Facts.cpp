//===- Facts.cpp - What several formats show ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Facts.h"
#include "cmem/Build/SourceTree.h"
#include "llvm/Support/Path.h"

namespace cmem {

ArrayRef<Format> allFormats() {
  static constexpr Format Formats[] = {
      {"text", writeText},     {"json", writeJson},
      {"sarif", writeSarif},   {"github", writeGitHub},
      {"gitlab", writeGitLab}, {"markdown", writeMarkdown},
      {"html", writeHtml}};
  return Formats;
}

std::vector<unsigned> Report::incompleteUnits() const {
  std::vector<unsigned> Units;
  for (auto [Index, U] : llvm::enumerate(Code.Units))
    if (U.State != Status::Analyzed && ShowsUnit[Index])
      Units.push_back(Index);
  return Units;
}

std::vector<Read> shownReads(const Report &R) {
  std::map<std::tuple<Location, std::string, std::string>, Read> Worst;
  for (Read Each : R.Code.Reads) {
    if (const Variable *V = R.Code.variableOf(Each);
        V && Each.Where.File.empty())
      Each.Where = V->Where;
    if (Each.Source == AddressSource::Literals || Each.Where.File.empty() ||
        !R.ShowsPlace(Each.Where, Each.KernelIn.Unit) ||
        (Each.IsParameter && !R.Options[Each.KernelIn.Unit].Enabled.contains(
                                 "cmem-divergent-parameter")))
      continue;
    Read &Known = Worst
                      .try_emplace({Each.Where, R.Code.variableName(Each),
                                    R.Code.kernelName(Each)},
                                   Each)
                      .first->second;
    if (std::pair(Each.Result, Each.Ways) > std::pair(Known.Result, Known.Ways))
      Known = Each;
  }
  auto Reads = llvm::make_second_range(Worst);
  return {Reads.begin(), Reads.end()};
}

std::vector<const Bank *> shownBanks(const Report &R) {
  std::vector<const Bank *> Shown = R.Laid.real();
  llvm::erase_if(
      Shown, [&](const Bank *B) { return !B->First.Bytes || !R.shows(*B); });
  llvm::stable_sort(Shown, [](const Bank *A, const Bank *B) {
    return A->bytes() > B->bytes();
  });
  return Shown;
}

std::string bankTitle(const Bank &B, const Codebase &Code) {
  return bankName(B, Code) + " (" +
         (B.Link ? counted(B.Units.size(), "unit") + ", " : "") + B.For.name() +
         ")";
}

std::string freeBytes(const Bank &B, const Report &R) {
  uint64_t Limit = R.limitOf(B);
  return B.bytes() > Limit ? "-" + grouped(B.bytes() - Limit)
                           : grouped(Limit - B.bytes());
}

static std::vector<Subtotal>
totalsBy(const Report &R,
         function_ref<std::string(const UnitSummary &)> NameOf) {
  std::map<std::string, Subtotal> ByName;
  for (auto [Index, U] : llvm::enumerate(R.Code.Units)) {
    std::string Name = NameOf(U);
    if (Name.empty() || !R.ShowsUnit[Index])
      continue;
    Subtotal &Sum = ByName.try_emplace(Name, Subtotal{Name}).first->second;
    ++Sum.Units;
    Sum.Bytes = llvm::SaturatingAdd(Sum.Bytes, R.Laid.OfUnits[Index].bytes());
  }
  auto Found = llvm::make_second_range(ByName);
  std::vector<Subtotal> Totals(Found.begin(), Found.end());
  llvm::stable_sort(Totals, [](const Subtotal &A, const Subtotal &B) {
    return A.Bytes > B.Bytes;
  });
  return Totals;
}

std::vector<Subtotal> totalsByLibrary(const Report &R) {
  return totalsBy(R, [](const UnitSummary &U) { return U.Library; });
}

std::vector<Subtotal> totalsByDirectory(const Report &R) {
  return totalsBy(R, [](const UnitSummary &U) {
    std::string Directory =
        llvm::sys::path::parent_path(displayPath(U.File)).str();
    return Directory.empty() ? "." : Directory;
  });
}

std::vector<DivergentVariable> divergentVariables(const Report &R) {
  std::map<std::pair<Location, std::string>, std::vector<const Finding *>>
      Grouped;
  for (const Finding &F : R.Findings)
    if (F.Read.Ways && F.Level != Severity::Remark)
      Grouped[{F.Var ? F.Var->Where : F.Where, F.Subject}].push_back(&F);
  std::multimap<std::pair<unsigned, size_t>, DivergentVariable, std::greater<>>
      Ranked;
  for (auto &[Key, Reads] : Grouped) {
    const Divergence &Worst =
        (*llvm::max_element(Reads, [](const Finding *A, const Finding *B) {
          return A->Read.Ways < B->Read.Ways;
        }))->Read;
    Ranked.insert({{Worst.Ways, Reads.size()},
                   {Key.second, Key.first, unsigned(Reads.size()),
                    (Worst.IsExact ? "" : "up to ") + grouped(Worst.Ways)}});
  }
  auto Variables = llvm::make_second_range(Ranked);
  return {Variables.begin(), Variables.end()};
}

std::vector<std::string> caveats(const Report &R) {
  const Codebase &Code = R.Code;
  std::set<std::string> Inferred, Unlisted;
  std::set<Location> Skipped, Unknown;
  for (auto [Index, U] : llvm::enumerate(Code.Units)) {
    for (const std::string &Directory : U.InferredIncludes)
      Inferred.insert(displayPath(Directory));
    for (const UnseenName &Name : U.Unseen)
      if (Name.Name == "__constant__" && R.ShowsUnit[Index])
        Skipped.insert(Name.Where);
  }
  // One unit may compile what another skips.
  for (const UnitSummary &U : Code.Units)
    for (const DevicePass &Pass : U.Passes)
      for (const Variable &V : Pass.Variables)
        for (const Declaration &D : V.Declarations)
          Skipped.erase(D.Keyword);
  for (const std::string &File : Code.Build.Unlisted)
    Unlisted.insert(displayPath(File));
  for (const Read &Each : shownReads(R))
    if (Each.Result == Verdict::Unknown)
      Unknown.insert(Each.Where);

  std::vector<std::string> Lines;
  Lines.reserve(Code.Build.Assumptions.size());
  for (const std::string &Assumption : Code.Build.Assumptions)
    Lines.push_back("Assumed: " + Assumption);
  size_t Most = R.Verbosity == Detail::Verbose ? SIZE_MAX : 3;
  auto Add = [&](const std::string &Start, ArrayRef<std::string> Items) {
    if (!Items.empty())
      Lines.push_back(Start + listed(Items, Most));
  };
  Add("Assumed: headers are in ", llvm::to_vector(Inferred));
  Add("Not seen: " + counted(Unlisted.size(), ".cu file") +
          " that the database lacks: ",
      llvm::to_vector(Unlisted));
  Add("Not seen: __constant__ in code that the preprocessor skipped, at ",
      llvm::map_to_vector(Skipped, displayLine));
  Add("Not decided: the addresses of " + counted(Unknown.size(), "read") +
          ", at ",
      llvm::map_to_vector(Unknown, displayLine));
  for (const Bank *B : shownBanks(R))
    if (const Layout &L = B->last(); L.Least != L.Most)
      Add("Not decided: " + bankName(*B, Code) + " holds from " +
              grouped(L.Least) + " to " + counted(L.Most, "byte") +
              ", since the optimiser may remove ",
          llvm::map_to_vector(
              L.Doubtful, [](const Variable *V) { return quote(V->Name); }));
  return Lines;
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
  std::string Line = (Counts.empty() ? "No findings" : listed(Counts)) +
                     " in " + counted(llvm::count(R.ShowsUnit, true), "unit");
  if (size_t Gaps = R.incompleteUnits().size())
    Line += ", " + grouped(Gaps) + " of them not fully analysed";
  if (R.Baseline && R.Baseline->Known)
    Line += "; " + grouped(R.Baseline->Known) + " in the baseline";
  if (R.Suppressed)
    Line += "; " + grouped(R.Suppressed) + " hidden by NOLINT or a filter";
  return Line;
}

std::string describeGap(const UnitSummary &Unit) {
  return displayPath(Unit.File) +
         (Unit.State == Status::Failed ? " was not analysed: "
                                       : " was analysed only in part: ") +
         Unit.Reason;
}

std::string messageWithNotes(const Finding &F) {
  std::string Text = F.Message;
  for (const Note &N : F.allNotes())
    Text += "\n" + displayLine(N.Where) + ": " + N.Message;
  return Text;
}

std::string codeOf(const Finding &F, const Report &R) {
  // The variable that crosses a limit changes with those before it.
  if (F.Check == "cmem-budget" || F.Check == "cmem-total")
    return "";
  std::string Code =
      validText(R.Text.line(F.Where).split("//").first.split("/*").first);
  llvm::erase_if(Code, llvm::isSpace);
  return Code;
}

std::vector<std::string> fingerprints(const Report &R) {
  llvm::StringMap<unsigned> Seen;
  std::vector<std::string> Digests;
  for (const Finding &F : R.Findings) {
    std::string Key =
        llvm::join_items('\n', F.Check, F.Subject, F.Function, codeOf(F, R));
    Digests.push_back(digest(Key + std::to_string(Seen[Key]++)));
  }
  return Digests;
}

std::string checkoutPath(StringRef Path) {
  static const std::string Root = projectRootOf(workingDirectory());
  return (isWithin(Path, Root) ? Path.drop_front(Root.size()).ltrim('/') : Path)
      .str();
}

} // namespace cmem
