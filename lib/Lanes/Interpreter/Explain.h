//===- Explain.h - Notes from a read back to its cause ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the chain of causes that a lane value carries, a call stack or a
/// launch, and gives the notes of a finding. Steps outside the user's files are
/// placed at the user's nearest line.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_INTERPRETER_EXPLAIN_H
#define CMEM_LIB_LANES_INTERPRETER_EXPLAIN_H

#include "LinkedSlices.h"

namespace cmem::lanes {

/// The name of the function that \p Where is in.
std::string functionAt(const llvm::DILocation &Where);

std::vector<Note> explainCause(LinkedSlices &P, const Location &Read,
                               const Cause *Why);

/// \p Stack holds the read, then each call that leads to it.
std::vector<Note> explainCalls(LinkedSlices &P,
                               ArrayRef<const llvm::DILocation *> Stack);

Note explainLaunch(const LaunchShape &Shape);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_INTERPRETER_EXPLAIN_H
