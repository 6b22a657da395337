//===- Dialect.h - nvcc's spellings, rewritten for Clang --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a file's text, and gives one that Clang reads as nvcc would the first.
/// Every rewrite keeps the length of the text, so lines and columns stay true.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_PARSE_DIALECT_H
#define CMEM_LIB_FRONTEND_PARSE_DIALECT_H

#include "cmem/Support/LLVM.h"

namespace cmem {

/// Stands for a lone `%` before a register's name in inline assembly.
constexpr char PercentStandIn = '`';

/// Stands for `__shared__` on a variable whose constructor Clang refuses.
inline constexpr StringRef SharedAnnotation = "cmem.shared";

/// The annotation that `__block_size__` expands to.
inline constexpr StringRef BlockSizeAnnotation = "cmem.block-size";

/// Joins `<< <` and `>> >` in launches, protects `%laneid` in assembly, and
/// moves an alias's alignment.
void rewriteUserSource(std::string &Text);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PARSE_DIALECT_H
