//===- SecondLayout.h - What nvlink does when a bank overflows --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BANK_SECONDLAYOUT_H
#define CMEM_LIB_BANK_SECONDLAYOUT_H

#include "cmem/Bank/Bank.h"

namespace cmem {

/// Sets B.Second, or B.Fatal if nvlink would crash.
void layOutAgain(Bank &B, const Codebase &Code, ArrayRef<PassRef> Passes);

} // namespace cmem

#endif // CMEM_LIB_BANK_SECONDLAYOUT_H
