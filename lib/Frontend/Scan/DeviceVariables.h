//===- DeviceVariables.h - __device__ variables in tokens -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A `__device__` variable is checked for what the host does with it, and for
/// being read and never written. So it needs no parse if its definition is all
/// that names it outside device functions, and those either never name it or
/// assign to it. An assignment counts only if it is a whole statement, has as
/// many subscripts as the definition, and is the first mention in its function,
/// so that no local can hide the variable.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_SCAN_DEVICEVARIABLES_H
#define CMEM_LIB_FRONTEND_SCAN_DEVICEVARIABLES_H

#include "cmem/Support/LLVM.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

namespace clang {
class IdentifierInfo;
class Token;
} // namespace clang

namespace cmem {

class DeviceBodies;

class DeviceVariables {
public:
  /// Must see each token before \p Bodies does.
  void add(const clang::Token &T, const DeviceBodies &Bodies, bool InAttribute);

  bool contains(StringRef Name) const { return Declared.contains(Name); }
  auto names() const { return Declared.keys(); }
  /// Whether a check can find nothing about any of them in this unit.
  bool areSelfContained() const;

private:
  void addOutside(const clang::Token &T, bool InVariable);
  void addInBody(const clang::Token &T);

  struct Variable {
    const clang::IdentifierInfo *Name = nullptr;
    unsigned Dimensions = 0;
    bool IsNamed = false, IsAssigned = false;
    /// The last body that named it.
    unsigned Body = 0;
  };
  llvm::StringMap<Variable> Declared;
  /// How often each name stands outside the bodies of device functions.
  llvm::DenseMap<const clang::IdentifierInfo *, unsigned> Outside;
  /// A declaration has a form that is not read here.
  bool IsUnclear = false;

  /// The variable whose brackets are being read, how many have closed, and how
  /// many are open.
  Variable *Current = nullptr;
  unsigned Closed = 0, Open = 0;
  /// The last token, if it is a name outside a body.
  const clang::IdentifierInfo *Previous = nullptr;
  bool IsPlain = true, HasDeclarator = false, StartsStatement = true;
  /// The bodies so far, and whether the last has an enumeration.
  unsigned Body = 1;
  bool HasEnum = false;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_SCAN_DEVICEVARIABLES_H
