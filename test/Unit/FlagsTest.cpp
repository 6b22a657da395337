//===- FlagsTest.cpp - Reading compile commands ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/Flags.h"
#include "gtest/gtest.h"

using namespace cmem;
using Words = std::vector<std::string>;

static Flags nvcc(StringRef Command) {
  return cantFail(parseFlags(splitCommand(Command), "/build", Compiler::Nvcc));
}

static Words targetsOf(StringRef Command) {
  Words Names;
  for (const Target &Each : nvcc(Command).Targets)
    Names.push_back(Each.name());
  return Names;
}

TEST(Flags, SplitsAsAShellAndExpandsNothing) {
  EXPECT_EQ(splitCommand(R"(a  "b c" 'd e' f\ g -DS=\"h\" $HOME)"),
            (Words{"a", "b c", "d e", "f g", "-DS=\"h\"", "$HOME"}));
  EXPECT_EQ(splitCommand("a\r\nb\r\n"), (Words{"a", "b"}));
}

TEST(Flags, EachSpellingOfAnOptionIsTheSame) {
  for (const char *Text :
       {"-I inc -D N=1", "--include-path=inc --define-macro N=1",
        "-I=inc -D=N=1"})
    EXPECT_EQ(nvcc(Text).Parser, nvcc("-Iinc -DN=1").Parser) << Text;
  EXPECT_NE(nvcc("-DN=2").Parser, nvcc("-DN=1").Parser);
}

TEST(Flags, PathsAreFromTheCommandsDirectory) {
  EXPECT_EQ(nvcc("-Iinc,/opt/inc").searchPath(),
            (Words{"/build/inc", "/opt/inc"}));
}

TEST(Flags, TargetsRise) {
  EXPECT_EQ(targetsOf("-gencode arch=compute_90a,code=sm_90a "
                      "-gencode=arch=compute_75,code=sm_75"),
            (Words{"sm_75", "sm_90a"}));
  EXPECT_EQ(targetsOf("-c a.cu"), Words());
  EXPECT_EQ(nvcc("-arch=native").TargetSet, "native");
}

TEST(Flags, ModesThatChangeTheBank) {
  EXPECT_TRUE(nvcc("-dc").Mode.Relocatable);
  EXPECT_TRUE(nvcc("--relocatable-device-code true").Mode.Relocatable);
  EXPECT_FALSE(nvcc("-rdc=false").Mode.Relocatable);
  EXPECT_TRUE(nvcc("-G").Mode.Unoptimized);
  EXPECT_FALSE(nvcc("-g -O0").Mode.Unoptimized);
  EXPECT_FALSE(nvcc("-G -dopt=on").Mode.Unoptimized);
  EXPECT_TRUE(nvcc("-ptx").Mode.Standalone);
}

TEST(Flags, AMissingOptionsFileIsNamed) {
  Expected<Flags> Read =
      parseFlags({"--options-file", "gone.rsp"}, "/build", Compiler::Nvcc);
  ASSERT_FALSE(Read);
  EXPECT_NE(toString(Read.takeError()).find("gone.rsp"), std::string::npos);
}
