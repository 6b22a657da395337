//===- Estimator.h - How much work a kernel does ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a simplified module whose reads are marked, before it is sliced, and
/// gives a Workload for each root. It visits each instruction once for each way
/// to call it, and assumes what nvcc does: calls are inlined, short loops are
/// unrolled, and what does not change in a loop is computed before it. Nothing
/// here is sound, and nothing decides whether a read diverges: it only ranks.
///
///   Estimator.cpp  blocks, loops and calls: how often each runs
///   Values.cpp     the little that is known of each value
///   Rounds.cpp     a loop -> its rounds, or a guess
///   Branches.cpp   a branch -> the share of warps that take each side
///   Stores.cpp     the stores that a table in global memory would bring back
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_WORKLOAD_ESTIMATOR_H
#define CMEM_LIB_LANES_WORKLOAD_ESTIMATOR_H

#include "cmem/Lanes/Slice.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include <deque>
#include <map>

namespace cmem::lanes {

std::vector<Workload>
estimateWorkloads(llvm::Module &M, const SliceOptions &Options, Locator Locate);

/// One value in one call.
struct Trend {
  llvm::Constant *Exact = nullptr;
  /// Its size in the first thread of the grid, in the first round.
  std::optional<Quantity> Size;
  /// The variable in the bank that it points into.
  const llvm::GlobalVariable *Table = nullptr;
  /// How many loops are open around the innermost in which it changes.
  unsigned Level = 0;
  /// Lanes may disagree on it.
  bool Varies = true;
  /// It is known once short loops are unrolled.
  bool IsLiteral = false;
  /// It is made of a block's number, or of a loop's counter, and of no data
  /// that lanes disagree on.
  bool IsPosition = false, IsCounter = false;
  /// It is made of what the host gives, and so is one for the whole launch.
  bool IsSetting = false;
  /// See ReadSite.
  bool IsHashed = false, IsFiltered = false, IsCategory = false;
  /// It depends on a load from global memory that differs between lanes.
  bool IsLoaded = false;
  /// It is clamped on one side; and it is the distance to such a value, on
  /// which the lanes then agree, but at the border.
  bool IsClamped = false, DiffersAtBorder = false;
  /// A bit for each open loop in which it changes, the outermost lowest.
  uint64_t Loops = 0;
  /// Of a pointer into global memory, else zero: a number for the buffer, and
  /// one for the last address in it that is no literal's distance away.
  unsigned Buffer = 0, Base = 0;
  /// From the base.
  std::optional<int64_t> Offset = 0;
};

/// What holds for every call of a function.
struct FunctionShape {
  explicit FunctionShape(llvm::Function &F);

  llvm::DominatorTree Dominators;
  /// Made on demand.
  mutable std::optional<llvm::PostDominatorTree> PostDominators;
  llvm::LoopInfo Loops;
  /// The blocks of each loop, and of the function, in an order that follows all
  /// forward edges. An inner loop appears as its header.
  llvm::DenseMap<const llvm::Loop *, SmallVector<llvm::BasicBlock *>> Members;
};

/// The values of one call of a function.
class CallValues {
public:
  /// Looks a few steps ahead for a value that the walk has not reached.
  Trend of(llvm::Value *V, unsigned Depth = 0) const;
  /// \p I is no phi, and no call of a function with a body.
  Trend evaluate(llvm::Instruction &I, unsigned Depth = 0) const;

  llvm::DenseMap<const llvm::Value *, Trend> Known{};
  /// How many loops are open, those of callers included.
  unsigned Level = 0;
};

/// The bits of Trend::Loops for the \p Level outermost loops.
inline uint64_t loopsUpTo(unsigned Level) {
  return llvm::maskTrailingOnes<uint64_t>(std::min(Level, 64U));
}

/// A value that is one of \p A and \p B.
Trend either(const Trend &A, const Trend &B);

/// \p A times \p B to the power of \p Sign, if a Quantity can say that.
std::optional<Quantity> product(Quantity A, const Quantity &B, int Sign = 1);

/// A phi that each round changes by one operation.
struct Counter {
  llvm::Value *Start, *Step;
  llvm::Instruction *Next;
};
std::optional<Counter> counterOf(llvm::PHINode &Phi, const llvm::Loop &L);

/// Sets the Rounds and the Guess of \p Into. \p Outer is the number of rounds,
/// known or guessed, of the loops around it.
void countRounds(const llvm::Loop &L, const CallValues &Values, double Outer,
                 Region &Into);

/// The share of warps that pass a test for the border of the grid, or for one
/// round of a loop.
constexpr double RareShare = 1.0 / 32;

/// For each successor of \p Block, the share of the warps in it that go there.
/// Lanes that disagree take a warp both ways. \p IsPrologue says that the
/// kernel has not touched memory yet.
SmallVector<double, 2> branchShares(llvm::BasicBlock &Block,
                                    const llvm::Loop *L,
                                    const CallValues &Values, bool IsPrologue);

/// Values for settings, under which certain branches are taken.
using Mode = std::map<const llvm::Value *, llvm::Constant *>;

/// Adds the settings without which \p Block is not reached.
void addSettings(const llvm::BasicBlock &Block, const FunctionShape &Shape,
                 const CallValues &Values, Mode &Into);

/// Follows a kernel's accesses in order, and finds Workload::BetweenStores.
class StoreWatch {
public:
  /// A number for Trend::Buffer or Trend::Base.
  unsigned fresh() { return ++Now; }
  /// Nothing else reaches \p Buffer's memory.
  void restrict(unsigned Buffer) { Restricted.insert(Buffer); }

  void readTable(const llvm::GlobalVariable &Table, double Often) {
    Reads += Often;
    LastRead[&Table] = ++Now;
  }
  void load(const Trend &Address);
  void store(const Trend &Address, const llvm::BasicBlock &Block,
             const FunctionShape &Shape, double Often);
  /// Something that may observe any store, such as a barrier.
  void fence() { LastFence = ++Now; }
  void enterLoop() { LoopStarts.push_back(++Now); }
  void leaveLoop();

  /// Empty if the stores are few beside the reads, so that a move still pays.
  ArrayRef<const llvm::GlobalVariable *> tables() const;

private:
  struct Store {
    unsigned Buffer, Base;
    std::optional<int64_t> Offset;
    uint64_t Loops;
    const llvm::BasicBlock *Block;
    /// Its own time, and that of the first store which it stands for.
    unsigned Time, Since;
    bool IsInEachIteration;
    /// In one thread, until it was found to be overwritten.
    double Often;
  };

  void overwrite(Store &Dead);

  unsigned Now = 0, LastFence = 0;
  double Reads = 0, Overwritten = 0;
  llvm::SetVector<const llvm::GlobalVariable *> Between;
  llvm::MapVector<const llvm::GlobalVariable *, unsigned> LastRead;
  llvm::DenseMap<unsigned, unsigned> LastLoad;
  llvm::DenseSet<unsigned> Restricted;
  SmallVector<unsigned> LoopStarts;
  std::deque<Store> Recent;
};

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_WORKLOAD_ESTIMATOR_H
