//===- FilesTest.cpp - Reading files --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/raw_ostream.h"
#include "gtest/gtest.h"

using namespace llvm;

namespace cmem {

TEST(Files, TextOutlivesTruncation) {
  int Descriptor = 0;
  SmallString<128> Path;
  ASSERT_FALSE(sys::fs::createTemporaryFile("large", "h", Descriptor, Path));
  FileRemover Remover(Path);
  // Large enough to be mapped.
  std::string Text(100'001, 'x');
  raw_fd_ostream Stream(Descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  Stream << Text;

  auto File = cantFail(readFile(Path));
  ASSERT_FALSE(sys::fs::resize_file(Descriptor, 0));
  EXPECT_TRUE(File->getBuffer() == Text);
}

} // namespace cmem
