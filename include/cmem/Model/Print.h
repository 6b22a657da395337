//===- Print.h - Summaries and reads as text --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// For tests and for whoever debugs the analysis. The text is no stable format.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_PRINT_H
#define CMEM_MODEL_PRINT_H

#include "cmem/Model/Read.h"
#include "cmem/Model/Unit.h"

namespace cmem {

llvm::raw_ostream &operator<<(llvm::raw_ostream &OS, const Location &Where);
llvm::raw_ostream &operator<<(llvm::raw_ostream &OS, const UnitSummary &Unit);
llvm::raw_ostream &operator<<(llvm::raw_ostream &OS, const LaneRead &Read);

raw_ostream &operator<<(raw_ostream &OS, const Step &S);
raw_ostream &operator<<(raw_ostream &OS, const HostFunction &F);

} // namespace cmem

#endif // CMEM_MODEL_PRINT_H
