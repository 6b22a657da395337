//===- OpenCL.h - OpenCL as NVIDIA's driver builds it -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_OPENCL_OPENCL_H
#define CMEM_LIB_FRONTEND_OPENCL_OPENCL_H

#include "Frontend/IR/Describe.h"

namespace cmem::modules {

/// Lists what the driver puts in the bank, in its order, and then the kernels'
/// `__constant` arguments, which take no room. Must run before the built-ins
/// are translated. \p Defined has the external definitions, in source order.
void listOpenCLVariables(LoadedModule &P, ArrayRef<std::string> Defined);

/// Replaces calls of built-in functions by what they are on NVPTX.
void translateOpenCLBuiltins(llvm::Module &M);

} // namespace cmem::modules

#endif // CMEM_LIB_FRONTEND_OPENCL_OPENCL_H
