//===- NvccMacros.h - The macros by which code knows nvcc -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_NVCCMACROS_H
#define CMEM_FRONTEND_NVCCMACROS_H

namespace clang {
class Preprocessor;
} // namespace clang

namespace cmem {

/// Makes `__NVCC__` and the version's macros visible to all but the toolkit's
/// headers, which would use built-ins that only nvcc has.
void defineNvccMacros(clang::Preprocessor &PP, unsigned Major, unsigned Minor);

/// Inferred directories are searched last, so that they hide no system header.
/// This makes their headers the user's own all the same.
void adoptInferredDirectories(clang::Preprocessor &PP);

} // namespace cmem

#endif // CMEM_FRONTEND_NVCCMACROS_H
