//===- Image.h - The device code for one target -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BINARY_IMAGE_H
#define CMEM_LIB_BINARY_IMAGE_H

#include "cmem/Model/DeviceCode.h"
#include "llvm/Support/MemoryBuffer.h"
#include <set>

namespace cmem::binary {

/// What one file may still cost. Sections and symbols can overlap, and entries
/// can unpack to any size, so a file's length bounds nothing by itself.
class Allowance {
public:
  explicit Allowance(uint64_t FileBytes);

  Error spendBytes(uint64_t Count);
  /// For each variable, kernel or name that is kept.
  Error spendRecords(uint64_t Count);
  bool isSpent() const { return IsSpent; }

private:
  uint64_t Bytes, Records;
  bool IsSpent = false;
};

/// LLVM reads an ELF file in place, and an archive does not align its members.
struct AlignedBytes {
  explicit AlignedBytes(StringRef Original);

  std::unique_ptr<llvm::MemoryBuffer> Copy;
  StringRef Bytes;
};

struct Image {
  /// Its variables, placed in order at their alignments, give the bank.
  DevicePass Pass;
  bool IsRelocatable = false;
  /// The identifiers of what it uses and does not define.
  std::set<std::string> Imports;

  void addVariable(StringRef Symbol, uint64_t Bytes, uint64_t Alignment,
                   Linkage Link);
  void addKernel(StringRef Symbol, uint64_t ParameterBytes);
};

/// "table", for "_ZN2ns5tableE".
std::string identifierOf(StringRef Symbol);

Expected<Image> readCubin(StringRef Bytes, Allowance &Left);
Expected<Image> readPtx(StringRef Text, bool IsRelocatable, Allowance &Left);

} // namespace cmem::binary

#endif // CMEM_LIB_BINARY_IMAGE_H
