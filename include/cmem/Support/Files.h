//===- Files.h - Paths, and reading -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_SUPPORT_FILES_H
#define CMEM_SUPPORT_FILES_H

#include "cmem/Support/LLVM.h"
#include "llvm/Support/MemoryBuffer.h"

namespace cmem {

/// The canonical directory that the process was in at the first call.
const std::string &workingDirectory();

/// \p Path made absolute against \p Base. Symbolic links stay.
std::string absolutePath(StringRef Path, StringRef Base = workingDirectory());

/// The one name that a file has in summaries and reports.
std::string canonicalPath(StringRef Path, StringRef Base = workingDirectory());

/// Whether \p Path is \p Directory or lies below it.
bool isWithin(StringRef Path, StringRef Directory);

/// \p Path relative to the working directory if it lies there.
std::string displayPath(StringRef Path);

/// Gives a copy, since a mapped file kills the process if an editor or a build
/// truncates it. \p Maps is for a brief look at a file of any size.
Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(StringRef Path,
                                                       bool Maps = false);

/// \p Text with \p Root left out, so that it is the same in any checkout.
std::string withoutRoot(StringRef Text, StringRef Root);

/// Columns on the first line do not count the mark.
StringRef withoutByteOrderMark(StringRef Text);

/// The offset of a place in \p Text, or the size if there is no such place.
size_t offsetOf(StringRef Text, unsigned Line, unsigned Column);

/// A 128-bit digest in hexadecimal.
std::string digest(StringRef Bytes);

} // namespace cmem

#endif // CMEM_SUPPORT_FILES_H
