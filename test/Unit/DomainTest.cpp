//===- DomainTest.cpp - The laws of the lane domain -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Builds random expressions on lane values and on the numbers of real warps
/// together, and checks that each value covers its numbers.
///
//===----------------------------------------------------------------------===//

#include "Lanes/Domain/Arithmetic.h"
#include "Lanes/Domain/Merge.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/ScopedPrinter.h"
#include "gtest/gtest.h"
#include <map>
#include <random>
#include <set>

using namespace llvm;
using namespace cmem::lanes;

using Numbers = std::array<uint32_t, WarpSize>;

/// A value, and one execution that it must stand for.
struct Sample { // NOLINT(misc-use-internal-linkage)
  ValueRef Value;
  Numbers Held;
};

// In a unity build, GCC refuses a fixture in an anonymous namespace.
class Domain : public testing::Test { // NOLINT(misc-use-internal-linkage)
protected:
  unsigned below(unsigned Bound) { return Random() % Bound; }
  Sample leaf();
  Sample expression(unsigned Depth);

  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 Random{1};
};

constexpr unsigned Trials = 3000;

template <class Function> static Numbers eachLane(Function OfLane) {
  Numbers Result;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    Result[Lane] = OfLane(Lane);
  return Result;
}

static ValueRef laneNumber() {
  return knownValue(32, [](unsigned Lane) { return Lane; });
}

/// The four statements at the top of LaneValue.h.
static testing::AssertionResult covers(const LaneValue &V,
                                       const Numbers &Held) {
  auto Fail = [&](StringRef Why) {
    return testing::AssertionFailure() << to_string(V) << ": " << Why.str();
  };
  if (!V.brokenInvariant().empty())
    return Fail(V.brokenInvariant());
  std::map<unsigned, uint64_t> Bases = {{0, 0}};
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    uint64_t Base = (Held[Lane] - V.Offset[Lane]) & V.widthMask();
    if (Bases.try_emplace(V.Group[Lane], Base).first->second != Base)
      return Fail("a lane is not its base plus its offset");
    if (Base & maskTrailingOnes<uint64_t>(V.Align))
      return Fail("a base is not aligned");
    APInt Number(V.Width, Held[Lane]);
    if (!V.Range.contains(Number) || V.Bits.Zero.intersects(Number) ||
        !V.Bits.One.isSubsetOf(Number))
      return Fail("a number disagrees with the range or the bits");
  }
  if (std::set(Held.begin(), Held.end()).size() > V.Count)
    return Fail("the lanes hold more numbers than the count");
  return testing::AssertionSuccess();
}

Sample Domain::leaf() {
  uint32_t Shared = below(2) ? below(70) : Random();
  Numbers Same = eachLane([&](unsigned) { return Shared; });
  switch (below(4)) {
  case 0:
    return {constantValue(32, Shared), Same};
  case 1:
    return {uniformValue(32), Same};
  case 2:
    return {laneNumber(), eachLane([](unsigned Lane) { return Lane; })};
  default:
    return {varyingValue(32, nullptr, {}),
            eachLane([&](unsigned) { return Random(); })};
  }
}

static uint32_t compute(Instruction::BinaryOps Op, uint32_t A, uint32_t B) {
  switch (Op) {
  case Instruction::Add:
    return A + B;
  case Instruction::Sub:
    return A - B;
  case Instruction::Mul:
    return A * B;
  case Instruction::And:
    return A & B;
  case Instruction::Or:
    return A | B;
  case Instruction::Xor:
    return A ^ B;
  case Instruction::Shl:
    return A << B;
  case Instruction::LShr:
    return A >> B;
  case Instruction::AShr:
    return int32_t(A) >> B;
  case Instruction::UDiv:
    return A / B;
  case Instruction::URem:
    return A % B;
  case Instruction::SDiv:
    return int32_t(A) / int32_t(B);
  default:
    return int32_t(A) % int32_t(B);
  }
}

Sample Domain::expression(unsigned Depth) {
  using I = Instruction;
  // Those from Shl on are defined only for some right operands.
  constexpr I::BinaryOps All[] = {I::Add,  I::Sub,  I::Mul,  I::And,  I::Or,
                                  I::Xor,  I::Shl,  I::LShr, I::AShr, I::UDiv,
                                  I::URem, I::SDiv, I::SRem};
  if (!Depth)
    return leaf();
  unsigned Pick = below(std::size(All)), Small = 1 + below(31);
  Sample A = expression(Depth - 1), B = expression(below(Depth));
  if (Pick >= 6)
    B = {constantValue(32, Small), eachLane([&](unsigned) { return Small; })};
  // The domain takes a signed dividend to be non-negative unless it says so.
  if (any_of(A.Held, [](int32_t Number) { return Number < 0; }))
    A.Value = renew(A.Value, FromNegation);
  Sample Result{binary(All[Pick], A.Value, B.Value, {}),
                eachLane([&](unsigned Lane) {
                  return compute(All[Pick], A.Held[Lane], B.Held[Lane]);
                })};
  EXPECT_TRUE(covers(*Result.Value, Result.Held))
      << I::getOpcodeName(All[Pick]) << " of " << to_string(*A.Value) << " and "
      << to_string(*B.Value);
  return Result;
}

