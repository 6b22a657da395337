//===- ClangDatabase.h - A database that stock Clang reads ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_DRIVER_CLANGDATABASE_H
#define CMEM_LIB_DRIVER_CLANGDATABASE_H

#include "cmem/Build/Project.h"

namespace cmem {

/// Writes compile_commands.json, and the headers that its commands need.
Error writeClangDatabase(const Project &P, StringRef Directory);

} // namespace cmem

#endif // CMEM_LIB_DRIVER_CLANGDATABASE_H
