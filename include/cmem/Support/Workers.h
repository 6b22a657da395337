//===- Workers.h - Tasks in child processes -------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_SUPPORT_WORKERS_H
#define CMEM_SUPPORT_WORKERS_H

#include "cmem/Support/LLVM.h"

namespace cmem {

struct WorkerLimits {
  unsigned Jobs = 1;
  unsigned TimeoutSeconds = 600;
};

/// Runs tasks 0 to \p Count - 1, started in that order, in forked processes, so
/// that a crash or a hang loses one task. \p Work runs in a child and sees the
/// parent's memory as it was at the call. \p Done runs in the parent.
void runInWorkers(size_t Count, const WorkerLimits &Limits,
                  function_ref<std::string(size_t)> Work,
                  function_ref<void(size_t, Expected<std::string>)> Done);

} // namespace cmem

#endif // CMEM_SUPPORT_WORKERS_H
