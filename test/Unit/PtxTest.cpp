//===- PtxTest.cpp - What inline assembly means for lanes -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lanes/NVPTX/InlinePtx.h"
#include "gtest/gtest.h"

using namespace cmem::lanes;

TEST(Ptx, ArithmeticIsPure) {
  for (const char *Text :
       {"prmt.b32 $0, $1, $2, 0x1234;", "vabsdiff4.u32.u32.u32 $0, $1, $2, $3;",
        "$( .reg .b32 lo, hi; mov.b64 $(lo, hi$), $1; xor.b32 $0, lo, hi; $)",
        ".reg .b32 %t<2>; mov.b32 %t1, $1; add.s32 $0, %t1, -1;",
        (".reg .pred p; again: setp.lt.s32 p, $1, 4; @!p bra again; not.b32 "
         "$0, "
         "$1;"),
        "// %tid.x\n mov.f32 $0, 0f3F800000; /* call */",
        "add.cc.u32 $0, $1, $2; addc.u32 $0, $0, 0;", "mov.u32 $0, %smid;",
        "ld.global.L2::128B.u32 $0, [$1 + 4];"})
    EXPECT_EQ(behaviourOfPtx(Text), Behaviour::Pure) << Text;
}

TEST(Ptx, LanesGetTheirOwnResults) {
  for (const char *Text :
       {"mov.u32 $0, %tid.y;", "and.b32 $0, $1, %lanemask_lt;",
        "atom.global.add.u32 $0, [$1], 1;"})
    EXPECT_EQ(behaviourOfPtx(Text), Behaviour::PerLane) << Text;
}

TEST(Ptx, VotesAreCollective) {
  EXPECT_EQ(behaviourOfPtx("activemask.b32 $0;"), Behaviour::Collective);
  EXPECT_EQ(behaviourOfPtx("redux.sync.add.s32 $0, $1, -1;"),
            Behaviour::Collective);
}

TEST(Ptx, WhatIsUnknownIsNeverUniform) {
  for (const char *Text :
       {"future.u32 $0;", "mov.u32 $0, %future;", "mov.u32 $0, kept;",
        "@earlier mov.u32 $0, 1;", "addc.u32 $0, 0, 0;", "call ($0), helper;",
        "ld.local.u32 $0, [$1];"})
    EXPECT_EQ(behaviourOfPtx(Text), Behaviour::Unseen) << Text;
}
