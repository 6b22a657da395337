//===- Outputs.h - What a run writes and says -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a finished report, and gives the files, the text and the exit status.
/// No output replaces a source, an input, or another output.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_DRIVER_OUTPUTS_H
#define CMEM_LIB_DRIVER_OUTPUTS_H

#include "cmem/Driver/Run.h"

namespace cmem {

/// Fails if an output would replace a source, one of \p Inputs, or another.
Error checkOutputs(const Invocation &Request, ArrayRef<std::string> Inputs);

/// Writes the reports and the fixes, and sets the status.
Error deliver(const Report &R, const Invocation &Request, RunResult &Into);

} // namespace cmem

#endif // CMEM_LIB_DRIVER_OUTPUTS_H
