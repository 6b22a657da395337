//===- Qualifiers.h - Where a text says __constant__ ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes text that is not, or not yet, preprocessed, and gives each place that
/// may declare a constant. It cannot see through a macro, so it serves only to
/// name code that was not analysed, and to choose what is.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_SCAN_QUALIFIERS_H
#define CMEM_LIB_FRONTEND_SCAN_QUALIFIERS_H

#include "cmem/Model/Gap.h"
#include <optional>

namespace cmem {

inline constexpr StringRef ConstantKeyword = "__constant__";

struct Qualifier {
  /// Has no file.
  Location Where;
  bool IsExtern = false, IsInMacro = false;
  /// The literal that holds it, if one does.
  StringRef String;
  /// The variables that it declares.
  std::vector<std::string> Names;
  /// It is spelled `__constant__`, and not as an attribute.
  bool IsKeyword = false;
};

/// \p Text must end in a null character.
std::vector<Qualifier> findQualifiers(StringRef Text);

/// The gap for a string literal that holds a constant's declaration.
std::optional<Gap> gapInString(StringRef Literal, const Location &Where);

/// Whether \p Text defines `__constant__` as a macro, and not `__device__` as
/// the same.
bool definesQualifiersApart(StringRef Text);

/// The line and column of \p Part, which lies in \p Text.
Location placeIn(StringRef Text, StringRef Part);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_SCAN_QUALIFIERS_H
