//===- Repairs.h - Parsing again where only nvcc agrees ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// nvcc is lax about where a function may run: it merges the attributes of a
/// declaration and a definition, and lets either side name the other's
/// functions. Where Clang objects, the unit is parsed again with the functions
/// in question made `__host__ __device__`.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_PARSE_REPAIRS_H
#define CMEM_LIB_FRONTEND_PARSE_REPAIRS_H

#include "cmem/Support/LLVM.h"
#include "clang/Basic/Diagnostic.h"
#include "llvm/ADT/StringSet.h"
#include <map>
#include <set>

namespace clang {
class CompilerInstance;
class DeclContext;
class Sema;
class Token;
} // namespace clang

namespace cmem {

class Repairs {
public:
  /// Notes what would cure \p Info, if anything.
  void learnFrom(const clang::Diagnostic &Info);
  void learnFrom(const clang::DeclContext &Scope);
  /// Whether anything was learned since the last call.
  bool takeProgress() { return std::exchange(Progress, false); }

  void patchFiles(clang::CompilerInstance &Compiler) const;
  /// Must see each token as it is lexed.
  void onToken(const clang::Token &T, clang::Sema &Actions);

private:
  void force(StringRef Name) { Progress |= Forced.insert(Name).second; }

  llvm::StringSet<> Forced;
  /// The offsets of `__shared__` keywords to replace, by file.
  std::map<std::string, std::set<size_t>> SharedKeywords;
  bool Progress = false, SawSideError = false;
  bool AfterForcedName = false, InOperator = false, IsForcing = false,
       AfterDeclarator = false;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PARSE_REPAIRS_H
