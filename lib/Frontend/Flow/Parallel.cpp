//===- Parallel.cpp - OpenMP's regions ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Parallel.h"

using namespace clang;

namespace cmem::flow {

ParallelRegions::ParallelRegions(ParsedUnit &Unit, const FunctionDecl *F)
    : Where(Unit.Where) {
  const SourceManager &Sources = Where.sources();
  if (Sources
          .getBufferData(
              Sources.getFileID(Sources.getExpansionLoc(F->getEndLoc())))
          .contains("pragma omp"))
    find(F->getBody());
}

void ParallelRegions::find(const Stmt *S) {
  if (!S || S->getBeginLoc().isInvalid())
    return;
  SourceLocation Begin = Where.sources().getExpansionLoc(S->getBeginLoc());
  SmallVector<StringRef> Words;
  for (const RawToken &T :
       llvm::reverse(Where.tokensOf(Where.sources().getFileID(Begin))
                         .take_front(Where.tokenAt(Begin)))) {
    if (T.Directive.empty())
      break;
    Words.push_back(T.Text);
  }
  auto Says = [&](StringRef Word) { return llvm::is_contained(Words, Word); };
  bool IsSerial = llvm::any_of(
      ArrayRef<StringRef>{"critical", "single", "master", "masked", "ordered"},
      Says);
  if (Says("omp") && (IsSerial || Says("parallel")))
    Regions.emplace_back(S->getSourceRange(), !IsSerial);
  if (!isa<Expr>(S))
    for (const Stmt *Child : S->children())
      find(Child);
}

bool ParallelRegions::runs(const Stmt *S) const {
  for (auto [Range, IsParallel] : llvm::reverse(Regions))
    if (Where.isWithin(S->getBeginLoc(), Range))
      return IsParallel;
  return false;
}

} // namespace cmem::flow
