//===- Holders.h - A local that keeps an address ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_DEVICE_HOLDERS_H
#define CMEM_LIB_FRONTEND_DEVICE_HOLDERS_H

#include "AccessPath.h"

namespace cmem {

/// The uses of a local after `p = table;`, `view.p = table;` or
/// `View view{table};` that are sure to meet that address.
struct Holder {
  /// The mentions of the pointer itself.
  SmallVector<const clang::Expr *> Pointers;
  /// The launches that pass a copy of the object around it.
  SmallVector<const clang::CallExpr *> Launches;
};

/// Empty unless \p Path ends in such a statement of \p Within, and nothing else
/// can change the pointer.
Holder holderOf(const AccessPath &Path, const clang::ValueDecl *Within,
                UseGraph &Graph, const clang::ASTContext &AST);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_DEVICE_HOLDERS_H
