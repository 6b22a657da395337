//===- Gcc.h - How GCC's preprocessor differs -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a version of GCC, and gives what its preprocessor says where Clang
/// 22's says otherwise. The tables were measured with GCC 9 to 15 on x86-64,
/// and utils/differential/check_macros.py holds them against an installed one.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_PARSE_GCC_H
#define CMEM_LIB_FRONTEND_PARSE_GCC_H

#include "cmem/Support/LLVM.h"
#include <map>

namespace clang {
class LangOptions;
class Preprocessor;
} // namespace clang

namespace cmem {

/// The predefined macros that differ from Clang's. An empty value says that GCC
/// has no such macro.
std::map<std::string, std::string>
macrosOfGcc(unsigned Major, const clang::LangOptions &Language);

/// Whether \p Name is a predefined macro of Clang's that neither GCC has nor a
/// header needs.
bool isIdleMacro(StringRef Name);

/// The operators such as `__has_attribute` that both compilers have.
SmallVector<StringRef> questionsOfGcc(unsigned Major);

/// The value of `Question(Name)`.
unsigned answerOfGcc(StringRef Question, StringRef Name, unsigned Major,
                     clang::Preprocessor &PP);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PARSE_GCC_H
