//===- ClangDatabase.h - A database that stock Clang reads ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a project whose commands may be nvcc's, and writes them as Clang's, so
/// that clang-tidy and clangd parse each unit as this tool does.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_DRIVER_CLANGDATABASE_H
#define CMEM_LIB_DRIVER_CLANGDATABASE_H

#include "cmem/Build/Project.h"

namespace cmem {

/// Writes compile_commands.json, and the headers that its commands need.
Error writeClangDatabase(const Project &P, StringRef Directory);

} // namespace cmem

#endif // CMEM_LIB_DRIVER_CLANGDATABASE_H
