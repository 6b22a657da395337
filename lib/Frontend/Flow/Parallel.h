//===- Parallel.h - OpenMP's regions ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_FLOW_PARALLEL_H
#define CMEM_LIB_FRONTEND_FLOW_PARALLEL_H

#include "Frontend/ParsedUnit.h"

namespace cmem::flow {

/// The parse ignores OpenMP's pragmas, so this reads them from the text.
class ParallelRegions {
public:
  ParallelRegions(ParsedUnit &Unit, const clang::FunctionDecl *F);
  /// Whether several threads of a team may run \p S at once.
  bool runs(const clang::Stmt *S) const;

private:
  void find(const clang::Stmt *S);

  Places &Where;
  /// Outermost first, each with whether the whole team runs it.
  SmallVector<std::pair<clang::SourceRange, bool>> Regions;
};

} // namespace cmem::flow

#endif // CMEM_LIB_FRONTEND_FLOW_PARALLEL_H
