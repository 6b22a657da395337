//===- FileSystems.h - The files as Clang is shown them ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Clang reads every file through these. They take the real file system, and
/// give the text that is to be parsed, with a record of what was read or
/// sought, by which a result is later known to be stale.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_PARSE_FILESYSTEMS_H
#define CMEM_LIB_FRONTEND_PARSE_FILESYSTEMS_H

#include "cmem/Support/LLVM.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <map>

namespace cmem {

/// Serves real files with nvcc's dialect rewritten and no byte-order mark.
class DialectFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  DialectFileSystem();

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const Twine &Name) override;

  /// Of the bytes that were on disk when \p Path was read.
  StringRef digestOf(StringRef Path);

private:
  llvm::StringMap<std::string> Digests;
  /// Clang reads a file once, under the first of its names.
  std::map<llvm::sys::fs::UniqueID, std::string> ByIdentity;
};

/// Hides Clang's own headers where GCC has none of that name, so that
/// `__has_include` answers as it does for nvcc.
class GccFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  GccFileSystem(llvm::IntrusiveRefCntPtr<FileSystem> Files,
                std::string GccHeaders)
      : ProxyFileSystem(std::move(Files)), GccHeaders(std::move(GccHeaders)) {}

  llvm::ErrorOr<llvm::vfs::Status> status(const Twine &Path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const Twine &Path) override;

private:
  bool hides(const Twine &Path);

  std::string GccHeaders;
};

/// Notes each path that is opened or found missing.
class RecordingFileSystem : public llvm::vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  llvm::ErrorOr<llvm::vfs::Status> status(const Twine &Path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const Twine &Path) override;

  llvm::StringSet<> Opened, Missing;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PARSE_FILESYSTEMS_H
