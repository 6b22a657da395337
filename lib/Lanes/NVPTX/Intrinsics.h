//===- Intrinsics.h - What NVPTX's calls mean for lanes ---------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a call that has no body: an intrinsic, a function of libdevice or of
/// the device runtime, or inline PTX. Gives how its results relate across a
/// warp. No other part of the analysis knows these names. A call that is in no
/// table here is Behaviour::Unseen, so a read that depends on it is undecided.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_NVPTX_INTRINSICS_H
#define CMEM_LIB_LANES_NVPTX_INTRINSICS_H

#include "cmem/Support/LLVM.h"
#include <optional>

namespace llvm {
class CallBase;
class CallInst;
class Function;
class Value;
} // namespace llvm

namespace cmem::lanes {

constexpr unsigned GlobalAddressSpace = 1, SharedAddressSpace = 3,
                   ConstantAddressSpace = 4;

/// How the results of an operation relate across a warp.
enum class Behaviour : uint8_t {
  /// All lanes get the same.
  Collective,
  /// Lanes with equal operands get the same.
  Pure,
  PerLane,
  /// It depends on something that is not modelled.
  Unseen,
};

Behaviour behaviourOf(const llvm::CallBase &Call);

/// Whether a call can give lanes different results for the same arguments.
bool isPerLane(const llvm::CallBase &Call);

struct SpecialRegister {
  enum Kind : uint8_t {
    ThreadIdx,
    BlockDim,
    BlockIdx,
    GridDim,
    WarpSize,
    /// Any other that all lanes share.
    Uniform,
    LaneId,
    MaskEqual,
    MaskBelow,
    MaskUpTo,
    MaskFrom,
    MaskAbove,
  };
  Kind What;
  /// From 0 for x.
  unsigned Axis = 0;

  bool differsByLane() const { return What == ThreadIdx || What >= LaneId; }
  /// Its number in \p Lane, from LaneId on.
  uint64_t inLane(unsigned Lane) const;
};

/// \p Name is PTX's or LLVM's: "tid.x", "lanemask_lt" or "lanemask.lt".
std::optional<SpecialRegister> specialRegisterNamed(StringRef Name);
/// The register that \p V reads.
std::optional<SpecialRegister> specialRegisterOf(const llvm::Value &V);

enum class ShuffleMode : uint8_t { Index, Up, Down, Butterfly };
std::optional<ShuffleMode> shuffleModeOf(const llvm::CallBase &Call);
bool isMatchAny(const llvm::CallBase &Call);
/// Which argument of a collective call names the lanes that take part.
std::optional<unsigned> memberMaskOf(const llvm::CallBase &Call);

/// libdevice only writes through the pointers that it is given.
bool isLibdevice(const llvm::CallBase &Call);
/// printf only reads through them.
bool isPrintf(const llvm::CallBase &Call);
/// Whether the toolkit, and so no unit, defines the callee.
bool isToolkitFunction(const llvm::CallBase &Call);

/// Replaces a call of libdevice by IR if its value can matter to an index.
void translateLibdevice(llvm::CallInst &Call);

/// The most threads in a block, by `__launch_bounds__`.
std::optional<unsigned> launchBoundOf(const llvm::Function &Kernel);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_NVPTX_INTRINSICS_H
