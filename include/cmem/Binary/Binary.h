//===- Binary.h - Banks in code that is already built -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes an object, an archive, a shared library, an executable, a fatbin, a
/// cubin or PTX, and gives unit summaries that have variables and kernels, and
/// no code. Nothing is run, and time and memory are bounded whatever the bytes
/// are.
///
///   Built.cpp    a host file -> its fatbins -> a unit for each
///   Fatbin.cpp   a fatbin -> a cubin or PTX for each target
///   Cubin.cpp, Ptx.cpp   one of those -> an Image
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_BINARY_BINARY_H
#define CMEM_BINARY_BINARY_H

#include "cmem/Model/Unit.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace cmem {

struct BuiltFile {
  /// One for each unit or device link that went into it.
  std::vector<UnitSummary> Units;
  /// It is, or holds, an object with no relocatable device code.
  bool HasHostObject = false;
};

/// By its first bytes, for a file whose name does not tell.
bool isBuiltCode(StringRef Path);

/// A damaged file is an error. An entry that is not understood makes its unit
/// partial.
Expected<BuiltFile> readBuiltCode(llvm::MemoryBufferRef Contents);
/// A device link takes only relocatable code, and the rest can be large.
Expected<BuiltFile> readBuiltCode(StringRef Path, bool OnlyRelocatable = false);

} // namespace cmem

#endif // CMEM_BINARY_BINARY_H
