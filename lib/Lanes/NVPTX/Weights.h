//===- Weights.h - What an instruction becomes on a GPU ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes one instruction that is no call of a function with a body, and gives
/// roughly how many machine instructions a warp executes for it.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_NVPTX_WEIGHTS_H
#define CMEM_LIB_LANES_NVPTX_WEIGHTS_H

namespace llvm {
class Instruction;
} // namespace llvm

namespace cmem::lanes {

double weightOf(const llvm::Instruction &I);

/// By a load or a copy.
double bytesMoved(const llvm::Instruction &I);

/// The loads of the constant bank that a load or a copy takes.
double constantLoadsOf(const llvm::Instruction &I);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_NVPTX_WEIGHTS_H
