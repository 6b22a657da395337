//===- AccessPath.h - What becomes of a variable's name ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes one mention of a variable, and gives what is finally done with it, and
/// at which offset. It looks within one expression; the caller follows bindings
/// and calls. What it does not know is an escape.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_DEVICE_ACCESSPATH_H
#define CMEM_LIB_FRONTEND_DEVICE_ACCESSPATH_H

#include "UseGraph.h"

namespace cmem {

/// What an expression has of the variable that it was built from.
struct Handle {
  enum Kind : uint8_t { Object, Pointer, PointerObject };
  Kind What = Object;
  /// Of the part that it designates, if known.
  std::optional<int64_t> Offset = 0;
  /// Once the offset is unknown: the array that it stays within.
  int64_t ArrayOffset = 0;
  std::optional<uint64_t> ArrayBytes;
  /// It was converted to const before anything could see that it was not.
  bool IsConstView = false;
};

struct AccessPath {
  enum Kind : uint8_t { Ignored, Load, Store, Argument, Bound, Escape };
  Kind What = Escape;
  Handle Held;
  /// The outermost expression that still has the handle, and its parent.
  const clang::Expr *Last = nullptr;
  const clang::Stmt *User = nullptr;
  /// For Argument, its index in the call that is the User.
  unsigned Index = 0;
  /// For Bound, and for Argument if the callee has such a parameter.
  const clang::VarDecl *Receiver = nullptr;
};

/// Climbs from \p Mention through members, subscripts and casts to the
/// operation that consumes it.
AccessPath accessPathOf(const clang::Expr *Mention, Handle Held,
                        const UseGraph &Graph, const clang::ASTContext &AST);

/// Whether an object of this type can be read at a varying address.
bool holdsArray(clang::QualType T);

/// Zero for a type that has no size.
uint64_t sizeOf(clang::QualType T, const clang::ASTContext &AST);

std::optional<int64_t> constantOf(const clang::Expr *E,
                                  const clang::ASTContext &AST);

/// Nothing for a bit-field, or a field of a broken class.
std::optional<int64_t> offsetOf(const clang::ValueDecl *Member,
                                const clang::ASTContext &AST);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_DEVICE_ACCESSPATH_H
