//===- Cache.h - Results of earlier runs ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_STORE_CACHE_H
#define CMEM_STORE_CACHE_H

#include "cmem/Support/LLVM.h"
#include "llvm/ADT/StringMap.h"
#include <optional>

namespace cmem {

/// A directory of entries that are written whole and carry a checksum, so that
/// runs can share it and damage reads as a miss.
class Cache {
public:
  /// Keeps nothing.
  Cache() = default;
  static Expected<Cache> open(StringRef Directory);

  /// Entries of another build of the tool are never found.
  std::optional<std::string> get(StringRef Key) const;
  void put(StringRef Key, StringRef Value) const;
  /// Removes what is old, and the least recently used beyond \p MaxBytes.
  void prune(uint64_t MaxBytes) const;

  /// A Manifest's text, with one line in place of all those
  /// about the machine's own files.
  std::string share(StringRef Lines) const;
  /// Whether the files in such a text are as they were.
  bool isCurrent(StringRef Lines);

private:
  std::string pathOf(StringRef Key) const;

  std::string Directory, Tool;
  /// The verdict on each line of a manifest.
  llvm::StringMap<bool> Checked;
};

} // namespace cmem

#endif // CMEM_STORE_CACHE_H
