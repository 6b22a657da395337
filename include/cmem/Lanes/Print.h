//===- Print.h - Slices and lane values as text -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// For tests and for whoever debugs the analysis. The text is no stable format.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LANES_PRINT_H
#define CMEM_LANES_PRINT_H

#include "cmem/Lanes/Reads.h"

namespace cmem {

/// The IR of \p Parts, linked.
Error printSlice(ArrayRef<ProgramPart> Parts, llvm::raw_ostream &OS);

/// For each launch of each kernel: its IR, with the last value that each
/// instruction has in a warp that stands for all.
Error printLaneValues(ArrayRef<ProgramPart> Parts, llvm::raw_ostream &OS);

} // namespace cmem

#endif // CMEM_LANES_PRINT_H
