//===- Overlay.h - The checkout as it once was ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Another revision is analysed in place, under the same paths. So the build's
/// commands, its generated files and the cache all hold for it, and nothing in
/// the working tree changes.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_SUPPORT_OVERLAY_H
#define CMEM_SUPPORT_OVERLAY_H

#include "cmem/Support/LLVM.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include <map>
#include <optional>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace cmem {

/// By canonical path: what a file holds, or nothing if it is not there.
using Overlay = std::map<std::string, std::optional<std::string>>;

/// For this process and its workers, from now on. An empty one shows the disk.
void showOverlay(Overlay Files);
const Overlay &shownOverlay();

/// The disk with that overlay. All source is read through this.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> sourceFiles();
bool isSourceFile(StringRef Path);

} // namespace cmem

#endif // CMEM_SUPPORT_OVERLAY_H
