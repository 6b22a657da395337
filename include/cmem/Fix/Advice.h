//===- Advice.h - The cure for a divergent read -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_FIX_ADVICE_H
#define CMEM_FIX_ADVICE_H

#include "cmem/Link/Linked.h"
#include "cmem/Model/Finding.h"

namespace cmem {

/// Gives the first read of each variable its advice and its fix. This comes
/// after suppression, so that a hidden finding takes neither with it.
void adviseOnReads(std::vector<Finding> &Findings, const Linked &Link);

} // namespace cmem

#endif // CMEM_FIX_ADVICE_H
