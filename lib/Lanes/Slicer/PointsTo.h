//===- PointsTo.h - Which values may point to the same memory ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a module, and gives for each pointer a region and the kinds of memory
/// that it can be in. Assumes that another unit can pass or return any pointer
/// if the code is relocatable. The answers hold only until the module changes.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_SLICER_POINTSTO_H
#define CMEM_LIB_LANES_SLICER_POINTSTO_H

#include "cmem/Lanes/Slice.h"
#include "llvm/ADT/DenseMap.h"

namespace llvm {
class CallBase;
class Function;
class Instruction;
class Value;
} // namespace llvm

namespace cmem::lanes {

/// Steensgaard's analysis: nearly linear, and coarse. It only decides what the
/// slice keeps, so its imprecision costs time and never a false alarm.
class PointsTo {
public:
  /// The memory that a set of pointers can point to.
  using Region = unsigned;
  enum Flag : uint8_t {
    Constant = 1,
    Parameter = 2,
    Local = 4,
    Shared = 8,
    /// Reached from outside the module, or through a kernel's arguments.
    Foreign = 16,
  };

  PointsTo(llvm::Module &M, const SliceOptions &Options);

  Region regionOf(const llvm::Value *Pointer);
  /// What the pointers stored in \p R point to.
  Region contentsOf(Region R);
  bool has(Region R, uint8_t Flags) { return Nodes[find(R)].Flags & Flags; }
  bool has(const llvm::Value *Pointer, uint8_t Flags) {
    return has(regionOf(Pointer), Flags);
  }

  /// The functions with a body that \p Call can reach.
  SmallVector<llvm::Function *, 1> calleesOf(const llvm::CallBase &Call) const;

  /// Pointers also travel in 64-bit integers and in aggregates.
  static bool canHoldPointer(const llvm::Value *V);

private:
  struct Node {
    Region Parent;
    std::optional<Region> Contents;
    uint8_t Flags = 0;
  };

  Region create();
  Region find(Region R);
  void unite(Region A, Region B);
  void flow(const llvm::Value *From, const llvm::Value *To);
  void visit(const llvm::Instruction &I);

  std::vector<Node> Nodes;
  llvm::DenseMap<const llvm::Value *, Region> Regions;
  llvm::DenseMap<const llvm::Function *, Region> Results;
  std::vector<llvm::Function *> AddressTaken;
};

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_SLICER_POINTSTO_H
