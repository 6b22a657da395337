//===- BankTest.cpp - Banks and checks on summaries alone -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Checks/Checks.h"
#include "gtest/gtest.h"

using namespace cmem;

/// One unit whose variables have these sizes and alignments.
static Codebase unitWith(ArrayRef<std::pair<uint64_t, uint64_t>> Shapes) {
  Codebase Code;
  UnitSummary &Unit = Code.Units.emplace_back();
  Unit.File = "/a.cu";
  DevicePass &Pass = Unit.Passes.emplace_back(DevicePass{{{90}}});
  for (auto [Bytes, Alignment] : Shapes) {
    Variable &V = Pass.Variables.emplace_back();
    V.Name = V.Identifier = V.Symbol =
        "v" + std::to_string(Pass.Variables.size());
    V.Where = {Unit.File, unsigned(Pass.Variables.size()), 1};
    V.Bytes = Bytes;
    V.Alignment = Alignment;
  }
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
