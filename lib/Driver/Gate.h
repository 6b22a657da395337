//===- Gate.h - From a Codebase to an exit status ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_DRIVER_GATE_H
#define CMEM_LIB_DRIVER_GATE_H

#include "cmem/Driver/Run.h"

namespace cmem {

/// Runs the checks, hides what the user has hidden, and writes all output.
Expected<ExitStatus> judge(const Codebase &Code, ArrayRef<std::string> Focus,
                           ArrayRef<const FileSettings *> OfUnits,
                           const Settings &Configured,
                           const Invocation &Request);

} // namespace cmem

#endif // CMEM_LIB_DRIVER_GATE_H
