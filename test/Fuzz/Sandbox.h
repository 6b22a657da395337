//===- Sandbox.h - The files that a fuzzer's input can name -----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_TEST_FUZZ_SANDBOX_H
#define CMEM_TEST_FUZZ_SANDBOX_H

#include "cmem/Support/LLVM.h"
#include <optional>

namespace cmem {

/// A temporary directory that lasts as long as the process.
StringRef sandbox();

/// An input is a text and up to two options files, with form feeds between
/// them. Writes those to the sandbox as a.rsp and b.rsp, and returns the text.
/// Refuses an input that might name an options file elsewhere.
std::optional<StringRef> unpack(const uint8_t *Data, size_t Size);

} // namespace cmem

#endif // CMEM_TEST_FUZZ_SANDBOX_H
