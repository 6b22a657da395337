//===- Interpreter.h - One warp through one kernel --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Runs a function as a warp does: both sides of a branch, each with its lanes,
/// and then the block where they meet. An edge leaves an Arrival at its target;
/// a divergent branch leaves a Choice wherever its lanes can meet again; and a
/// block starts by merging its arrivals under that choice. So in
///
///     int i = 0;
///     if (in[threadIdx.x] > 127) i = n;
///     table[i];
///
/// two uniform arrivals meet under a choice with two outcomes: two addresses.
///
/// A loop is run iteration by iteration while its bounds are known, then to a
/// fixed point. Lanes that are still in it are in the same iteration.
///
///   Interpreter.cpp  blocks, branches and loops
///   Expressions.cpp  operands and instructions without effects
///   Accesses.cpp     loads and stores; the reads that are the point of it all
///   Calls.cpp        functions with a body
///   Spaces.cpp       the pointers whose address space nvcc cannot tell
///   Primitives.cpp   intrinsics, and functions without a body
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_INTERPRETER_INTERPRETER_H
#define CMEM_LIB_LANES_INTERPRETER_INTERPRETER_H

#include "Lanes/Domain/LocalMemory.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "Lanes/Slicer/ReadMarks.h"
#include "LinkedSlices.h"
#include "Warps.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

namespace cmem::lanes {

struct Site {
  Location Where;
  ObjectId Variable;
  Location Subscript;

  bool operator<(const Site &Other) const {
    return std::tie(Where, Variable, Subscript) <
           std::tie(Other.Where, Other.Variable, Other.Subscript);
  }
};

struct Observations {
  /// The worst execution of each read. Symbols and verdicts are not filled in.
  std::map<Site, LaneRead> Reads;
  llvm::DenseSet<const llvm::Function *> Invoked;
  unsigned Steps = 0;
  bool HitCap = false;
  bool UsedRows = false;
  bool UsedUnseen = false;
  bool UsedShuffle = false;
};

struct RunOptions {
  bool Peel = false;
  /// Whether values from code that is not seen differ between lanes.
  bool UnseenDiffers = false;
  /// If set, it is told each value that an instruction gets.
  function_ref<void(const llvm::Instruction &, const ValueRef &, Active)> Trace;
};

class Interpreter {
public:
  Interpreter(LinkedSlices &P, const Warp &W, RunOptions Options,
              Observations &Seen)
      : P(P), Table(P.objects()), Layout(P.module().getDataLayout()), W(W),
        Options(Options), Seen(Seen) {}

  /// Adds what it sees to the observations.
  void run(const llvm::Function &Root,
           ArrayRef<std::optional<int64_t>> KnownArguments);

private:
  using Values = SmallVector<ValueRef, 4>;

  struct State {
    Active Lanes;
    LocalMemory Memory;
  };
  /// Lanes at the end of an edge, with what they bring for its target's phis.
  /// Also a call's arguments, and its result.
  struct Arrival {
    State At;
    Values Carried;
    const llvm::BasicBlock *From = nullptr;
  };
  struct Junction {
    SmallVector<Arrival, 2> Arrivals;
    Choice Pick;
  };
  struct LoopState {
    /// An exit test has compared numbers that are known, or nearly.
    bool IsBounded = false;
    uint8_t Traits = FromCounter;
    /// The last fixed point. Starting from it keeps nested loops linear.
    std::optional<Arrival> Settled;
  };
  struct Frame {
    const llvm::Function &F;
    ControlFlow &Flow;
    const llvm::CallBase *Site;
    Frame *Caller;
    unsigned Depth;
    llvm::DenseMap<const llvm::Value *, ValueRef> Defined{};
    std::map<const llvm::BasicBlock *, Junction> Junctions;
    /// When lanes leave a loop, by the block that they leave from.
    llvm::DenseMap<const llvm::BasicBlock *, Choice> Leaving{};
    std::map<const llvm::Loop *, LoopState> Loops;
    std::optional<Arrival> Returned;
    /// The launch has settled a branch that the compiler must keep.
    bool KnowsMoreThanCompiler = false;
    /// It stands for the calls from several places.
    bool IsShared = false;
  };
  /// A call that stands for all those of its kind.
  struct GeneralCall {
    Arrival Entry;
    std::optional<Arrival> Exit;
    unsigned Search = 0;
  };
  struct Callee {
    unsigned Runs = 0, Activations = 0;
    std::map<std::vector<unsigned>, GeneralCall> General;
    std::optional<GeneralCall> Recursion;
  };

