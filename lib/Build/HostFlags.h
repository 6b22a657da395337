//===- HostFlags.h - Switches of the host compiler --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BUILD_HOSTFLAGS_H
#define CMEM_LIB_BUILD_HOSTFLAGS_H

#include "cmem/Build/Flags.h"

namespace cmem {

/// Adds what \p Flag changes in the parse or in the predefined macros, or
/// records it as dropped. Does nothing for a flag that cannot matter.
void readHostSwitch(StringRef Flag, Flags &Into);

} // namespace cmem

#endif // CMEM_LIB_BUILD_HOSTFLAGS_H
