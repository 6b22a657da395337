//===- Counts.h - How many bytes a symbol call copies -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_HOST_COUNTS_H
#define CMEM_LIB_FRONTEND_HOST_COUNTS_H

#include "SymbolCopies.h"

namespace cmem {

/// Sets the count and the offset of \p Into, for the caller that copies most,
/// or else the most that a guard allows. Returns false if no caller reaches the
/// call.
bool findCount(ParsedUnit &Unit, HostValues &Values, const SymbolSite &Site,
               SymbolCall &Into);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_HOST_COUNTS_H
