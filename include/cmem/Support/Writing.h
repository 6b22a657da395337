//===- Writing.h - Writes that leave the old file or the new ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_SUPPORT_WRITING_H
#define CMEM_SUPPORT_WRITING_H

#include "cmem/Support/LLVM.h"
#include <map>

namespace cmem {

/// Replaces the file in one step, once all of \p Contents is on the disk.
Error writeFile(StringRef Path, StringRef Contents);

/// The same for a file that may be lost, without waiting for the disk.
Error writeScratchFile(StringRef Path, StringRef Contents);

/// Gives existing files new contents, by path: all of them or none. Fails if
/// one would lose its owner or a hard link.
Error rewriteFiles(const std::map<std::string, std::string> &Contents);

} // namespace cmem

#endif // CMEM_SUPPORT_WRITING_H
