//===- UnitAnalysis.h - One unit, as clang-tidy parsed it -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_TOOLS_CLANG_TIDY_PLUGIN_UNITANALYSIS_H
#define CMEM_TOOLS_CLANG_TIDY_PLUGIN_UNITANALYSIS_H

#include "cmem/Checks/Checks.h"
#include "cmem/Frontend/Summarize.h"

namespace cmem {

/// The work that all checks of one unit share.
class UnitAnalysis {
public:
  UnitAnalysis(clang::Preprocessor &PP, CheckOptions Options)
      : Options(std::move(Options)) {
    Watch.attach(PP);
  }

  /// Runs at the first call. \p IsHidden says which findings get no advice.
  ArrayRef<Finding> findings(clang::ASTContext &AST,
                             function_ref<bool(const Finding &)> IsHidden);
  /// What the user must know beside the findings. Only the first call has any.
  std::vector<std::string> takeProblems() {
    return std::exchange(Problems, {});
  }

private:
  UnitSummary describe(clang::ASTContext &AST) const;
  Error writeSummary() const;

  CheckOptions Options;
  SourceWatch Watch;
  Codebase Code;
  std::vector<Finding> Findings;
  std::vector<std::string> Problems;
};

} // namespace cmem

#endif // CMEM_TOOLS_CLANG_TIDY_PLUGIN_UNITANALYSIS_H
