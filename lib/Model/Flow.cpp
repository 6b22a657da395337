//===- Flow.cpp - Host functions as graphs --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Model/Flow.h"

using namespace llvm;

namespace cmem {

bool HostFunction::isWellFormed() const {
  return !Blocks.empty() && all_of(Blocks, [&](const FlowBlock &Block) {
    return (!Block.IsLoop || Block.Next.size() == 2) &&
           all_of(Block.Next, [&](unsigned To) { return To < Blocks.size(); });
  });
}

static void visitGlobals(const Step &S, ArrayRef<Term> Terms,
                         function_ref<void(const Step &, const Term &)> Visit) {
  for (const Term &T : Terms) {
    if (T.What == Term::Global)
      Visit(S, T);
    visitGlobals(S, T.Parts, Visit);
  }
}

void HostFunction::forEachGlobal(
    function_ref<void(const Step &, const Term &)> Visit) const {
  for (const FlowBlock &Block : Blocks)
    for (const Step &S : Block.Steps)
      visitGlobals(S, S.Arguments, Visit);
}

} // namespace cmem
