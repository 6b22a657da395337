//===- Context.h - What a check can see -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A check takes the link, its banks and each unit's options, and gives
/// findings. It opens no file and knows no other check. Where unseen code could
/// change its answer, it calls doubt in place of report.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_CHECKS_CONTEXT_H
#define CMEM_LIB_CHECKS_CONTEXT_H

#include "cmem/Checks/Checks.h"
#include "cmem/Link/Linked.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/SetVector.h"

namespace cmem {

class CheckContext {
public:
  CheckContext(const Linked &Link, const Banks &Laid,
               ArrayRef<CheckOptions> Options)
      : Link(Link), Code(Link.Code), Laid(Laid), Options(Options) {}

  /// The result is valid until the next call.
  Finding &report(Severity Level, const Location &Where,
                  ArrayRef<unsigned> Units, const Variable *About,
                  const Twine &Message) {
    return Findings.emplace_back(Finding{Level, Where, Message.str(), Units,
                                         About ? About->Name : "", About});
  }
  /// In place of a finding that \p Unseen could make wrong. \p Question follows
  /// the variable's name.
  void doubt(ArrayRef<unsigned> Units, const Variable &About,
             StringRef Question, const Gap &Unseen) {
    // Any other gap is reported as it is.
    if (Unseen.isLatent() && Link.seesAllUnits())
      report(Severity::Remark, About.Where, Units, &About,
             "whether " + quote(About.Name) + " " + Question + ": " +
                 Unseen.Message)
          .Undecided = Gap::UndecidedFinding;
  }

  std::string unitName(unsigned Unit) const {
    return displayPath(Code.Units[Unit].File) + Code.Units[Unit].Part;
  }

  const Linked &Link;
  const Codebase &Code;
  const Banks &Laid;
  ArrayRef<CheckOptions> Options;
  std::vector<Finding> Findings;
};

void checkBudget(CheckContext &Context);
void checkTotal(CheckContext &Context);
void checkDivergentRead(CheckContext &Context);
void checkDivergentParameter(CheckContext &Context);
void checkParameterCopy(CheckContext &Context);
void checkParameterSize(CheckContext &Context);
void checkUnfilled(CheckContext &Context);
void checkUniformWalk(CheckContext &Context);
void checkUnused(CheckContext &Context);
void checkDuplicate(CheckContext &Context);
void checkSymbolCall(CheckContext &Context);
void checkHostAccess(CheckContext &Context);
void checkDeviceWrite(CheckContext &Context);
void checkUploadOrder(CheckContext &Context);

/// The name in a check's row.
StringRef nameOf(void (*Run)(CheckContext &));

} // namespace cmem

#endif // CMEM_LIB_CHECKS_CONTEXT_H
