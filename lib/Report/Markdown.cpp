//===- Markdown.cpp - A summary for a job or a review ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formats.h"

namespace cmem {

/// GitHub drops a job summary that exceeds 1 MB.
constexpr size_t MaxItems = 200;

static std::string markdownText(StringRef Text) {
  std::string Result;
  for (char C : validText(Text)) {
    if (StringRef("<>&\r\n").contains(C))
      Result += "&#" + std::to_string(C) + ";";
    else
      Result += (StringRef("\\`*_[]|~#!@$").contains(C) ? "\\" : "") +
                std::string(1, C);
  }
  return Result;
}

template <class T>
static void printItems(raw_ostream &Out, StringRef Heading,
                       const std::vector<T> &Items,
                       function_ref<void(const T &)> Print) {
  if (Items.empty())
    return;
  Out << "\n" << Heading << "\n";
  for (const T &Item : ArrayRef(Items).take_front(MaxItems))
    Print(Item);
  if (Items.size() > MaxItems)
    Out << "\nAnd " << grouped(Items.size() - MaxItems) << " more.\n";
}

void writeMarkdown(const Report &R, raw_ostream &Out) {
  auto Bullet = [&](const std::string &Text) {
    Out << "- " << markdownText(Text) << "\n";
  };
  Out << "## Constant memory\n\n"
      << verdictLine(R) << ". All units together hold " << describeTotal(R)
      << ".\n";
  printItems<std::string>(Out, "### Not fully analysed\n", incompleteUnits(R),
                          Bullet);
  if (R.Baseline) {
    printItems<BankChange>(
        Out, "### Since the baseline\n", R.Baseline->Banks,
        [&](const BankChange &Change) { Bullet(describeChange(Change, R)); });
    printItems<std::string>(Out, "### Fixed since the baseline\n",
                            R.Baseline->Fixed, Bullet);
  }

  printItems<DivergentVariable>(
      Out,
      "### Divergent reads, worst first\n\n| Variable | Impact | Cost | Reads "
      "| Addresses |\n|---|---|--:|--:|--:|",
      divergentVariables(R), [&](const DivergentVariable &V) {
        Out << "| "
            << markdownText(V.worst().Subject + ", " + displayLine(V.Where))
            << " | " << enumName(V.cost().Level) << " | "
            << describeCost(V.cost()) << " | " << grouped(V.Reads.size())
            << " | " << V.Addresses << " |\n";
      });
  std::vector<Finding> Worst =
      R.Verbosity == Detail::Normal ? overviewOf(R) : R.Findings;
  llvm::stable_sort(Worst, [](const Finding &A, const Finding &B) {
    return A.Level > B.Level;
  });
  printItems<Finding>(Out, "### Findings\n", Worst, [&](const Finding &F) {
    Out << "- **" << enumName(F.Level) << "** "
        << markdownText(displayLine(F.Where) + ": " + F.Message) << " (`"
        << F.Check << "`)\n";
    for (const Note &N : F.allNotes())
      Out << "  - " << markdownText(displayLine(N.Where) + ": " + N.Message)
          << "\n";
  });
  printItems<const Bank *>(
      Out, "### Banks\n\n| Bank | Bytes | Free | Largest |\n|---|--:|--:|---|",
      shownBanks(R), [&](const Bank *B) {
        std::vector<std::string> Largest;
        for (const Occupant &O : occupantsOf(B->last()))
          Largest.push_back(O.Var->Name + " " + grouped(O.Bytes));
        Out << "| " << markdownText(bankTitle(*B, R.Code)) << " | "
            << grouped(B->bytes()) << " | " << freeBytes(*B, R) << " | "
            << markdownText(listed(Largest)) << " |\n";
      });
  printItems<std::string>(Out, "### Caveats\n",
                          caveats(R, R.Verbosity == Detail::Verbose), Bullet);
}

} // namespace cmem
