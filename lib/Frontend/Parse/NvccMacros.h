//===- NvccMacros.h - The macros by which code knows nvcc -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_PARSE_NVCCMACROS_H
#define CMEM_LIB_FRONTEND_PARSE_NVCCMACROS_H

#include "Frontend/IncludeStack.h"
#include "llvm/ADT/StringRef.h"

namespace clang {
class MacroInfo;
class Preprocessor;
} // namespace clang

namespace cmem {

/// A macro that no file defines.
clang::MacroInfo *makeMacro(clang::Preprocessor &PP, llvm::StringRef Body);

/// Shows the macros of nvcc and its host compiler to all but the toolkit's and
/// the platform's headers, which would use built-ins that Clang lacks.
void defineNvccMacros(clang::Preprocessor &PP, IncludeStack &Stack,
                      unsigned Major, unsigned Minor);

/// Inferred directories are searched last, so that they hide no system header.
/// This makes their headers the user's own all the same.
void adoptInferredDirectories(clang::Preprocessor &PP);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PARSE_NVCCMACROS_H
