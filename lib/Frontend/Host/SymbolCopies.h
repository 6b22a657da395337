//===- SymbolCopies.h - What a copy to or from a symbol moves ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_HOST_SYMBOLCOPIES_H
#define CMEM_LIB_FRONTEND_HOST_SYMBOLCOPIES_H

#include "HostValues.h"

namespace cmem {

struct SymbolSite {
  /// Of a function that takes a symbol.
  const clang::CallExpr *Call;
  const clang::ValueDecl *Within;
  /// Null if the symbol is no variable of the device.
  const clang::VarDecl *Variable;
  /// The call that handed the symbol to Within. If null, any may run it.
  const HostValues::Frame *Entered;
};

/// Fills in all of \p Into but what it says of the symbol. Returns false if a
/// test keeps the call from running.
bool describeCopy(ParsedUnit &Unit, HostValues &Values, const SymbolSite &Site,
                  SymbolCall &Into);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_HOST_SYMBOLCOPIES_H
