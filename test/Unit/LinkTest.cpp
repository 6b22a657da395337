//===- LinkTest.cpp - What a name means -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Summaries.h"
#include "cmem/Link/Linked.h"
#include "gtest/gtest.h"

using namespace cmem;

/// Adds a unit with `main`, which launches another's kernel `k`.
static void addMain(Codebase &Code, StringRef File, unsigned Block) {
  UnitSummary &Unit = addUnit(Code, File);
  Unit.Defines = {"main"};
  Unit.Host.Launches = {{"k", {Block, 1, 1}}};
  Unit.Host.ExternalKernels = {"k"};
}

static std::vector<unsigned> blocksOf(const Linked &Link, unsigned Unit) {
  std::vector<unsigned> Blocks;
  for (const Launch &Each : Link.hostOf(Unit).Launches)
    Blocks.push_back(Each.Shape.BlockX);
  return Blocks;
}

static Codebase twoPrograms() {
  Codebase Code;
  addKernel(addUnit(Code, "/a/k.cu"), "k");
  addKernel(addUnit(Code, "/b/k.cu"), "k");
  addMain(Code, "/a/main.cu", 32);
  addMain(Code, "/b/main.cu", 8);
  return Code;
}

static Copy firstTable(const Codebase &Code, unsigned Unit) {
  return {{Unit, 0}, &Code.pass({Unit, 0}).Variables.front()};
}

TEST(Link, TakesTheNearestKernelAndSaysSo) {
  Codebase Code = twoPrograms();
  Linked Link(Code);
  EXPECT_EQ(blocksOf(Link, 0), std::vector({32U}));
  EXPECT_EQ(blocksOf(Link, 1), std::vector({8U}));
  EXPECT_EQ(Link.gaps().size(), 1U);
}

TEST(Link, TrustsTheBuildOverTheDirectories) {
  Codebase Code = twoPrograms();
  Code.Build.HostLinks = {{"/lib.a", {"/a/k.cu"}, true},
                          {"/x", {"/b/main.cu", "/lib.a"}},
                          {"/y", {"/a/main.cu", "/b/k.cu"}}};
  Linked Link(Code);
  EXPECT_EQ(blocksOf(Link, 0), std::vector({8U}));
  EXPECT_EQ(blocksOf(Link, 1), std::vector({32U}));
  EXPECT_TRUE(Link.gaps().empty());
}

TEST(Link, AKernelWithoutConstantsKeepsItsLaunches) {
  Codebase Code = twoPrograms();
  Code.Units[1].Passes[0].Entries.clear();
  EXPECT_EQ(blocksOf(Linked(Code), 0), std::vector({32U}));
}

TEST(Link, TwoProgramsMayShareOneKernel) {
  Codebase Code = twoPrograms();
  Code.Units.erase(Code.Units.begin() + 1);
  Linked Link(Code);
  EXPECT_EQ(blocksOf(Link, 0), std::vector({32U, 8U}));
  EXPECT_TRUE(Link.gaps().empty());
}

TEST(Link, ADeclarationIsTheDefinitionOfItsOwnLink) {
  Codebase Code;
  for (StringRef File : {"/a.cu", "/b.cu", "/c.cu"})
    addTable(addUnit(Code, File, true), "t").Form.IsDefinition =
        File != "/c.cu";
  Code.Build.Links = {{"one", "", {0}}, {"two", "", {1, 2}}};
  Linked Link(Code);
  EXPECT_EQ(Link.definitionOf(firstTable(Code, 2)).In.Unit, 1U);
  EXPECT_EQ(Link.aliasesOf(firstTable(Code, 0)).size(), 1U);
  EXPECT_EQ(Link.table(2, "t")->Var, Link.table(1, "t")->Var);
}

TEST(Link, WithoutRdcEachUnitHasItsOwnCopy) {
  Codebase Code;
  addTable(addUnit(Code, "/a.cu"), "t");
  addTable(addUnit(Code, "/b.cu"), "t").Form.IsDefinition = false;
  EXPECT_EQ(Linked(Code).definitionOf(firstTable(Code, 1)).In.Unit, 1U);
}

TEST(Link, AKernelIsThatOfEveryTarget) {
  Codebase Code;
  UnitSummary &Unit = addUnit(Code, "/a.cu");
  addKernel(Unit, "k");
  Unit.Passes.push_back({{{120}}});
  EXPECT_EQ(Linked(Code).kernel(0, "k").size(), 1U);
  addKernel(Unit, "k");
  EXPECT_EQ(Linked(Code).kernel(0, "k").size(), 2U);
}

TEST(Link, OnlyItsOwnProgramCanHideAUse) {
  Codebase Code;
  addTable(addUnit(Code, "/a.cu", true), "t");
  Code.Build.Links = {{"one", "", {0}}};
  Code.Build.HostLinks = {{"/one", {"/a.cu", "/a.cpp"}}, {"/two", {"/b.cpp"}}};
  Code.Build.Gaps = {{Gap::ExternalUse, {"/b.cpp"}, "", "", {"t"}}};
  EXPECT_FALSE(Linked(Code).unseen(firstTable(Code, 0), Question::Fill));
  Code.Build.Gaps[0].Where.File = "/a.cpp";
  EXPECT_TRUE(Linked(Code).unseen(firstTable(Code, 0), Question::Fill));
}
