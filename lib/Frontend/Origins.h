//===- Origins.h - Whose a header is ----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a unit's include path, and tells the toolkit's headers from those of
/// other libraries. It knows a directory by what it holds, so it serves a parse
/// that clang-tidy has set up too.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_ORIGINS_H
#define CMEM_LIB_FRONTEND_ORIGINS_H

#include "cmem/Model/Variable.h"

namespace clang {
class HeaderSearchOptions;
} // namespace clang

namespace cmem {

class Origins {
public:
  explicit Origins(const clang::HeaderSearchOptions &Search);

  /// \p Name is as Clang spells it.
  Origin of(StringRef Name, bool IsSystem) const;
  /// Whether a library's header lies among the C and C++ libraries' own.
  bool isPlatform(StringRef Name) const;

private:
  SmallVector<std::string> Toolkit, Platform;
  /// Those that hold other libraries too, as Debian's /usr/include does.
  SmallVector<std::string> Mixed;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_ORIGINS_H
