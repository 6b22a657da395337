//===- Modules.h - OpenCL programs and NVPTX IR -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Two front ends that get a whole LLVM module, and need no AST after that.
/// Each gives a unit summary, with a gap if it could not.
///
///   OpenCL.cpp -> OpenCLBank.cpp, OpenCLBuiltins.cpp -+-> Describe.cpp
///   IrFiles.cpp --------------------------------------+
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_MODULES_H
#define CMEM_FRONTEND_MODULES_H

#include "cmem/Build/Project.h"

namespace cmem {

/// These may crash on hostile input, so they belong in a worker process.
UnitSummary readOpenCL(const Unit &U);
UnitSummary readIr(const Unit &U);

} // namespace cmem

#endif // CMEM_FRONTEND_MODULES_H
