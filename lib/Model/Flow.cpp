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

bool HostFunction::mayBeConcurrent() const {
  return any_of(Blocks, [](const FlowBlock &Block) {
    return any_of(Block.Steps, [](const Step &S) {
      return S.IsParallel ||
             is_contained(
                 {Step::Spawn, Step::TransferAsync, Step::BeginCapture},
                 S.What) ||
             (S.What == Step::Launch && S.Arguments.size() > 1 &&
              (S.Arguments[1].What != Term::Literal || S.Arguments[1].Number));
    });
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

void FlowBlock::forEachGlobal(
    function_ref<void(const Step &, const Term &)> Visit) const {
  for (const Step &S : Steps)
    visitGlobals(S, S.Arguments, Visit);
}

} // namespace cmem
