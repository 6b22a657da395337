//===- Conditions.h - When a statement runs ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_DEVICE_CONDITIONS_H
#define CMEM_LIB_FRONTEND_DEVICE_CONDITIONS_H

#include "AccessPath.h"

namespace cmem {

/// A test, and the outcome that it must have.
using Condition = std::pair<const clang::Expr *, bool>;

/// Those under which \p S runs. \p WithExits adds the early exits and the
/// assertions before it.
SmallVector<Condition> conditionsOf(const clang::Stmt *S, const UseGraph &Graph,
                                    bool WithExits = false);

/// A template often picks by `if (sizeof(T) == 4)` among statements that do not
/// all suit T. With \p ValueOf, which knows more than constants, early exits
/// count too.
bool isInDeadBranch(
    const clang::Stmt *S, const UseGraph &Graph, const clang::ASTContext &AST,
    function_ref<std::optional<int64_t>(const clang::Expr *)> ValueOf = {});

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_DEVICE_CONDITIONS_H
