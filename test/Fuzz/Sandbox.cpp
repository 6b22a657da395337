//===- Sandbox.cpp - The files that a fuzzer's input can name -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Sandbox.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Writing.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cmem {

namespace {
struct TemporaryDirectory {
  TemporaryDirectory() {
    cantFail(
        errorCodeToError(sys::fs::createUniqueDirectory("cmem-fuzz", Path)));
  }
  ~TemporaryDirectory() { std::ignore = sys::fs::remove_directories(Path); }

  SmallString<128> Path;
};
} // namespace

StringRef sandbox() {
  static TemporaryDirectory Directory;
  return Directory.Path;
}

/// A file is named by @, -optf or --options-file, and only a slash leads out.
static bool mayLeaveSandbox(StringRef Input) {
  // Quotes and escapes can stand between the letters of an option.
  std::string Letters;
  copy_if(Input, std::back_inserter(Letters), isAlpha);
  return Input.contains('/') &&
         (Input.contains('@') || StringRef(Letters).contains("optf") ||
          StringRef(Letters).contains("optionsfile"));
}

std::optional<StringRef> unpack(const uint8_t *Data, size_t Size) {
  StringRef Input = toStringRef(ArrayRef(Data, Size));
  if (mayLeaveSandbox(Input))
    return std::nullopt;
  auto [Text, Files] = Input.split('\f');
  // Writing takes longer than parsing.
  static std::optional<std::string> Written;
  if (Written != Files) {
    Written = Files;
    auto [First, Second] = Files.split('\f');
    cantFail(writeFile(absolutePath("a.rsp", sandbox()), First));
    cantFail(writeFile(absolutePath("b.rsp", sandbox()), Second));
  }
  return Text;
}

} // namespace cmem
