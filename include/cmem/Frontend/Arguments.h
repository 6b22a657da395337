//===- Arguments.h - Clang's command line for a unit ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_ARGUMENTS_H
#define CMEM_FRONTEND_ARGUMENTS_H

#include "cmem/Build/Project.h"

namespace cmem {

/// A header that the tool supplies.
struct BuiltinHeader {
  StringRef Name, Contents;
};
ArrayRef<BuiltinHeader> builtinHeaders();

/// Where those headers seem to be when the tool itself parses.
inline constexpr StringRef BuiltinDirectory = "/cmem-tidy/include";

/// The one that each unit of nvcc's is made to include.
inline constexpr StringRef PreludeName = "nvcc_prelude.h";

/// The flags with which stock Clang reads \p U as nvcc would for \p For, given
/// the tool's headers in \p HeaderDirectory. They name neither a side nor a
/// file.
std::vector<std::string> clangArguments(const Unit &U, const Target &For,
                                        StringRef HeaderDirectory);

/// The directory whose `include` has Clang's own headers.
const std::string &resourceDirectory();

} // namespace cmem

#endif // CMEM_FRONTEND_ARGUMENTS_H
