//===- ParameterLayout.h - A parameter as nvcc lays it out ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the type of a kernel's parameter, and gives its size and the names of
/// its parts. nvcc differs from Clang in `long double`, and in the class that
/// it makes of a lambda which the host passes to a kernel.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_DEVICE_PARAMETERLAYOUT_H
#define CMEM_LIB_FRONTEND_DEVICE_PARAMETERLAYOUT_H

#include "Frontend/ParsedUnit.h"

namespace cmem {

struct TypeLayout {
  uint64_t Bytes = 0, Alignment = 1;
};

TypeLayout layOutParameter(clang::QualType T, const clang::ASTContext &AST);

/// The class of the user's that \p T is, or holds most of. Null if none.
const clang::CXXRecordDecl *usersClassIn(ParsedUnit &Unit, clang::QualType T);

/// Adds the parts of \p P, going into each class that one member dominates.
void addParts(ParsedUnit &Unit, const clang::ParmVarDecl *P,
              std::vector<ParameterPart> &Into);

/// "member 'taps'" or "capture 'table'". Empty if the user declared none there.
std::string describeMemberAt(ParsedUnit &Unit, clang::QualType T,
                             int64_t Offset);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_DEVICE_PARAMETERLAYOUT_H
