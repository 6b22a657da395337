//===- Html.cpp - One page, with no script and no link --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formats.h"
#include "llvm/Support/Format.h"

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
td:nth-child(n+3), th:nth-child(n+3) { text-align: right; white-space: nowrap; }
</style></head><body>
<h1>Constant memory report</h1>
)";

static std::string escaped(StringRef Text) {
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
    Out << "<li>" << escaped(Item) << "</li>\n";
  Out << "</ul>\n";
}

static void printBank(raw_ostream &Out, const Bank &B, const Report &R) {
  const Layout &L = B.last();
  uint64_t Limit = R.limitOf(B), End = 0;
  auto Share = [&](uint64_t Bytes) {
    return llvm::format("%.4f%%",
                        100 * double(Bytes) / double(std::max(L.Bytes, Limit)));
  };
  Out << "<section class=\"bank"
      << (B.fits() != false && L.Bytes <= Limit ? "" : " error") << "\"><h3>"
      << escaped(bankTitle(B, R.Code)) << "</h3><p>" << grouped(L.Bytes)
      << " of " << grouped(Limit) << " bytes, "
      << (L.Bytes > Limit ? grouped(L.Bytes - Limit) + " over"
                          : freeBytes(B, R) + " free")
      << "</p>\n<div class=\"map\">";

  std::string Rows;
  auto Add = [&](const std::string &Class, const std::string &Style,
                 const std::string &Name, StringRef Place, uint64_t Bytes) {
    Out << "<span class=\"" << Class << "\" style=\"width:" << Share(Bytes)
        << ";" << Style << "\" title=\"" << escaped(Name) << ": "
        << counted(Bytes, "byte") << "\">" << escaped(Name) << "</span>";
    llvm::raw_string_ostream(Rows)
        << "<tr><td><span class=\"swatch " << Class << "\" style=\"" << Style
        << "\"></span>" << escaped(Name) << "</td><td class=\"place\">"
        << escaped(Place) << "</td><td>" << grouped(End) << "</td><td>"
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
  Out << "</div>\n<details" << (2 * L.Bytes >= Limit ? " open" : "")
      << "><summary>" << counted(L.Slots.size(), "variable")
      << "</summary><table><tr><th>Variable</th><th>Defined "
         "at</th><th>Offset</th><th>Bytes</th></tr>\n"
      << Rows << "</table></details></section>\n";
}

static void printSource(raw_ostream &Out, const Location &Where,
                        const Report &R) {
  StringRef Line = R.Text.line(Where), Rest = Line.substr(Where.Column - 1);
  unsigned Length = R.Text.extent(Where);
  Out << "<pre>" << Where.Line << " | " << escaped(Line.drop_back(Rest.size()))
      << "<mark>" << escaped(Rest.take_front(Length)) << "</mark>"
      << escaped(Rest.substr(Length)) << "</pre>\n";
}

static void printLanes(raw_ostream &Out, const Divergence &Read) {
  Out << "<div class=\"lanes\">";
  for (auto [Lane, Group] : llvm::enumerate(Read.Lanes))
    Out << "<span title=\"lane " << Lane
        << (Group ? "\" class=\"hue\" style=\"" + hue(Group) + "\">" +
                        std::to_string(Group)
                  : "\" class=\"idle\">–")
        << "</span>";
  Out << "</div><p class=\"place\">Lanes 0 to 31. Those with one number share "
         "an address"
      << (Read.DependsOnData ? "; the data may make more of them agree" : "")
      << ".</p>\n";
}

static void printFinding(raw_ostream &Out, const Finding &F, const Report &R) {
  Out << "<section class=\"finding " << enumName(F.Level)
      << "\"><p class=\"place\">" << escaped(displayLine(F.Where)) << " · "
      << enumName(F.Level) << " · " << F.Check << "</p><h3>"
      << escaped(F.Message) << "</h3>\n";
  printSource(Out, F.Where, R);
  if (F.Read && !F.Read->Lanes.empty())
    printLanes(Out, *F.Read);
  Out << "<ol>";
  for (const Note &N : F.Notes)
    Out << "<li>" << escaped(N.Message) << " <span class=\"place\">"
        << escaped(displayLine(N.Where)) << "</span></li>\n";
  Out << "</ol>";
  for (const Note &N : F.Advice)
    Out << "<p class=\"advice\">" << escaped(N.Message)
        << " <span class=\"place\">" << escaped(displayLine(N.Where))
        << "</span></p>\n";
  Out << "</section>\n";
}

void writeHtml(const Report &R, raw_ostream &Out) {
  Out << Head << "<p>" << verdictLine(R) << ". All units together hold "
      << counted(R.Laid.Total, "byte")
      << "; the limit holds for each bank.</p>\n";
  printList(Out, "Not fully analysed", incompleteUnits(R));
  if (R.Baseline) {
    printList(Out, "Since the baseline",
              llvm::map_to_vector(R.Baseline->Banks, [&](const BankChange &C) {
                return describeChange(C, R);
              }));
    printList(Out, "Fixed since the baseline", R.Baseline->Fixed);
  }
  Out << "<h2>Banks</h2>\n"
      << (R.Laid.Total ? "" : "<p>No unit has constant memory.</p>\n");
  for (const Bank *B : shownBanks(R))
    printBank(Out, *B, R);
  if (!R.Findings.empty())
    Out << "<h2>Findings</h2>\n";
  for (const Finding &F : R.Findings)
    printFinding(Out, F, R);
  printList(Out, "Caveats", caveats(R, /*ListsAll=*/true));
  Out << "</body></html>\n";
}

} // namespace cmem
