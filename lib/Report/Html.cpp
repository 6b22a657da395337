//===- Html.cpp - One page, with no script and no link --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Diff.h"
#include "Formats.h"
#include "llvm/Support/Format.h"
#include <set>

namespace cmem {

constexpr StringRef Head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Constant memory report</title>
<style>
:root { color-scheme: light dark; --line: #8885; --soft: #8882; --bad: #d33; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h3 { font-size: 1rem; margin: 0; }
p { margin: .3rem 0; }
section { border: 1px solid var(--line); border-radius: 6px; padding: .8rem 1rem; margin: .8rem 0; }
section.error { border-left: 5px solid var(--bad); }
section.warning { border-left: 5px solid #d90; }
section.remark { border-left: 5px solid #48c; }
.place { font: 13px ui-monospace, monospace; opacity: .75; }
pre { background: var(--soft); padding: .5rem; overflow-x: auto; font-size: 13px; tab-size: 4; }
.map { display: flex; position: relative; height: 2rem; margin: .5rem 0; outline: 1px solid var(--line); }
.map span { overflow: hidden; white-space: nowrap; text-indent: .3rem; font-size: 12px; line-height: 2rem; flex: none; }
.hue { background: hsl(var(--hue) 60% 72%); color: #111; box-shadow: inset -1px 0 #0006; }
.copy { background-image: repeating-linear-gradient(45deg, #fff8 0 4px, #0000 4px 9px); }
.padding { background: #777; }
.map .limit { position: absolute; top: -5px; bottom: -5px; border-left: 3px solid var(--bad); }
.swatch { display: inline-block; width: .8rem; height: .8rem; margin-right: .4rem; }
.lanes { display: grid; grid-template-columns: repeat(32, 1fr); gap: 2px; margin: .5rem 0; }
.lanes span { text-align: center; font-size: 11px; line-height: 1.6rem; overflow: hidden; white-space: nowrap; }
.idle { background: var(--soft); }
.advice { background: #4a42; padding: .3rem .5rem; }
table { border-collapse: collapse; width: 100%; }
td, th { text-align: left; padding: .1rem .6rem .1rem 0; border-bottom: 1px solid var(--soft); }
.verdict { font-size: 1.15rem; font-weight: 600; }
.high { color: var(--bad); font-weight: 600; }
.medium { color: #b70; font-weight: 600; }
.diff > * { display: block; text-decoration: none; }
.diff ins { background: #4a43; }
.diff del { background: #d333; }
.zoom { margin-top: .6rem; }
summary { cursor: pointer; }
td:nth-child(n+3), th:nth-child(n+3) { text-align: right; white-space: nowrap; }
</style></head><body>
<h1>Constant memory report</h1>
)";

static std::string htmlText(StringRef Text) {
  std::string Result;
  llvm::raw_string_ostream Stream(Result);
  llvm::printHTMLEscaped(validText(Text), Stream);
  return Result;
}

/// Neighbours get colours far apart.
static std::string hue(size_t Number) {
  return "--hue:" + std::to_string((Number * 137 + 70) % 360);
}

static void printList(raw_ostream &Out, StringRef Heading,
                      ArrayRef<std::string> Items) {
  if (Items.empty())
    return;
  Out << "<h2>" << Heading << "</h2><ul>\n";
  for (const std::string &Item : Items)
    Out << "<li>" << htmlText(Item) << "</li>\n";
  Out << "</ul>\n";
}

/// Draws \p B with \p Limit bytes across, and returns the rows of its table.
static std::string printMap(raw_ostream &Out, const Bank &B, uint64_t Limit,
                            const Report &R) {
  const Layout &L = B.last();
  uint64_t End = 0;
  auto Share = [&](uint64_t Bytes) {
    return llvm::format("%.4f%%",
                        100 * double(Bytes) / double(std::max(L.Bytes, Limit)));
  };
  Out << "<div class=\"map\">";

  std::string Rows;
  auto Add = [&](const std::string &Class, const std::string &Style,
                 const std::string &Name, StringRef Place, uint64_t Bytes) {
    Out << "<span class=\"" << Class << "\" style=\"width:" << Share(Bytes)
        << ";" << Style << "\" title=\"" << htmlText(Name) << ": "
        << counted(Bytes, "byte") << "\">"
        << (16 * Bytes >= Limit ? htmlText(Name) : "") << "</span>";
    llvm::raw_string_ostream(Rows)
        << "<tr><td><span class=\"swatch " << Class << "\" style=\"" << Style
        << "\"></span>" << htmlText(Name) << "</td><td class=\"place\">"
        << htmlText(Place) << "</td><td>" << grouped(End) << "</td><td>"
        << grouped(Bytes) << "</td></tr>\n";
    End += Bytes;
  };
  std::map<std::pair<Location, StringRef>, size_t> Numbers;
  for (const Slot &S : L.Slots) {
    if (S.Offset > End)
      Add("padding", "", "padding", "", S.Offset - End);
    auto [Number, IsFirst] =
        Numbers.try_emplace({S.Var->Where, S.Var->Name}, Numbers.size());
    Add(IsFirst ? "hue" : "hue copy", hue(Number->second),
        S.Var->Name +
            (IsFirst ? ""
                     : " (copy in " +
                           displayPath(R.Code.Units[S.In.Unit].File) + ")"),
        displayLine(S.Var->Where), S.Var->Bytes);
  }
  if (End < Limit)
    Add("idle", "", "free", "", Limit - End);
  if (End > Limit)
    Out << "<span class=\"limit\" style=\"left:" << Share(Limit)
        << "\" title=\"the limit\"></span>";
  Out << "</div>\n";
  return Rows;
}

/// \p Alike have the same variables at the same offsets.
static void printBank(raw_ostream &Out, ArrayRef<const Bank *> Alike,
                      const Report &R) {
  const Bank &B = *Alike.front();
  const Layout &L = B.last();
  uint64_t Limit = R.limitOf(B);
  Out << "<section class=\"bank"
      << (B.fits() != false && L.Bytes <= Limit ? "" : " error") << "\"><h3>"
      << htmlText(bankTitle(B, R.Code))
      << (Alike.size() > 1
              ? ", and " + grouped(Alike.size() - 1) + " more like it"
              : "")
      << "</h3><p>" << grouped(L.Bytes) << " of " << grouped(Limit)
      << " bytes, "
      << (L.Bytes > Limit ? grouped(L.Bytes - Limit) + " over"
                          : freeBytes(B, R) + " free")
      << "</p>\n";
  std::string Rows = printMap(Out, B, Limit, R);
  if (2 * L.Bytes < Limit) {
    Out << "<p class=\"place zoom\">The " << counted(L.Bytes, "byte")
        << " in use, enlarged:</p>";
    printMap(Out, B, L.Bytes, R);
  }
  Out << "<details"
      << (2 * L.Bytes >= Limit || L.Slots.size() <= 6 ? " open" : "")
      << "><summary>" << counted(L.Slots.size(), "variable")
      << "</summary><table><tr><th>Variable</th><th>Defined "
         "at</th><th>Offset</th><th>Bytes</th></tr>\n"
      << Rows << "</table></details>";
  if (Alike.size() > 1) {
    Out << "<details><summary>" << counted(Alike.size(), "bank")
        << " with this layout</summary><ul>";
    for (const Bank *Each : Alike)
      Out << "<li>" << htmlText(bankTitle(*Each, R.Code)) << "</li>\n";
    Out << "</ul></details>";
  }
  Out << "</section>\n";
}

static void printBanks(raw_ostream &Out, const Report &R) {
  constexpr size_t AlwaysShown = 3;
  std::vector<std::vector<const Bank *>> Groups;
  std::map<std::string, size_t> GroupOf;
  for (const Bank *B : shownBanks(R)) {
    std::string Key = freeBytes(*B, R) + enumName(B->Result).str();
    for (const Slot &S : B->last().Slots)
      Key += llvm::join_items('\n', "", S.Var->Name, displayLine(S.Var->Where),
                              std::to_string(S.Offset));
    size_t Index = GroupOf.try_emplace(Key, Groups.size()).first->second;
    Groups.resize(GroupOf.size());
    Groups[Index].push_back(B);
  }
  Out << "<h2>Banks</h2>\n"
      << (R.Laid.Total ? "" : "<p>No unit has constant memory.</p>\n");
  bool IsFolded = false;
  for (auto [Index, Alike] : llvm::enumerate(Groups)) {
    if (!IsFolded && Index >= AlwaysShown &&
        2 * Alike[0]->bytes() < R.limitOf(*Alike[0])) {
      IsFolded = true;
      Out << "<details><summary>"
          << counted(Groups.size() - Index, "more layout") << ", of at most "
          << counted(Alike[0]->bytes(), "byte") << "</summary>\n";
    }
    printBank(Out, Alike, R);
  }
  Out << (IsFolded ? "</details>\n" : "");
}

static void printSource(raw_ostream &Out, const Location &Where,
                        const Report &R) {
  StringRef Line = R.Text.line(Where), Rest = Line.substr(Where.Column - 1);
  unsigned Length = R.Text.extent(Where);
  Out << "<pre>" << Where.Line << " | " << htmlText(Line.drop_back(Rest.size()))
      << "<mark>" << htmlText(Rest.take_front(Length)) << "</mark>"
      << htmlText(Rest.substr(Length)) << "</pre>\n";
}

static void printLanes(raw_ostream &Out, const Divergence &Read) {
  Out << "<div class=\"lanes\">";
  // Lanes that are not known to agree must, once the table has no more places.
  std::vector<unsigned> Groups = Read.Lanes;
  std::map<unsigned, unsigned> Numbers;
  for (unsigned &Group : Groups)
    Group = Group ? Numbers.try_emplace(Group, Numbers.size() % Read.Ways + 1)
                        .first->second
                  : 0;
  for (auto [Lane, Group] : llvm::enumerate(Groups))
    Out << "<span title=\"lane " << Lane
        << (Group ? "\" class=\"hue\" style=\"" + hue(Group) + "\">" +
                        std::to_string(Group)
                  : "\" class=\"idle\">–")
        << "</span>";
  Out << "</div><p class=\"place\">Lanes 0 to 31. Those with one number share "
         "an address"
      << (Read.DependsOnData ? "; this is a worst case, and the data decide"
          : Numbers.size() > Read.Ways ? "; this is a worst case"
                                       : "")
      << ".</p>\n";
}

static std::string anchorOf(const Location &Where) {
  return "at-" + digest(displayLine(Where) + ":" + std::to_string(Where.Column))
                     .substr(0, 12);
}

static void printDiff(raw_ostream &Out, const Finding &F, const Report &R) {
  if (F.Rewrite.Edits.empty())
    return;
  Out << "<p>With <code>--fix</code>:</p><pre class=\"diff\">";
  for (StringRef Line : changedLines(F.Rewrite.Edits, R)) {
    StringRef Tag = Line.starts_with("+ ")   ? "ins"
                    : Line.starts_with("- ") ? "del"
                                             : "span";
    Out << "<" << Tag << ">" << htmlText(Line) << "</" << Tag << ">";
  }
  Out << "</pre>\n";
}

static void printTables(raw_ostream &Out, ArrayRef<DivergentVariable> Tables) {
  if (Tables.empty())
    return;
  Out << "<h2>Tables to fix, worst "
         "first</h2>\n<table><tr><th>Variable</th><th>Worst read</th>"
         "<th>Impact</th><th>Cost</th><th>Reads</th><th>Addresses</th></tr>\n";
  for (const DivergentVariable &V : Tables)
    Out << "<tr><td><a href=\"#" << anchorOf(V.worst().Where) << "\">"
        << htmlText(V.worst().Subject) << "</a></td><td class=\"place\">"
        << htmlText(displayLine(V.worst().Where)) << "</td><td class=\""
        << enumName(V.cost().Level) << "\">" << enumName(V.cost().Level)
        << "</td><td>" << describeCost(V.cost()) << "</td><td>"
        << grouped(V.Reads.size()) << "</td><td>" << V.Addresses
        << "</td></tr>\n";
  Out << "</table><p class=\"place\">Cost is the replays of the constant "
         "cache for each "
         "instruction of a kernel. It ranks the tables, and promises no "
         "speed-up.</p>\n";
}

static void printOtherReads(raw_ostream &Out, const DivergentVariable &V,
                            const Report &R) {
  if (V.Reads.size() < 2)
    return;
  Out << "<details><summary>All " << grouped(V.Reads.size()) << " reads of "
      << htmlText(V.worst().Subject)
      << "</summary><table><tr><th>Place</th><th>Code</th>"
         "<th>Cost</th><th>Addresses</th></tr>\n";
  for (const Finding *F : V.Reads)
    Out << "<tr><td class=\"place\">" << htmlText(displayLine(F->Where))
        << "</td><td class=\"place\">" << htmlText(R.Text.expression(F->Where))
        << "</td><td>" << (F->Read->Cost ? rounded(*F->Read->Cost) : "")
        << "</td><td>" << F->Read->Ways << "</td></tr>\n";
  Out << "</table></details>\n";
}

static void printFinding(raw_ostream &Out, const Finding &F,
                         ArrayRef<DivergentVariable> Tables, const Report &R) {
  Out << "<section class=\"finding " << enumName(F.Level)
      << "\"><p class=\"place\">" << htmlText(displayLine(F.Where)) << " · "
      << enumName(F.Level) << " · " << F.Check << "</p><h3>"
      << htmlText(F.Message) << "</h3>\n";
  printSource(Out, F.Where, R);
  if (F.Read && !F.Read->Lanes.empty())
    printLanes(Out, *F.Read);
  Out << "<ol>";
  for (const Note &N : F.Notes)
    Out << "<li>" << htmlText(N.Message) << " <span class=\"place\">"
        << htmlText(displayLine(N.Where)) << "</span></li>\n";
  Out << "</ol>";
  for (const Note &N : F.Advice)
    Out << "<p class=\"advice\">" << htmlText(N.Message)
        << " <span class=\"place\">" << htmlText(displayLine(N.Where))
        << "</span></p>\n";
  printDiff(Out, F, R);
  for (const DivergentVariable &V : Tables)
    if (F.Read && V.worst().Where == F.Where &&
        (V.worst().Subject == F.Subject ||
         (F.Read->IsAmbiguous && V.worst().Read->IsAmbiguous)))
      printOtherReads(Out, V, R);
  Out << "</section>\n";
}

void writeHtml(const Report &R, raw_ostream &Out) {
  std::vector<DivergentVariable> Tables = divergentVariables(R);
  Out << Head << "<p class=\"verdict\">" << verdictLine(R) << ".</p>\n<p>";
  if (std::vector<const Bank *> Banks = shownBanks(R); !Banks.empty())
    Out << "The fullest bank, of " << htmlText(bankName(*Banks[0], R.Code))
        << ", holds " << (Banks[0]->IsIncomplete ? "at least " : "")
        << grouped(Banks[0]->bytes()) << " of " << grouped(R.limitOf(*Banks[0]))
        << " bytes. ";
  Out << "All units together hold " << describeTotal(R) << ".</p>\n";
  printList(Out, "Not fully analysed", incompleteUnits(R));
  if (R.Baseline) {
    printList(Out, "Since the baseline",
              llvm::map_to_vector(R.Baseline->Banks, [&](const BankChange &C) {
                return describeChange(C, R);
              }));
    printList(Out, "Fixed since the baseline", R.Baseline->Fixed);
  }
  printTables(Out, Tables);
  printList(Out, "Next", nextSteps(R));
  if (!R.Findings.empty())
    Out << "<h2>Findings</h2>\n";
  std::set<Location> Anchored;
  for (const Finding &F : overviewOf(R)) {
    if (F.Read && Anchored.insert(F.Where).second)
      Out << "<a id=\"" << anchorOf(F.Where) << "\"></a>";
    printFinding(Out, F, Tables, R);
  }
  printBanks(Out, R);
  printList(Out, "Caveats", caveats(R, /*ListsAll=*/true));
  Out << "</body></html>\n";
}

} // namespace cmem
