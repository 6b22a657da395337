//===- Flags.cpp - Fuzzes commands and options files ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/Flags.h"
#include "Sandbox.h"

using namespace cmem;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::optional<StringRef> Text = unpack(Data, Size);
  if (!Text)
    return -1;
  std::vector<std::string> Words = splitCommand(*Text);
  for (Compiler Rules : {Compiler::Nvcc, Compiler::Clang})
    llvm::consumeError(parseFlags(Words, sandbox(), Rules).takeError());
  return 0;
}
