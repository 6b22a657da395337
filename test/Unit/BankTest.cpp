//===- BankTest.cpp - Banks and checks on summaries alone -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Summaries.h"
#include "cmem/Checks/Checks.h"
#include "gtest/gtest.h"

using namespace cmem;

/// One unit whose variables have these sizes and alignments.
static Codebase unitWith(ArrayRef<std::pair<uint64_t, uint64_t>> Shapes) {
  Codebase Code;
  UnitSummary &Unit = addUnit(Code, "/a.cu");
  for (auto [Index, Shape] : llvm::enumerate(Shapes))
    addTable(Unit, "v" + std::to_string(Index + 1), Shape.first).Alignment =
        Shape.second;
  return Code;
}

static std::vector<Finding> overflowsOf(const Codebase &Code) {
  CheckOptions Options;
  Options.Enabled.insert("cmem-budget");
  Linked Link(Code);
  std::vector<Finding> Found = runChecks(Link, layOutBanks(Link), Options);
  llvm::erase_if(Found, [](const Finding &F) { return !F.IsOverflow; });
  return Found;
}

TEST(Bank, PadsBetweenVariablesAndNotAfter) {
  EXPECT_EQ(layOutBanks(Linked(unitWith({{1, 1}, {8, 8}, {1, 1}}))).Total, 17U);
}

TEST(Bank, HoldsExactly64KB) {
  EXPECT_TRUE(overflowsOf(unitWith({{65532, 4}, {4, 4}})).empty());
  Codebase Over = unitWith({{65532, 4}, {4, 4}, {1, 1}});
  std::vector<Finding> Found = overflowsOf(Over);
  ASSERT_EQ(Found.size(), 1U);
  EXPECT_EQ(Found[0].Subject, "v3");
}

TEST(Bank, DoesNotSayThatAPartialUnitFits) {
  Codebase Code = unitWith({{4, 4}});
  EXPECT_EQ(layOutBanks(Linked(Code)).OfUnits[0].fits(), true);
  Code.Units[0].Gaps.push_back({Gap::Partial});
  EXPECT_EQ(layOutBanks(Linked(Code)).OfUnits[0].fits(), std::nullopt);
}

static std::vector<unsigned> possibleLink(Codebase &Code) {
  Code.Build.KnowsRdc = false;
  Linked Link(Code);
  return findPossibleLink(Link, layOutBanks(Link), /*IsLikely=*/false);
}

TEST(Bank, APossibleLinkHasNoExternAndOneDefinition) {
  Codebase Code;
  addTable(addUnit(Code, "/a.cu"), "t", 30000);
  addTable(addUnit(Code, "/b.cu"), "t", 40000);
  addTable(addUnit(Code, "/c.cu"), "t", 40000).Form.IsDefinition = false;
  addTable(addUnit(Code, "/d.cu"), "u", 8);
  EXPECT_EQ(possibleLink(Code), std::vector({1U, 3U}));
}

TEST(Bank, APossibleLinkNeedNotHoldTheLargestUnit) {
  Codebase Code;
  addTable(addUnit(Code, "/a.cu"), "t", 50000);
  addTable(Code.Units[0], "u");
  addTable(addUnit(Code, "/b.cu"), "t", 40000);
  addTable(addUnit(Code, "/c.cu"), "u", 40000);
  EXPECT_EQ(possibleLink(Code), std::vector({1U, 2U}));
}
