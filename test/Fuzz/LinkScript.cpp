//===- LinkScript.cpp - Fuzzes link.txt and dlink.txt ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sandbox.h"
#include "cmem/Build/LinkSteps.h"

using namespace cmem;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::optional<StringRef> Text = unpack(Data, Size);
  if (!Text)
    return -1;
  llvm::consumeError(parseLinkScript(*Text, sandbox(), "app").takeError());
  return 0;
}
