//===- BaselineTest.cpp - Which findings a baseline hides -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Baseline/Baseline.h"
#include "Summaries.h"
#include "gtest/gtest.h"

using namespace cmem;

static Finding readOf(StringRef File, unsigned Line, unsigned Ways) {
  Finding F{Severity::Warning, {File.str(), Line, 1}, "", {0}, "t"};
  F.Check = "cmem-divergent-read";
  F.Read = Divergence{Ways};
  return F;
}

/// How many of \p Now fail against a baseline of \p Before.
static size_t countNew(ArrayRef<Finding> Before, ArrayRef<Finding> Now) {
  Codebase Code;
  addUnit(Code, "/a.cu");
  Report R(Code);
  R.Options.emplace_back();
  R.ShowsUnit = {true};
  R.Findings = Before;
  BaselineFile Stored = makeBaseline(R, "/baseline.json");
  R.Findings = Now;
  compareWithBaseline(R, Stored, "/baseline.json", std::nullopt);
  return R.Findings.size();
}

TEST(Baseline, HidesAFindingThatMovedOrImproved) {
  EXPECT_EQ(countNew(readOf("/a.cu", 1, 8), readOf("/a.cu", 9, 8)), 0U);
  EXPECT_EQ(countNew(readOf("/a.cu", 1, 8), readOf("/b.cu", 1, 8)), 0U);
  EXPECT_EQ(countNew(readOf("/a.cu", 1, 8), readOf("/a.cu", 1, 4)), 0U);
}

TEST(Baseline, ShowsAWorseFindingAndASecondOne) {
  Finding Known = readOf("/a.cu", 1, 8);
  EXPECT_EQ(countNew(Known, readOf("/a.cu", 1, 16)), 1U);
  EXPECT_EQ(countNew(Known, {Known, readOf("/a.cu", 2, 8)}), 1U);
}

TEST(Baseline, GivesEachEntryToTheFindingThatItWasMadeFrom) {
  Finding Mild = readOf("/a.cu", 1, 4), Bad = readOf("/a.cu", 2, 32);
  EXPECT_EQ(countNew({Bad, Mild}, {Mild, Bad}), 0U);
}

TEST(Baseline, NeverHidesAnOverflow) {
  Finding Overflow = readOf("/a.cu", 1, 8);
  Overflow.IsOverflow = true;
  EXPECT_EQ(countNew(Overflow, Overflow), 1U);
}
