//===- Preludes.h - Choosing the headers to precompile ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_PRELUDES_H
#define CMEM_FRONTEND_PRELUDES_H

#include "cmem/Frontend/Session.h"
#include "cmem/Support/Workers.h"

namespace cmem {

/// Adds to \p Preludes what enough of the parses of \p Records can share.
void addPreludes(std::vector<Prelude> &Preludes, const Project &P,
                 ArrayRef<const UnitRecord *> Records, bool TakesShortcuts,
                 const WorkerLimits &Limits);

} // namespace cmem

#endif // CMEM_FRONTEND_PRELUDES_H
