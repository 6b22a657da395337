//===- SerializeTest.cpp - Values to JSON and back ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Support/Serialize.h"
#include "cmem/Model/Unit.h"
#include "gtest/gtest.h"

using namespace cmem;

template <class T> static std::string refusalOf(StringRef Text) {
  Expected<T> Read = deserialize<T>(Text, "input");
  return Read ? "accepted" : toString(Read.takeError());
}

TEST(Serialize, AUnitComesBackWhole) {
  UnitSummary Unit;
  Unit.File = "/a dir/\"k\u00e4rnel\".cu";
  Variable &Table = Unit.Passes.emplace_back().Variables.emplace_back();
  Table.Bytes = UINT64_MAX;
  Table.InBank = Presence::IfRead;
  Table.Form.IsConst = true;
  Unit.Host.Launches.push_back({"k", {32, 4, 1, 0, {INT64_MIN, std::nullopt}}});
  Unit.Gaps.push_back({Gap::Partial, {Unit.File, 2, 3}, "line\nbreak"});

  auto Back = cantFail(deserialize<UnitSummary>(serialize(Unit), "unit"));
  EXPECT_EQ(serialize(Back), serialize(Unit));
  EXPECT_EQ(Back.File, Unit.File);
  EXPECT_EQ(Back.Passes.at(0).Variables.at(0).Bytes, UINT64_MAX);
  EXPECT_EQ(Back.Host.Launches.at(0).Shape.Arguments,
            Unit.Host.Launches[0].Shape.Arguments);
  EXPECT_EQ(Back.status(), Status::Partial);
}

TEST(Serialize, MembersMayBeMissingOrNew) {
  auto Read = cantFail(
      deserialize<Variable>(R"({"bytes": 4, "later": [1]})", "variable"));
  EXPECT_EQ(Read.Bytes, 4U);
  // What an older file does not say must not allow a fix.
  EXPECT_TRUE(Read.Hazards.ForbidsConst);
}

TEST(Serialize, EachKindOfGapKeepsItsName) {
  for (unsigned Kind = 0; Kind <= Gap::OtherUnits; ++Kind)
    EXPECT_EQ(
        cantFail(deserialize<Gap>(serialize(Gap{Gap::Kind(Kind)}), "gap")).What,
        Kind);
  EXPECT_EQ(enumName(Gap::LinkInput), "link-input");
}

TEST(Serialize, AWrongValueIsPlaced) {
  EXPECT_EQ(refusalOf<Gap>(R"({"kind": "nonsense"})"),
            "unknown name at input.kind");
  EXPECT_EQ(refusalOf<Gap>(R"({"names": ["a", 1]})"),
            "expected string at input.names[1]");
  EXPECT_NE(refusalOf<Gap>(R"({"kind": )").find("not valid JSON"),
            std::string::npos);
}

TEST(Serialize, Latin1BecomesValidText) {
  EXPECT_EQ(serialize(std::string("gr\xfcn")), "\"gr\uFFFDn\"");
}
