//===- HostFiles.h - What C and C++ files do with constants -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the host files that were parsed, and gives each of their uses and
/// launches to the unit that defines the variable or the kernel. What fits no
/// unit, and a file that was not fully analysed, becomes a gap of the build.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LINK_HOSTFILES_H
#define CMEM_LINK_HOSTFILES_H

#include "cmem/Model/Codebase.h"

namespace cmem {

void addHostFiles(Codebase &Code, ArrayRef<HostFileSummary> Files);

} // namespace cmem

#endif // CMEM_LINK_HOSTFILES_H
