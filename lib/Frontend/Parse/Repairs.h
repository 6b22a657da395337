//===- Repairs.h - Parsing again where only nvcc agrees ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Makes Clang accept what nvcc does. nvcc is lax about where a function may
/// run: it merges the attributes of a declaration and a definition, and lets
/// either side name the other's functions. It also does without a `typename`,
/// and orders a pointer against 0. Where Clang objects, the unit is parsed
/// again with the functions made `__host__ __device__`, or with a token
/// replaced.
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
class Preprocessor;
class Sema;
class Token;
} // namespace clang

namespace cmem {

class Repairs {
public:
  /// Notes what would cure \p Info. Returns true if this parse will be whole.
  bool learnFrom(const clang::Diagnostic &Info);
  void learnFrom(const clang::DeclContext &Scope);
  /// Whether anything was learned since the last call.
  bool takeProgress() { return std::exchange(Progress, false); }

  /// The places of the errors that were undone since the last call.
  std::vector<clang::SourceLocation> takeRevived() {
    return std::exchange(Revived, {});
  }

  void patchFiles(clang::CompilerInstance &Compiler) const;
  void watch(clang::Preprocessor &PP) const;
  /// Must see each token as it is lexed.
  void onToken(const clang::Token &T, clang::Sema &Actions);

  /// A missing header may have declared the usual names of integer types.
  bool LacksHeaders = false;

  /// What replaces the token at some offset of a file.
  struct Patch {
    size_t Length;
    std::string Tokens;
  };

private:
  void patch(const clang::SourceManager &Sources, clang::SourceLocation Loc,
             size_t Length, const Twine &Tokens);
  void relaxScopes(const clang::Token &T, clang::Sema &Actions);
  void admitDeviceCall(const clang::Token &T, clang::Sema &Actions);
  void force(StringRef Name) { Progress |= Forced.insert(Name).second; }

  llvm::StringSet<> Forced;
  /// Those names, each with its type.
  std::map<std::string, StringRef> Aliases;
  std::map<std::string, std::map<size_t, Patch>> Patches;
  /// The name of a variable that Clang has just refused for its constructor.
  clang::SourceLocation Refused;
  std::vector<clang::SourceLocation> Revived;
  bool AfterParenthesis = false;
  /// The last token, if it is a name with no qualifier or object before it.
  const clang::IdentifierInfo *Unqualified = nullptr;
  bool AfterQualifier = false;
  bool Progress = false, SawSideError = false;
  bool AfterForcedName = false, InOperator = false, IsForcing = false,
       AfterDeclarator = false;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PARSE_REPAIRS_H
