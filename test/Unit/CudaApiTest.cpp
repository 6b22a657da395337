//===- CudaApiTest.cpp - The table of CUDA functions ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Host/CudaApi.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"
#include "gtest/gtest.h"

using namespace cmem;

TEST(CudaApi, EachLaunchAndUploadGivesAStep) {
  for (const CudaFunction &Row : allCudaFunctions()) {
    if (!Row.launches() && Row.What != CudaFunction::Upload)
      continue;
    EXPECT_EQ(findRow(Row.Name), &Row);
    ASSERT_TRUE(Row.Effects[0].Arguments) << Row.Name.str();
    EXPECT_TRUE(
        Row.Name.starts_with("cudaGraph") ||
        llvm::is_contained({Step::Launch, Step::Transfer, Step::TransferAsync},
                           Row.Effects[0].What));
  }
}

/// Expects a row for each function that \p Pattern finds in a toolkit's header.
static unsigned checkHeader(StringRef Name, StringRef Pattern) {
  auto Header = llvm::MemoryBuffer::getFile(CUDA_INCLUDE "/" + Name);
  SmallVector<StringRef> Parts;
  llvm::Regex Declaration(Pattern);
  unsigned Count = 0;
  for (StringRef Line :
       llvm::split(Header ? (*Header)->getBuffer() : "", '\n')) {
    if (!Line.contains("API cu") || !Declaration.match(Line, &Parts))
      continue;
    EXPECT_TRUE(findRow(Parts[1])) << Parts[1].str();
    ++Count;
  }
  return Count;
}

TEST(CudaApi, EachFunctionOfTheToolkitHasARow) {
  EXPECT_GT(checkHeader("cuda_runtime_api.h", "CUDARTAPI (cuda[A-Za-z0-9_]+)"),
            250U);
  EXPECT_GT(checkHeader("cuda.h", "CUDAAPI "
                                  "(cu(Memcpy|Memset|Launch|[A-Z][a-z]+("
                                  "Synchronize|WaitEvent))[A-Za-z0-9_]*)"),
            50U);
}

TEST(CudaApi, AGlobDoesNotHideALaterRow) {
  auto StepOf = [](StringRef Name) { return findRow(Name)->Effects[0].What; };
  EXPECT_EQ(StepOf("cudaMemcpy3DAsync_ptsz"), Step::Enqueue);
  EXPECT_EQ(StepOf("cudaMemcpy3D"), Step::WaitForStream);
  EXPECT_EQ(StepOf("cudaFreeAsync"), Step::Enqueue);
  EXPECT_EQ(StepOf("cuStreamWaitEvent"), Step::FollowEvent);
  EXPECT_FALSE(findRow("cudaFuncSetAttribute")->Effects[0].Arguments);
  EXPECT_FALSE(findRow("cublasSgemm"));
}
