//===- Parameters.h - By-value parameters, as nvcc has them -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a simplified module. In each marked kernel, inlines the calls that get
/// a by-value parameter and removes the copies of it that are only read, as
/// nvcc does. Then says what is left, and marks the parameters that are read in
/// place.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_PARAMETERS_PARAMETERS_H
#define CMEM_LIB_LANES_PARAMETERS_PARAMETERS_H

#include "cmem/Lanes/Slice.h"

namespace cmem::lanes {

std::vector<ParameterUse>
examineParameters(llvm::Module &M, const SliceOptions &Options, Locator Locate);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_PARAMETERS_PARAMETERS_H
