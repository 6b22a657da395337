//===- Database.cpp - Fuzzes compile_commands.json ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/Database.h"
#include "Sandbox.h"

using namespace cmem;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::optional<StringRef> Text = unpack(Data, Size);
  if (!Text)
    return -1;
  if (auto Entries = llvm::expectedToOptional(
          parseDatabase(*Text, sandbox().str() + "/compile_commands.json")))
    for (const CompileCommand &Entry : *Entries)
      compilerOf(Entry);
  return 0;
}
