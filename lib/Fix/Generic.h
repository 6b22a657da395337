//===- Generic.h - A generic load at the costly reads -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Leaves a table in the bank, and hides that from the compiler where lanes
/// index it. A generic load serves all lanes at once, and the other reads stay
/// constant.
///
///     terms[in[t]]   ->   terms_generic()[in[t]]
///
/// The function follows the table's declaration, and returns the table through
/// an empty `asm`. Nothing about the table changes, so unseen code cannot
/// disagree.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FIX_GENERIC_H
#define CMEM_LIB_FIX_GENERIC_H

#include "cmem/Link/Linked.h"
#include "cmem/Model/Finding.h"

namespace cmem {

/// \p Reads are the findings about one table, and \p Declared its copies.
Fix loadGenerically(ArrayRef<const Finding *> Reads, ArrayRef<Copy> Declared,
                    const Codebase &Code);

/// "model.weights", if the reads index just that member. Else the table's name.
std::string indexedPart(ArrayRef<const Finding *> Reads,
                        ArrayRef<Copy> Declared);

} // namespace cmem

#endif // CMEM_LIB_FIX_GENERIC_H
