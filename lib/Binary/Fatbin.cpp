//===- Fatbin.cpp - The container of cubins and PTX -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fatbin.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"
#include <lz4.h>

using namespace llvm;
using namespace llvm::support::endian;

namespace cmem::binary {

constexpr uint64_t IsLz4 = 0x2000, IsZstd = 0x8000;
constexpr uint64_t IsForOneArch = 0x100000, IsForFamily = 0x200000;
constexpr size_t HeaderBytes = 16, EntryHeaderBytes = 64, MaxEntries = 4096;
constexpr uint64_t MaxUnpackedBytes = 256 << 20;

Expected<StringRef> FatbinEntry::unpack(SmallVectorImpl<char> &Storage,
                                        Allowance &Left) const {
  if (!(Flags & (IsLz4 | IsZstd)))
    return Payload;
  if (UnpackedBytes > MaxUnpackedBytes || Payload.size() > MaxUnpackedBytes)
    return makeError("it would unpack to " + counted(UnpackedBytes, "byte") +
                     ", and the limit is " + grouped(MaxUnpackedBytes));
  if (Error Failure = Left.spendBytes(UnpackedBytes))
    return Failure;
  Storage.clear();
  Storage.resize_for_overwrite(UnpackedBytes);
  size_t Size = UnpackedBytes;
  if (Flags & IsLz4)
    Size = LZ4_decompress_safe(Payload.data(), Storage.data(),
                               int(Payload.size()), int(Size));
  else if (Error Failure = compression::zstd::decompress(
               arrayRefFromStringRef(Payload),
               reinterpret_cast<uint8_t *>(Storage.data()), Size))
    return makeError("it cannot be unpacked: " + toString(std::move(Failure)));
  if (Size != UnpackedBytes)
    return makeError("it does not unpack to its stated size");
  return StringRef(Storage.data(), Size);
}

Expected<std::vector<FatbinEntry>> takeFatbin(StringRef &Bytes) {
  auto Damaged = [] { return makeError("a fatbin is cut short or damaged"); };
  if (!Bytes.starts_with(FatbinMagic) || Bytes.size() < HeaderBytes)
    return Damaged();
  if (read16le(Bytes.data() + 4) != 1 ||
      read16le(Bytes.data() + 6) != HeaderBytes)
    return makeError("a fatbin is of a version that is not understood");
  uint64_t Total = read64le(Bytes.data() + 8);
  if (Total > Bytes.size() - HeaderBytes)
    return Damaged();

  std::vector<FatbinEntry> Entries;
  for (StringRef Rest = Bytes.substr(HeaderBytes, Total); !Rest.empty();) {
    if (Rest.size() < EntryHeaderBytes || Entries.size() == MaxEntries)
      return Damaged();
    const char *Header = Rest.data();
    uint64_t Own = read32le(Header + 4), Size = read64le(Header + 8),
             Packed = read32le(Header + 16), Flags = read64le(Header + 40);
    if (Own < EntryHeaderBytes || Own > Rest.size() ||
        Size > Rest.size() - Own || Packed > Size)
      return Damaged();
    Entries.push_back({read16le(Header),
                       {read32le(Header + 28), Flags & IsForOneArch  ? "a"
                                               : Flags & IsForFamily ? "f"
                                                                     : ""},
                       Flags,
                       read64le(Header + 56),
                       Rest.substr(Own, Packed ? Packed : Size)});
    Rest = Rest.substr(Own + Size);
  }
  Bytes = Bytes.substr(HeaderBytes + Total);
  return Entries;
}

} // namespace cmem::binary
