//===- GitHub.cpp - Annotations for GitHub Actions ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Facts.h"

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
        << ",line=" << Where.Line << ",col=" << Where.Column << ",";
  Out << "title=" << Title << "::" << escaped(Message, "%\r\n") << "\n";
}

void writeGitHub(const Report &R, raw_ostream &Out) {
  for (const Finding &F : R.Findings)
    annotate(Out, F.Level == Severity::Remark ? "notice" : enumName(F.Level),
             F.Where, F.Check, messageWithNotes(F));
  for (unsigned Unit : R.incompleteUnits())
    annotate(Out, R.isExcused(Unit) ? "warning" : "error",
             {R.Code.Units[Unit].File, 1, 1}, "cmem-tidy",
             describeGap(R.Code.Units[Unit]));
  if (R.Baseline)
    for (const BankChange &Change : R.Baseline->Banks)
      annotate(Out, "notice", {}, "Constant memory", describeChange(Change, R));
}

} // namespace cmem
