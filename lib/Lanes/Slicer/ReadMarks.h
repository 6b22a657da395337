//===- ReadMarks.h - The accesses that may read the bank --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a simplified module, and marks each access that may read the bank.
/// Marked loads become volatile, so that later passes leave each where it was
/// written. The marks are stored in summaries, so their names are fixed.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_SLICER_READMARKS_H
#define CMEM_LIB_LANES_SLICER_READMARKS_H

#include "PointsTo.h"

namespace cmem::lanes {

/// Metadata on each access that may read the bank, and on
/// those whose value only goes to shared memory.
inline constexpr StringRef ReadMark = "cmem.read";
inline constexpr StringRef StagingMark = "cmem.staging";
/// On such an access and on a call, for each operand: the place of the
/// subscript that gave it, the number of the argument that it is a part of, or
/// null.
inline constexpr StringRef SubscriptMark = "cmem.subscript";

void markReads(llvm::Module &M, const SliceOptions &Options);

/// The subscript that chose what \p Read loads, in its function or in a caller.
/// \p Calls lead to it, innermost first. Null if it is the load's own.
const llvm::DILocation *subscriptOf(const llvm::Instruction &Read,
                                    ArrayRef<const llvm::CallBase *> Calls);

/// Null unless \p I is a load or a copy.
llvm::Value *addressRead(llvm::Instruction &I);
/// The pointers that \p I can write through, a callee's body aside.
SmallVector<llvm::Value *, 2> addressesWritten(llvm::Instruction &I,
                                               const PointsTo &Pointers);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_SLICER_READMARKS_H
