//===- Cache.cpp - Results of earlier runs --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Store/Cache.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cmem {

Expected<Cache> Cache::open(StringRef Directory) {
  Cache Result;
  Result.Directory = absolutePath(Directory);
  std::error_code Failure = sys::fs::create_directories(Result.Directory);
  if (!Failure)
    Failure =
        sys::fs::access(Result.Directory + "/", sys::fs::AccessMode::Write);
  if (Failure)
    return makeError("cannot use " + quote(Directory) +
                     " as the cache: " + Failure.message());
  auto Program = readFile(sys::fs::getMainExecutable(nullptr, nullptr));
  if (!Program)
    return Program.takeError();
  Result.Tool = digest((*Program)->getBuffer());
  return Result;
}

std::string Cache::pathOf(StringRef Key) const {
  // pruneCache removes only files with this prefix.
  return Directory + "/llvmcache-" + digest(Tool + Key.str());
}

std::optional<std::string> Cache::get(StringRef Key) const {
  if (Directory.empty())
    return std::nullopt;
  auto Entry = MemoryBuffer::getFile(pathOf(Key));
  if (!Entry)
    return std::nullopt;
  auto [Checksum, Value] = (*Entry)->getBuffer().split('\n');
  if (Checksum != digest(Value) + digest(Key))
    return std::nullopt;
  return Value.str();
}

void Cache::put(StringRef Key, StringRef Value) const {
  // A full disk costs time, not the result.
  if (!Directory.empty())
    consumeError(writeFile(pathOf(Key),
                           digest(Value) + digest(Key) + "\n" + Value.str()));
}

void Cache::prune(uint64_t MaxBytes) const {
  CachePruningPolicy Policy;
  Policy.Interval = std::chrono::seconds(0);
  Policy.Expiration = std::chrono::hours(24 * 30);
  Policy.MaxSizeBytes = MaxBytes;
  if (!Directory.empty())
    pruneCache(Directory, Policy);
}

bool Cache::isCurrent(StringRef Manifest) {
  return Manifest.empty() ||
         all_of(split(Manifest.rtrim('\n'), '\n'), [&](StringRef Line) {
           auto [Verdict, IsNew] = Checked.try_emplace(Line);
           if (!IsNew)
             return Verdict->second;
           auto [Digest, Path] = Line.split(' ');
           if (Digest.empty())
             return Verdict->second = !sys::fs::exists(Path);
           auto File = MemoryBuffer::getFile(Path);
           return Verdict->second =
                      File && digest((*File)->getBuffer()) == Digest;
         });
}

} // namespace cmem
