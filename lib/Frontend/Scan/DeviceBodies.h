//===- DeviceBodies.h - Device functions, told by their tokens --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_SCAN_DEVICEBODIES_H
#define CMEM_LIB_FRONTEND_SCAN_DEVICEBODIES_H

#include "cmem/Support/LLVM.h"
#include "llvm/ADT/StringSet.h"

namespace clang {
class Token;
} // namespace clang

namespace cmem {

/// Tells the tokens in the body of a kernel or of a plain device function.
class DeviceBodies {
public:
  bool contains() const { return Now.Braces; }
  /// The statement so far says `__device__`, and has no parameters.
  bool isInVariable() const { return Now.IsDevice && Now.Function.empty(); }
  /// \p InAttribute is set within `__attribute__((...))`.
  void add(const clang::Token &T, StringRef Text, bool InAttribute);

  /// Sorted: the device functions that such bodies call, and that have only a
  /// prototype.
  std::vector<std::string> imports() const;
  bool Launches = false;

private:
  struct Statement {
    unsigned Braces = 0;
    bool IsDevice = false, HostMayUse = false;
    StringRef Function;
  } Now;
  StringRef Previous;
  llvm::StringSet<> Declared, Defined, Called;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_SCAN_DEVICEBODIES_H
