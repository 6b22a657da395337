//===- FileOwner.h - Whose a header is --------------------------*- C++ -*-===//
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

#ifndef CMEM_LIB_FRONTEND_FILEOWNER_H
#define CMEM_LIB_FRONTEND_FILEOWNER_H

#include "cmem/Model/Variable.h"

namespace clang {
class HeaderSearchOptions;
} // namespace clang

namespace cmem {

enum class Owner : uint8_t {
  /// Clang's predefined macros, which are in no file.
  Predefined,
  User,
  Library,
  /// It lies among the C and C++ libraries' own headers.
  Platform,
  Toolkit,
};

inline bool isStock(Owner Whose) {
  return Whose == Owner::Platform || Whose == Owner::Toolkit;
}

/// As a summary stores it.
inline Origin toOrigin(Owner Whose) {
  return Whose == Owner::User      ? Origin::User
         : Whose == Owner::Toolkit ? Origin::Toolkit
                                   : Origin::Library;
}

class FileOwner {
public:
  explicit FileOwner(const clang::HeaderSearchOptions &Search);

  /// \p Name is as Clang spells it.
  Owner of(StringRef Name, bool IsSystem = true) const;

private:
  SmallVector<std::string> Toolkit, Platform;
  /// Those that hold other libraries too, as Debian's /usr/include does.
  SmallVector<std::string> Mixed;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_FILEOWNER_H
