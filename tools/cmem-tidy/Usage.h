//===- Usage.h - Options and help -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the command line as LLVM has parsed it. A flag that is ignored in
/// silence can leave a gate green for the wrong reason.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_TOOLS_CMEM_TIDY_USAGE_H
#define CMEM_TOOLS_CMEM_TIDY_USAGE_H

#include "cmem/Driver/Run.h"

namespace cmem {

Error checkCombination(const Invocation &Request);

/// A warning for each flag that was given and has no effect.
std::vector<std::string> findIdleFlags(const Invocation &Request);

} // namespace cmem

#endif // CMEM_TOOLS_CMEM_TIDY_USAGE_H
