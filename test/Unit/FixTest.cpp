//===- FixTest.cpp - Edits and refusals -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Fix/Move.h"
#include "Summaries.h"
#include "gtest/gtest.h"

using namespace cmem;

/// A unit that launches something, and has `__constant__ float NAME[4] = {1}`.
static Variable &declare(Codebase &Code, StringRef Name) {
  UnitSummary &Unit =
      Code.Units.empty() ? addUnit(Code, "/a.cu") : Code.Units[0];
  Unit.Host.Launches = {{"k"}};
  Variable &V = addTable(Unit, Name);
  V.Declarations = {{V.Where, {Unit.File, V.Where.Line, 1}}};
  V.Form.IsInitialized = true;
  V.Hazards.ForbidsConst = false;
  return V;
}

/// The text of each edit that moves the first variable, or else the refusal.
static std::string moveFirst(const Codebase &Code) {
  Linked Link(Code);
  Move M = considerMove(Code.pass({0, 0}).Variables.front(), Link);
  planEdits(M, Link);
  std::string Text = M.Refusal;
  for (const Edit &E : M.Edits)
    Text += "[" + E.Text + "]";
  return Text;
}

TEST(Fix, AddsConstOnlyWhereNothingCanWrite) {
  Codebase Code;
  declare(Code, "t");
  EXPECT_EQ(moveFirst(Code), "[__device__ const]");
  Code.Units[0].Gaps = {{Gap::SkippedUse, {}, "", "", {"t"}}};
  EXPECT_EQ(moveFirst(Code), "[__device__]");
  Code.Units[0].Gaps.clear();
  Code.Units[0].Host.Uses = {{"t", HostUse::Upload}};
  EXPECT_EQ(moveFirst(Code), "[__device__]");
}

TEST(Fix, SplitsASharedDeclarationOrRefuses) {
  Codebase Code;
  declare(Code, "t");
  Declaration &Second = declare(Code, "u").Declarations.front();
  Declaration &First =
      Code.Units[0].Passes[0].Variables[0].Declarations.front();
  Second.Keyword = First.Keyword;
  EXPECT_TRUE(StringRef(moveFirst(Code)).ends_with("a variable that stays"));
  First.Specifiers = Second.Specifiers = "__constant__ float";
  EXPECT_EQ(moveFirst(Code), "[__device__ const][; __constant__ float ]");
}

TEST(Fix, RefusesWhatItCannotSeeWhole) {
  Codebase Code;
  declare(Code, "t");
  Code.Units[0].Gaps = {{Gap::Partial}};
  EXPECT_TRUE(StringRef(moveFirst(Code)).ends_with("was not fully analysed"));
}
