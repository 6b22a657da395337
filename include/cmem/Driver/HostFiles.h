//===- HostFiles.h - What C and C++ files do with constants -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_DRIVER_HOSTFILES_H
#define CMEM_DRIVER_HOSTFILES_H

#include "cmem/Model/Codebase.h"

namespace cmem {

/// Gives each use in \p Files to the unit that defines the variable. A file
/// that was not fully analysed adds an assumption instead.
void addHostFiles(Codebase &Code, ArrayRef<UnitSummary> Files);

} // namespace cmem

#endif // CMEM_DRIVER_HOSTFILES_H
