//===- Limits.h - Caps on the work of the analysis ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A read that a cap keeps from being decided is reported as unknown. The
/// table in docs/limits.md lists these values.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_LIMITS_H
#define CMEM_LIB_LANES_LIMITS_H

namespace cmem::lanes {

/// Instructions for one warp of one kernel. The largest public kernel that
/// was tried needs about an eighth of this.
constexpr unsigned MaxStepsPerWarp = 2'000'000;

/// Instructions spent on tightening one launch's first bound, warp by warp.
constexpr unsigned MaxRefinementSteps = 1'000'000;

/// Nested calls. Far beyond what fits a GPU's stack.
constexpr unsigned MaxCallDepth = 1000;

/// Rounds for one loop's values to settle. Each round but the last loses a
/// known bit, a bound or a pair of equal lanes.
constexpr unsigned MaxRounds = 200;

/// Instructions of one kernel, with its calls spelled out, whose work is added
/// up. Past this it has no estimate, and its reads are of high impact.
constexpr unsigned MaxEstimatedSteps = 1'000'000;

/// Instructions that are inlined into one kernel to follow its parameters. Past
/// this, whether it copies them is undecided.
constexpr unsigned MaxInlinedForParameters = 200'000;

// The rest only trade precision for time: a read is still decided.

/// Iterations of a loop, and instructions per warp, that are run one by one
/// before values are generalised.
constexpr unsigned MaxPeeledIterations = 33;
constexpr unsigned MaxPeelingSteps = 10'000;

/// Instructions in a kernel up to which a count that comes from loaded data is
/// tightened too. Knowing the warp seldom lowers one.
constexpr unsigned MaxStepsToRefineData = 2000;

/// Argument lists for which one function is run before they are generalised.
constexpr unsigned MaxContexts = 64;

/// Instructions in a function that is inlined, and in one that is inlined into.
constexpr unsigned MaxInlinedCallee = 120;
constexpr unsigned MaxInliningCaller = 4000;

/// Of the tests of one value, the first so many narrow it, and those in so many
/// blocks above its use.
constexpr unsigned MaxGuards = 64;

/// The size of a const table whose values are used.
constexpr unsigned MaxTableBytes = 1024;

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_LIMITS_H