TEST_F(Domain, ArithmeticCoversItsResults) {
  for (unsigned Trial = 0; Trial < Trials; ++Trial) {
    Sample Result = expression(Trial % 5);
    ASSERT_TRUE(covers(*Result.Value, Result.Held)) << "trial " << Trial;
  }
}

TEST_F(Domain, ComparisonCoversItsResults) {
  for (unsigned Trial = 0; Trial < Trials; ++Trial) {
    Sample A = expression(2), B = expression(1);
    auto Test = CmpInst::Predicate(CmpInst::ICMP_EQ + below(10));
    Numbers Holds = eachLane([&](unsigned Lane) {
      return ICmpInst::compare({32, A.Held[Lane]}, {32, B.Held[Lane]}, Test);
    });
    ASSERT_TRUE(covers(*compare(Test, A.Value, B.Value, {}), Holds));
    ASSERT_LE(unsigned(count(Holds, 1U)),
              lanesThatSatisfy(Test, *A.Value, *B.Value, {}));
  }
}

TEST_F(Domain, ResizingCoversItsResults) {
  for (unsigned Trial = 0; Trial < Trials; ++Trial) {
    Sample A = expression(2);
    ValueRef Byte = resize(A.Value, 8, /*Signed=*/false, {});
    ASSERT_TRUE(
        covers(*Byte, eachLane([&](unsigned L) { return A.Held[L] & 255; })));
    ASSERT_TRUE(covers(
        *resize(Byte, 32, /*Signed=*/true, {}),
        eachLane([&](unsigned L) { return SignExtend32<8>(A.Held[L]); })));
  }
}

TEST_F(Domain, MergeCoversWhatEachLanePicks) {
  for (unsigned Trial = 0; Trial < Trials; ++Trial) {
    Sample A = expression(2), B = expression(2), Selector = expression(1);
    Choice Pick;
    Pick.dependOn(*Selector.Value, {}, nullptr);
    ASSERT_TRUE(covers(*merge({{A.Value, {}}, {B.Value, {}}}, Pick),
                       eachLane([&](unsigned Lane) {
                         return (Selector.Held[Lane] & 1 ? A : B).Held[Lane];
                       })))
        << "of " << to_string(*A.Value) << " and " << to_string(*B.Value);
  }
}

TEST_F(Domain, WideningCoversBothAndSettles) {
  for (unsigned Trial = 0; Trial < Trials; ++Trial) {
    Sample A = expression(2), B = expression(2);
    ValueRef Wide = widen({A.Value, {}}, {B.Value, {}}, /*Search=*/1);
    ASSERT_TRUE(covers(*Wide, A.Held));
    ASSERT_TRUE(covers(*Wide, B.Held));
    ASSERT_EQ(widen({Wide, {}}, {Wide, {}}, /*Search=*/1), Wide);
  }
}

TEST_F(Domain, AnUndefinedAlternativeIsIgnored) {
  EXPECT_TRUE(merge({{nullptr, {}}, {laneNumber(), {}}}, {})
                  ->isEquivalent(*laneNumber()));
}

TEST_F(Domain, CountsAreTightAndPrinted) {
  auto With = [](Instruction::BinaryOps Op, const ValueRef &A, uint64_t N) {
    return to_string(*binary(Op, A, constantValue(32, N), {}));
  };
  ValueRef Shifted =
      binary(Instruction::Add, uniformValue(32), laneNumber(), {});
  EXPECT_EQ(to_string(*Shifted), "i32 (a, a+1, ..., a+31) ways=32");
  EXPECT_EQ(With(Instruction::UDiv, laneNumber(), 16),
            "i32 (0 x16, 1 x16) ways=2");
  EXPECT_EQ(With(Instruction::LShr, laneNumber(), 5), "i32 0 ways=1");
  EXPECT_EQ(With(Instruction::Mul, uniformValue(32), 0), "i32 0 ways=1");
  EXPECT_EQ(binary(Instruction::And, varyingValue(32, nullptr, {}),
                   constantValue(32, 3), {})
                ->Count,
            4U);
}

TEST_F(Domain, BrokenValuesAreNoticed) {
  LaneValue Outside = *laneNumber(), Overcounted = *uniformValue(32),
            Unordered = *uniformValue(32);
  Outside.Offset[3] = 99;
  Overcounted.Count = 2;
  Unordered.Group[0] = 2;
  for (const LaneValue &V : {Outside, Overcounted, Unordered})
    EXPECT_FALSE(V.brokenInvariant().empty());
  EXPECT_FALSE(
      covers(*uniformValue(32), eachLane([](unsigned L) { return L; })));
}
