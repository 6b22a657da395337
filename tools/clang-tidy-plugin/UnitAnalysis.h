//===- UnitAnalysis.h - Work that the checks share --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes clang-tidy's parse, and gives the report that the program would, if
/// this were the only unit that it could see.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_TOOLS_CLANG_TIDY_PLUGIN_UNITANALYSIS_H
#define CMEM_TOOLS_CLANG_TIDY_PLUGIN_UNITANALYSIS_H

#include "cmem/Frontend/Observer.h"
#include "cmem/Report/Report.h"

namespace cmem {

class UnitAnalysis {
public:
  UnitAnalysis(clang::Preprocessor &PP, CheckOptions Options)
      : Options(std::move(Options)), Parse(PP, this->Options.Rules) {}

  /// Does the work at the first call, and only then returns true.
  bool finish(clang::ASTContext &AST);

  /// Null if it could not be made.
  std::unique_ptr<Report> Result;
  std::vector<std::string> Problems;

private:
  CheckOptions Options;
  Observer Parse;
  Codebase Code;
};

} // namespace cmem

#endif // CMEM_TOOLS_CLANG_TIDY_PLUGIN_UNITANALYSIS_H
