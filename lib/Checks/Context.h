//===- Context.h - What a check can see -------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_CHECKS_CONTEXT_H
#define CMEM_LIB_CHECKS_CONTEXT_H

#include "cmem/Checks/Checks.h"
#include "cmem/Checks/Copies.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/SetVector.h"

namespace cmem {

class CheckContext {
public:
  CheckContext(const Codebase &Code, const Banks &Laid,
               ArrayRef<CheckOptions> Options)
      : Code(Code), Laid(Laid), Options(Options), Variables(Code) {}

  /// The result is valid until the next call.
  Finding &report(Severity Level, const Location &Where,
                  ArrayRef<unsigned> Units, const Variable *About,
                  const Twine &Message) {
    return Findings.emplace_back(Finding{Level, Where, Message.str(), Units,
                                         About ? About->Name : "", About});
  }
  std::string unitName(unsigned Unit) const {
    return displayPath(Code.Units[Unit].File);
  }

  const Codebase &Code;
  const Banks &Laid;
  ArrayRef<CheckOptions> Options;
  Copies Variables;
  std::vector<Finding> Findings;
};

void checkBudget(CheckContext &Context);
void checkTotal(CheckContext &Context);
void checkDivergentRead(CheckContext &Context);
void checkDivergentParameter(CheckContext &Context);
void checkUnfilled(CheckContext &Context);
void checkUnused(CheckContext &Context);
void checkDuplicate(CheckContext &Context);
void checkSymbolCall(CheckContext &Context);
void checkHostAccess(CheckContext &Context);

/// How to take \p V out of the bank: the one wording that all advice shares.
std::string adviseMoving(const Variable &V,
                         StringRef Declaration = "__device__");

} // namespace cmem

#endif // CMEM_LIB_CHECKS_CONTEXT_H
