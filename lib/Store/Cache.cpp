//===- Cache.cpp - Results of earlier runs --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Store/Cache.h"
#include "cmem/Model/Manifest.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "cmem/Support/Writing.h"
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
    consumeError(writeScratchFile(pathOf(Key), digest(Value) + digest(Key) +
                                                   "\n" + Value.str()));
}

void Cache::prune(uint64_t MaxBytes) const {
  CachePruningPolicy Policy;
  Policy.Interval = std::chrono::seconds(0);
  Policy.Expiration = std::chrono::hours(24 * 30);
  Policy.MaxSizeBytes = MaxBytes;
  if (!Directory.empty())
    pruneCache(Directory, Policy);
}

static bool holds(const Manifest::Line &Line) {
  if (Line.Digest.empty())
    return !sys::fs::exists(Line.Path);
  auto File = MemoryBuffer::getFile(Line.Path);
  return File && digest((*File)->getBuffer()) == Line.Digest &&
         (Line.IsMachines ||
          canonicalPath(Line.Path) ==
              (Line.RealPath.empty() ? Line.Path : Line.RealPath));
}

bool Cache::isCurrent(StringRef Lines) {
  return Manifest::all(Lines, [&](StringRef Line) {
    auto [Verdict, IsNew] = Checked.try_emplace(Line);
    if (IsNew)
      Verdict->second = holds(Manifest::Line(Line));
    return Verdict->second;
  });
}

} // namespace cmem