  // Interpreter.cpp
  void runBlocks(ArrayRef<const llvm::BasicBlock *> Blocks,
                 const llvm::Loop *L);
  void runBlock(const llvm::BasicBlock &Block, const Arrival &Entry);
  void define(const llvm::Instruction &I, ValueRef Value);
  void runLoop(const llvm::Loop &L);
  std::optional<Arrival> iterate(const llvm::Loop &L, const Arrival &Head);
  void branch(const llvm::BranchInst &Branch);
  void follow(const llvm::BasicBlock *To, Active Lanes);
  std::optional<Arrival> gather(const llvm::BasicBlock *Block);
  static Arrival mergeArrivals(ArrayRef<Arrival> Arrivals, const Choice &Pick);
  static bool widenArrival(Arrival &Old, const Arrival &New, unsigned Search);
  const llvm::DILocation *here(const llvm::Instruction &I);
  const Cause *because(Cause::Kind What, const llvm::Instruction &I,
                       const Cause *Earlier = nullptr);

  // Expressions.cpp
  ValueRef definedValue(const llvm::Value *V);
  ValueRef guardedValue(const llvm::Value *V, Active Lanes,
                        const llvm::BasicBlock *Next = nullptr);
  /// Never null.
  ValueRef operand(const llvm::Value *V);
  Values operands(llvm::User::const_op_range Uses);
  ValueRef evaluateConstant(const llvm::Constant &C);
  ValueRef evaluate(const llvm::Instruction &I);
  ValueRef evaluateOperator(const llvm::Operator &Op);
  ValueRef evaluateAddress(const llvm::GEPOperator &Address);
  ValueRef evaluateSelect(const llvm::SelectInst &Select);
  ValueRef foldOrGroup(const llvm::Instruction &I, ArrayRef<ValueRef> Inputs);

  // Accesses.cpp
  ValueRef load(const llvm::Instruction &I, const ValueRef &Address,
                uint64_t Bytes);
  ValueRef loadAs(const llvm::Instruction &I, const ValueRef &Address,
                  llvm::Type *T);
  ValueRef loadFrom(ObjectId Id, const llvm::Instruction &I,
                    const ValueRef &Address, uint64_t Bytes);
  const LocalMemory &initialContents(ObjectId Id);
  void store(const llvm::Instruction &I, const ValueRef &Address,
             uint64_t Bytes, uint64_t Stride, const ValueRef &Value);
  void storeAs(const llvm::Instruction &I, const ValueRef &Address,
               llvm::Type *T, const ValueRef &Value);
  void transfer(const llvm::MemIntrinsic &Call);
  void clobber(ArrayRef<ValueRef> Pointers, const ValueRef &Influence);
  void observeRead(const llvm::Instruction &I, const ValueRef &Address,
                   uint64_t Bytes);
  bool hasOneAddressIn(ObjectId Id, const llvm::Value *Pointer);
  void record(const llvm::Instruction &I, ObjectId Id, const LaneValue &Address,
              Active Lanes, unsigned Ways, bool IsAmbiguous = false,
              bool IsGeneric = false);

  // Calls.cpp
  ValueRef call(const llvm::CallBase &Call);
  std::optional<Arrival> invoke(const llvm::Function &F,
                                const llvm::CallBase &Call,
                                const Arrival &Entry);
  std::optional<Arrival> invokeGeneral(const llvm::Function &F,
                                       const llvm::CallBase &Call,
                                       const Arrival &Entry);
  Arrival invokeRecursive(const llvm::Function &F, const llvm::CallBase &Call,
                          const Arrival &Entry);
  std::optional<Arrival> runFunction(const llvm::Function &F,
                                     const llvm::CallBase *Call,
                                     const Arrival &Entry);

  // Spaces.cpp
  bool isGeneric(const LaneValue &Pointer) const;
  ValueRef madeGeneric(const ValueRef &Pointer) const;
  ValueRef afterLoad(const ValueRef &Loaded, const LaneValue &Address) const;
  ValueRef afterChoice(const llvm::Instruction &Choice,
                       const ValueRef &Pointer);
  bool hidesSpace(const llvm::CallBase &Call, const llvm::Function &Callee,
                  const llvm::Value &Crossing);

  // Primitives.cpp
  ValueRef callPrimitive(const llvm::CallBase &Call);
  ValueRef callIntrinsic(const llvm::IntrinsicInst &Call, const Values &Args);
  ValueRef readRegister(const llvm::CallBase &Call, SpecialRegister Register);
  ValueRef shuffle(const llvm::CallBase &Call, ShuffleMode Mode,
                   const Values &Args);
  ValueRef unseenValue(unsigned Width, const Cause *Why);

  LinkedSlices &P;
  Objects &Table;
  const llvm::DataLayout &Layout;
  const Warp &W;
  RunOptions Options;
  Observations &Seen;

  Frame *Top = nullptr;
  const llvm::BasicBlock *Current = nullptr;
  State Now;
  unsigned Steps = 0, Searches = 0, Recursions = 0;
  std::deque<Cause> Causes;
  llvm::DenseMap<const llvm::Constant *, ValueRef> Constants;
  std::map<const llvm::Function *, Callee> Callees;
  std::map<ObjectId, LocalMemory> Initial;
  /// The objects whose addresses each global variable can hold.
  std::map<ObjectId, LaneValue> Held;
};

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_INTERPRETER_INTERPRETER_H
