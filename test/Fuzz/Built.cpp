//===- Built.cpp - Fuzzes the reader of built code ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Binary/Binary.h"

using namespace cmem;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  StringRef Bytes(reinterpret_cast<const char *>(Data), Size);
  // Its members are other files.
  if (Bytes.starts_with("!<thin>"))
    return -1;
  for (StringRef Name : {"input", "input.ptx"})
    llvm::consumeError(
        readBuiltCode(llvm::MemoryBufferRef(Bytes, Name)).takeError());
  return 0;
}
