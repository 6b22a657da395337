//===- Cache.cpp - Results of earlier runs --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Store/Cache.h"
#include "cmem/Model/Manifest.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Overlay.h"
#include "cmem/Support/Wording.h"
#include "cmem/Support/Writing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cmem {

/// As a line of a Manifest, it is one of the machine's.
constexpr StringRef SharedMark = "m@";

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
  // The linker's digest of the program, which would take long to read.
  auto Program = object::ObjectFile::createObjectFile(
      sys::fs::getMainExecutable(nullptr, nullptr));
  if (!Program)
    return Program.takeError();
  Result.Tool = toHex(object::getBuildID(Program->getBinary()));
  if (Result.Tool.empty())
    return makeError("cannot use a cache: the program has no build ID");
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
  auto [Checksum, Body] = (*Entry)->getBuffer().split('\n');
  auto [Size, Packed] = Body.split('\n');
  SmallVector<uint8_t, 0> Value;
  if (size_t Bytes = 0;
      Checksum != digest(Body) + digest(Key) || Size.getAsInteger(10, Bytes) ||
      errorToBool(compression::zstd::decompress(arrayRefFromStringRef(Packed),
                                                Value, Bytes)))
    return std::nullopt;
  return toStringRef(Value).str();
}

void Cache::put(StringRef Key, StringRef Value) const {
  if (Directory.empty())
    return;
  SmallVector<uint8_t, 0> Packed;
  compression::zstd::compress(arrayRefFromStringRef(Value), Packed,
                              compression::zstd::BestSpeedCompression);
  std::string Body = utostr(Value.size()) + "\n" + toStringRef(Packed).str();
  // A full disk costs time, not the result.
  consumeError(
      writeScratchFile(pathOf(Key), digest(Body) + digest(Key) + "\n" + Body));
}

/// Units that include the same system headers share these lines.
std::string Cache::share(StringRef Lines) const {
  std::string Own, Machines;
  Manifest::all(Lines, [&](StringRef Line) {
    (Manifest::Line(Line).IsMachines ? Machines : Own) += Line.str() + "\n";
    return true;
  });
  if (Machines.empty())
    return Own;
  std::string Key = SharedMark.str() + digest(Machines);
  if (!get(Key))
    put(Key, Machines);
  return Own + Key + "\n";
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
    return !isSourceFile(Line.Path) && !sys::fs::is_directory(Line.Path);
  auto File = expectedToOptional(readFile(Line.Path));
  return File && digest((*File)->getBuffer()) == Line.Digest &&
         (Line.IsMachines ||
          canonicalPath(Line.Path) ==
              (Line.RealPath.empty() ? Line.Path : Line.RealPath));
}

bool Cache::isCurrent(StringRef Lines) {
  return Manifest::all(Lines, [&](StringRef Line) {
    if (auto Found = Checked.find(Line); Found != Checked.end())
      return Found->second;
    bool Holds = false;
    if (!Line.starts_with(SharedMark))
      Holds = holds(Manifest::Line(Line));
    else if (std::optional<std::string> Shared = get(Line))
      Holds = isCurrent(*Shared);
    return Checked[Line] = Holds;
  });
}

} // namespace cmem
