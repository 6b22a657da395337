//===- Macros.h - The macros that nvcc predefines ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The toolkit's and the platform's headers must see Clang's macros, since
/// Clang parses them. All other code must see those of nvcc and its host
/// compiler. These travel among a unit's flags, as definitions with a prefix,
/// so the clang-tidy plugin finds them too. No compiler is run.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_MACROS_H
#define CMEM_BUILD_MACROS_H

#include "cmem/Build/HostCompiler.h"

namespace cmem {

/// `-D` with this before a macro's name gives it a value, or takes it away.
inline constexpr StringRef ShownPrefix = "__cmem_show",
                           HiddenPrefix = "__cmem_hide";

/// Defined if the `-idirafter` directories of a unit were inferred, and so hold
/// the user's own headers.
inline constexpr StringRef InferredMark = "__CMEM_TIDY_INFERRED__";

/// `-D` with this before "SPELLING=FILE", each in hexadecimal, makes an include
/// take another file.
inline constexpr StringRef AliasPrefix = "__CMEM_TIDY_ALIAS_";

/// \p Definition is "NAME=VALUE", with a number for the value.
std::string showMacro(const Twine &Definition);
std::string hideMacro(StringRef Name);

/// Adds the macros to the flags of a command of nvcc's, and the doubts about
/// them.
void addPredefinedMacros(Flags &Command, const Toolkit &Kit,
                         const HostCompiler &Host);

} // namespace cmem

#endif // CMEM_BUILD_MACROS_H
