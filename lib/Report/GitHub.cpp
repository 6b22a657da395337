//===- GitHub.cpp - Annotations for GitHub Actions ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formats.h"

namespace cmem {

static std::string escaped(StringRef Text, StringRef Special) {
  std::string Result;
  for (char C : validText(Text))
    Result += Special.contains(C) ? "%" + llvm::toHex(StringRef(&C, 1))
                                  : std::string(1, C);
  return Result;
}

static void annotate(raw_ostream &Out, StringRef Level, const Location &Where,
                     StringRef Title, StringRef Message) {
  Out << "::" << Level << " ";
  if (!Where.File.empty())
    Out << "file=" << escaped(checkoutPath(Where.File), "%\r\n:,")
        << ",line=" << std::max(Where.Line, 1U)
        << ",col=" << std::max(Where.Column, 1U) << ",";
  Out << "title=" << Title << "::" << escaped(Message, "%\r\n") << "\n";
}

void writeGitHub(const Report &R, raw_ostream &Out) {
  std::vector<Finding> Findings =
      R.Verbosity == Detail::Normal ? overviewOf(R) : R.Findings;
  // GitHub shows only the first ten of a step.
  for (Severity Level :
       {Severity::Error, Severity::Warning, Severity::Remark}) {
    StringRef Name = Level == Severity::Remark ? "notice" : enumName(Level);
    // --warnings-as-errors may have made many errors beside an overflow.
    for (bool Overflows : {true, false}) {
      for (const Finding &F : Findings)
        if (F.Level == Level && F.IsOverflow == Overflows)
          annotate(Out, Name, F.Where, F.Check,
                   messageWithNotes(F) +
                       (Level == Severity::Error && !Overflows
                            ? "\nTo pass, " + waysToGreen(R) + "."
                            : ""));
      for (const ReportedGap *G : leadingGaps(R))
        if (Level == (G->Fails  ? Severity::Error
                      : G->Unit ? Severity::Warning
                                : Severity::Remark) &&
            Overflows == G->Unit.has_value())
          annotate(Out, Name, placeOf(*G, R), "cmem-tidy", describeGap(*G, R));
    }
  }
  if (R.Baseline)
    for (const BankChange &Change : R.Baseline->Banks)
      annotate(Out, "notice", {}, "Constant memory", describeChange(Change, R));
}

} // namespace cmem
