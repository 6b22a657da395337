//===- Fatbin.h - The container of cubins and PTX ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// NVIDIA does not document this format. A header of 16 bytes has the magic
/// number, a version, its own size, and at 8 the size of the entries. An entry
/// has:
///
///    0  its kind, 16 bits      16  the packed size     40  flags, 64 bits
///    4  its header's size      28  the SM              56  the unpacked size
///    8  its payload's size, 64 bits
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BINARY_FATBIN_H
#define CMEM_LIB_BINARY_FATBIN_H

#include "Image.h"

namespace cmem::binary {

inline constexpr StringRef FatbinMagic = "\x50\xED\x55\xBA";

struct FatbinEntry {
  enum Kind : uint16_t { Ptx = 1, Cubin = 2, LinkTimeIr = 8 };
  /// Any other number is one that is not understood.
  uint16_t What = 0;
  Target For;
  uint64_t Flags = 0, UnpackedBytes = 0;
  StringRef Payload;

  /// The result lies in Payload or in \p Storage.
  Expected<StringRef> unpack(llvm::SmallVectorImpl<char> &Storage,
                             Allowance &Left) const;
};

/// Takes one fatbin off the front of \p Bytes.
Expected<std::vector<FatbinEntry>> takeFatbin(StringRef &Bytes);

} // namespace cmem::binary

#endif // CMEM_LIB_BINARY_FATBIN_H
