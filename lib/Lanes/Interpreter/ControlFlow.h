//===- ControlFlow.h - The shape of one function ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes one function of a slice. Gives the order in which to run its blocks,
/// the comparisons that hold in each, and where lanes that a branch parts meet
/// again. It knows nothing of values.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_INTERPRETER_CONTROLFLOW_H
#define CMEM_LIB_LANES_INTERPRETER_CONTROLFLOW_H

#include "cmem/Support/LLVM.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstrTypes.h"

namespace cmem::lanes {

/// A comparison that holds on an edge, and wherever that edge dominates.
struct Guard {
  const llvm::BasicBlock *From, *To;
  llvm::CmpInst::Predicate Predicate;
  /// The guarded value, or an extension of it.
  const llvm::Value *Compared;
  const llvm::Value *Other;
};

/// Where the lanes that one branch parts can meet again.
struct JoinPoints {
  SmallVector<const llvm::BasicBlock *, 2> Joins;
  /// Blocks from which lanes can leave a loop in different iterations.
  SmallVector<const llvm::BasicBlock *, 2> RaggedExits;
};

/// Needs what the slicer leaves: reducible loops with one latch, in LCSSA form,
/// no switches and one return.
class ControlFlow {
public:
  explicit ControlFlow(const llvm::Function &F);

  const llvm::Loop *loopOf(const llvm::BasicBlock *Block) const {
    return Loops.getLoopFor(Block);
  }
  /// The blocks of \p L, or of the function, in an order that follows all
  /// forward edges. An inner loop appears as its header.
  ArrayRef<const llvm::BasicBlock *> blocksOf(const llvm::Loop *L) const {
    return Members.find(L)->second;
  }

  /// Those of \p V that hold in \p Block, or on its edge to \p Next, the
  /// outermost first.
  SmallVector<const Guard *> guardsOf(const llvm::Value *V,
                                      const llvm::BasicBlock *Block,
                                      const llvm::BasicBlock *Next) const;

  const JoinPoints &joinPointsOf(const llvm::BasicBlock *Branch);

private:
  void flatten(const llvm::Loop *L);
  void addGuards(const llvm::Value *Condition, bool Holds,
                 const llvm::BasicBlock *From, const llvm::BasicBlock *To,
                 unsigned Depth);
  JoinPoints findJoinPoints(const llvm::BasicBlock *Branch) const;

  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
  llvm::DenseMap<const llvm::Loop *, SmallVector<const llvm::BasicBlock *>>
      Members;
  /// All blocks, each loop in one piece with its latch last.
  std::vector<const llvm::BasicBlock *> Order;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Position;
  /// Each block's place in reverse post-order, by which guards are sorted.
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Rank;
  llvm::DenseMap<const llvm::Value *, SmallVector<Guard, 2>> Guards;
  llvm::DenseMap<const llvm::BasicBlock *, JoinPoints> KnownJoinPoints;
};

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_INTERPRETER_CONTROLFLOW_H
