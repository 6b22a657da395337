//===- Estimator.cpp - How much work a kernel does ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Estimator.h"
#include "Lanes/Limits.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "Lanes/NVPTX/Weights.h"
#include "Lanes/Slicer/ReadMarks.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace cmem::lanes {

/// nvcc unrolls a loop of this many rounds.
constexpr double MaxUnrolled = 32;
/// Keeps any nest of loops finite.
constexpr double MaxInstructions = 1e30;
/// A kernel is walked again for at most so many modes, and so many steps in
/// all.
constexpr size_t MaxModes = 8;
constexpr unsigned MaxStepsOfModes = 100'000;

FunctionShape::FunctionShape(Function &F) : Dominators(F), Loops(Dominators) {
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    Loop *L = Loops.getLoopFor(Block);
    Members[L].push_back(Block);
    if (Loops.isLoopHeader(Block))
      Members[L->getParentLoop()].push_back(Block);
  }
}

namespace {

class Estimator {
public:
  Estimator(Module &M, const SliceOptions &Options, Locator Locate);

  void estimate(Function &Root, std::vector<Workload> &Into);

private:
  struct Frame {
    Function &F;
    const FunctionShape &Shape;
    const CallBase *Site;
    Frame *Caller;
    CallValues Values;
    /// The share of warps that reach a block, in one round of its loop.
    DenseMap<const BasicBlock *, double> Reaching{};
    DenseSet<std::pair<const BasicBlock *, const BasicBlock *>> Taken{};
    std::optional<Trend> Returned;
    DenseMap<const Value *, const Instruction *> Loaded{};
  };

  bool runRoot(Function &Root);
  Trend runFunction(Function &F, const CallBase *Site,
                    ArrayRef<Trend> Arguments, double Share);
  void runBlocks(const Loop *L, SmallVectorImpl<BasicBlock *> &Exits);
  void runLoop(const Loop &L, double Share,
               SmallVectorImpl<BasicBlock *> &Exits);
  void runBlock(BasicBlock &Block, double Share);
  Trend phi(PHINode &Phi);
  Trend call(CallBase &Call, double Share);
  void addRead(Instruction &I, double Share);
  void watch(Instruction &I, Trend &Value);
  void define(const Value &V, Trend Known);
  /// The region in which a value of \p Level is computed, and how often there.
  std::pair<unsigned, double> hoist(unsigned Level, double Share) const;
  Location locate(const DILocation *Where) const;

  const SliceOptions &Options;
  Locator Locate;
  std::vector<Function *> AddressTaken;
  std::map<const Function *, FunctionShape> Shapes;

  Workload Result;
  Frame *Top = nullptr;
  /// The regions that the walk is in, from the root's.
  SmallVector<unsigned> Open;
  /// The product of their rounds.
  double OpenRounds = 1;
  std::map<std::tuple<unsigned, Location, Location, std::string, bool, bool>,
           size_t>
      SiteOf;
  StoreWatch Stores;
  DenseMap<const llvm::Value *, unsigned> LoadedBuffers;
  Mode Assumed;
  /// Those under which the lanes make a read, as the first walk found them.
  std::vector<Mode> Modes;
  unsigned Steps = 0;
  bool IsPrologue = true;
};

} // namespace

Estimator::Estimator(Module &M, const SliceOptions &Options, Locator Locate)
    : Options(Options), Locate(Locate) {
  for (Function &F : M)
    if (!F.isDeclaration() && F.hasAddressTaken())
      AddressTaken.push_back(&F);
}

Location Estimator::locate(const DILocation *Where) const {
  for (const Frame *F = Top; F; F = F->Caller) {
    for (; Where; Where = Where->getInlinedAt())
      if (std::optional<Location> Own =
              Where->getLine() ? Locate(*Where) : std::nullopt)
        return *Own;
    Where = F->Site ? F->Site->getDebugLoc().get() : nullptr;
  }
  return {};
}

std::pair<unsigned, double> Estimator::hoist(unsigned Level,
                                             double Share) const {
  assert(Level < Open.size() && "a value changes only in an open loop");
  for (unsigned Inner : drop_begin(Open, Level + 1))
    Share *= Result.Regions[Inner].Share;
  return {Open[Level], Share};
}

void Estimator::addRead(Instruction &I, double Share) {
  Trend Address = Top->Values.of(addressRead(I));
  ReadSite Site;
  Site.IsFixed = Address.IsLiteral;
  Site.IsUniform = Site.IsFixed || !Address.Varies;
  if (Address.Table) {
    Stores.readTable(*Address.Table, Address.Varies ? Share * OpenRounds : 0);
    Site.Symbol =
        Address.Table->getAttribute(marks::Variable).getValueAsString();
  } else if (Site.IsUniform) {
    return;
  }
  std::tie(Site.In, Share) = hoist(Address.Level, Share);
  // The bank does not change, so one address is loaded once.
  if (auto [First, IsNew] = Top->Loaded.try_emplace(addressRead(I), &I);
      !IsNew && Top->Shape.Dominators.dominates(First->second, &I))
    Share = 0;
  else if (Address.DiffersAtBorder)
    Share *= RareShare;
  Site.IsHoisted = Site.In != Open.back();
  Site.IsRare = Share && Share <= 4 * RareShare;
  Site.IsHashed = Address.IsHashed;
  Site.IsCategory = Address.IsCategory;
  Site.IsFiltered = Address.IsFiltered;
  if (!Site.IsUniform) {
    Mode Needed;
    SmallVector<const CallBase *> Calls;
    const Instruction *At = &I;
    for (const Frame *F = Top; F; At = F->Site, F = F->Caller) {
      addSettings(*At->getParent(), F->Shape, F->Values, Needed);
      if (F->Site)
        Calls.push_back(F->Site);
    }
    if (Assumed.empty() && !Needed.empty() && Modes.size() < MaxModes &&
        !is_contained(Modes, Needed))
      Modes.push_back(Needed);
    Site.Where = locate(I.getDebugLoc());
    if (const DILocation *Chosen = subscriptOf(I, Calls))
      Site.Subscript = locate(Chosen);
  }

  auto [Entry, IsNew] =
      SiteOf.try_emplace({Site.In, Site.Where, Site.Subscript, Site.Symbol,
                          Site.IsUniform, Site.IsFixed},
                         Result.Sites.size());
  if (IsNew)
    Result.Sites.push_back(Site);
  ReadSite &Sum = Result.Sites[Entry->second];
  Sum.IsRare &= Site.IsRare;
  Sum.Loads += Share * constantLoadsOf(I);
  if (Site.IsUniform && !Site.IsFixed && Address.IsCounter && Site.In) {
    Sum.Where = Sum.WalkedBytes ? Sum.Where : locate(I.getDebugLoc());
    Sum.WalkedBytes += Share * bytesMoved(I);
  }
}

/// Tells Stores what \p I does to global memory.
void Estimator::watch(Instruction &I, Trend &Value) {
  auto *Copy = dyn_cast<MemIntrinsic>(&I);
  if (llvm::Value *From = addressRead(I))
    Stores.load(Top->Values.of(From));
  if (Copy || isa<StoreInst>(I))
    Stores.store(Top->Values.of(I.getOperand(!Copy)), *I.getParent(),
                 Top->Shape, OpenRounds);
  else if (!isa<LoadInst>(I) && I.mayWriteToMemory() &&
           !isAssumeLikeIntrinsic(&I) &&
           !(isa<CallBase>(I) &&
             behaviourOf(cast<CallBase>(I)) == Behaviour::Pure))
    Stores.fence();
  if (!isa<LoadInst>(I) || !I.getType()->isPointerTy())
    return;
  // Two loads from one place most likely give one pointer.
  unsigned &Buffer = LoadedBuffers[I.getOperand(0)->stripPointerCasts()];
  Value.Buffer = Value.Base = Buffer = Buffer ? Buffer : Stores.fresh();
}

void Estimator::define(const Value &V, Trend Known) {
  if (auto Found = Assumed.find(&V); Found != Assumed.end() && Known.IsSetting)
    Known = Top->Values.of(Found->second);
  if (Known.Buffer && !Known.Base)
    Known.Base = Stores.fresh();
  Top->Values.Known[&V] = Known;
}

Trend Estimator::call(CallBase &Call, double Share) {
  SmallVector<Function *, 1> Targets;
  if (Function *Direct = Call.getCalledFunction())
    Targets = {Direct};
  else
    copy_if(AddressTaken, std::back_inserter(Targets), [&](Function *F) {
      return F->getFunctionType() == Call.getFunctionType();
    });
  auto Arguments =
      map_to_vector(Call.args(), [&](Value *V) { return Top->Values.of(V); });
  Trend Returned;
  Returned.Level = Top->Values.Level;
  Returned.Loops = loopsUpTo(Returned.Level);
  for (Function *F : Targets) {
    unsigned Activations = 0;
    for (const Frame *Each = Top; Each; Each = Each->Caller)
      Activations += &Each->F == F;
    if (F->isDeclaration()) {
      Result.Regions.push_back({Open.back(), Share, Quantity(), 1,
                                weightOf(Call), locate(Call.getDebugLoc()),
                                F->getName().str()});
    } else if (Activations < 2) {
      // A recursion is followed once, with arguments that may have become any.
      Trend Own =
          runFunction(*F, &Call, Activations ? ArrayRef<Trend>() : Arguments,
                      Share / double(Targets.size()));
      Returned = Targets.size() == 1 ? Own : Returned;
    }
  }
  return Returned;
}

Trend Estimator::phi(PHINode &Phi) {
  const CallValues &Values = Top->Values;
  Trend Value;
  if (const Loop *L = Top->Shape.Loops.getLoopFor(Phi.getParent());
      L && L->getHeader() == Phi.getParent()) {
    if (std::optional<Counter> Count = counterOf(Phi, *L)) {
      Trend Start = Values.of(Count->Start), Step = Values.of(Count->Step);
      const std::optional<Quantity> &Rounds =
          Result.Regions[Open.back()].Rounds;
      bool IsSteady = Step.Level < Values.Level;
      Value = Start;
      Value.Exact = nullptr;
      Value.IsSetting = false;
      Value.Base = 0;
      Value.Loops |= loopsUpTo(Values.Level) & ~loopsUpTo(Values.Level - 1);
      Value.Varies |= Step.Varies;
      Value.IsCounter = IsSteady && (!Start.Varies || Start.Size);
      Value.IsPosition &= IsSteady;
      Value.IsLiteral &= Step.IsLiteral && Rounds && Rounds->isNumber() &&
                         Rounds->Scale <= MaxUnrolled;
    } else {
      Value.Loops = loopsUpTo(Values.Level);
      // A state that each iteration stirs, as in a cipher.
      Value.IsHashed = any_of(Phi.incoming_values(), [&](llvm::Value *V) {
        return Values.of(V).IsHashed;
      });
    }
  } else {
    std::optional<Trend> Merged;
    for (auto [From, Incoming] : zip(Phi.blocks(), Phi.incoming_values()))
      if (Top->Taken.contains({From, Phi.getParent()}))
        Merged =
            Merged ? either(*Merged, Values.of(Incoming)) : Values.of(Incoming);
    if (Merged &&
        (Merged->Exact || count_if(Phi.blocks(), [&](BasicBlock *From) {
                            return Top->Taken.contains({From, Phi.getParent()});
                          }) == 1))
      return *Merged;
    Value = Merged.value_or(Value);
    Value.Loops = loopsUpTo(Values.Level);
  }
  Value.Level = Values.Level;
  return Value;
}

void Estimator::runBlock(BasicBlock &Block, double Share) {
  Steps += Block.size();
  for (Instruction &I : Block) {
    auto *Call = dyn_cast<CallBase>(&I);
    const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    Trend Value;
    if (auto *Phi = dyn_cast<PHINode>(&I)) {
      Value = phi(*Phi);
    } else if (Call && !Call->isInlineAsm() &&
               (!Callee || !Callee->isDeclaration() ||
                (Options.Relocatable && !Callee->isIntrinsic() &&
                 !isToolkitFunction(*Call)))) {
      Value = call(*Call, Share);
    } else {
      Value = Top->Values.evaluate(I);
      auto *Branch = dyn_cast<BranchInst>(&I);
      bool IsFree = Value.IsLiteral ||
                    (Branch && Top->Values.of(Branch->getOperand(0)).IsLiteral);
      // A read at a fixed address is an operand of another instruction.
      if (I.hasMetadata(ReadMark)) {
        addRead(I, Share);
        IsFree = isa<LoadInst>(I) && Top->Values.of(I.getOperand(0)).IsLiteral;
      }
      watch(I, Value);
      auto [In, Often] = hoist(Value.Level, Share);
      Result.Regions[In].Instructions += IsFree ? 0 : Often * weightOf(I);
      IsPrologue &= IsFree || !isa<LoadInst, StoreInst>(I);
    }
    if (auto *Return = dyn_cast<ReturnInst>(&I);
        Return && Return->getReturnValue()) {
      Trend Own = Top->Values.of(Return->getReturnValue());
      Top->Returned = Top->Returned ? either(*Top->Returned, Own) : Own;
    }
    if (!I.getType()->isVoidTy())
      define(I, Value);
  }
}

/// Runs the blocks of \p L, whose first has its share, and adds the blocks
/// outside it that they lead to.
void Estimator::runBlocks(const Loop *L, SmallVectorImpl<BasicBlock *> &Exits) {
  const FunctionShape &Shape = Top->Shape;
  auto Send = [&](BasicBlock *To, double Share) {
    if (L && !L->contains(To))
      Exits.push_back(To);
    else if (!L || To != L->getHeader())
      Top->Reaching[To] += Share;
  };
  for (BasicBlock *Block : Shape.Members.find(L)->second) {
    bool IsFirst = L ? Block == L->getHeader() : Block->isEntryBlock();
    double Share = L && IsFirst ? 1 : Top->Reaching.lookup(Block);
    if (!Share || Steps > MaxEstimatedSteps)
      continue;
    // Where the lanes of a warp meet again, it is still one warp.
    if (!IsFirst) {
      BasicBlock *Above =
          Shape.Dominators.getNode(Block)->getIDom()->getBlock();
      for (const Loop *In = Shape.Loops.getLoopFor(Above); In && In != L;
           In = In->getParentLoop())
        Above = In->getHeader();
      Share = std::min(Share, L && Above == L->getHeader()
                                  ? 1
                                  : Top->Reaching.lookup(Above));
      Top->Reaching[Block] = Share;
    }
    if (const Loop *Inner = Shape.Loops.getLoopFor(Block); Inner != L) {
      SmallVector<BasicBlock *> After;
      runLoop(*Inner, Share, After);
      for (BasicBlock *To : After)
        Send(To, Share);
      continue;
    }
    runBlock(*Block, Share);
    for (auto [To, Part] :
         zip(successors(Block),
             branchShares(*Block, L, Top->Values, IsPrologue && !Top->Caller)))
      if (Part) {
        Top->Taken.insert({Block, To});
        Send(To, Share * Part);
      }
  }
}

void Estimator::runLoop(const Loop &L, double Share,
                        SmallVectorImpl<BasicBlock *> &Exits) {
  Region Own{Open.back(), Share};
  countRounds(L, Top->Values, OpenRounds, Own);
  Own.Where = locate(L.getStartLoc());
  bool IsKnown = Own.Rounds && Own.Rounds->isNumber();
  double Rounds = IsKnown ? Own.Rounds->Scale : Own.Guess, Before = OpenRounds;
  unsigned Index = Result.Regions.size();
  size_t Sites = Result.Sites.size();
  Result.Regions.push_back(Own);
  Open.push_back(Index);
  OpenRounds *= Rounds;
  ++Top->Values.Level;
  Stores.enterLoop();
  runBlocks(&L, Exits);
  Stores.leaveLoop();
  // Lanes that leave in different iterations take different values along.
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  if (any_of(Exiting, [&](BasicBlock *Block) {
        return Top->Values.of(Block->getTerminator()->getOperand(0)).Varies;
      }))
    for (BasicBlock *Block : L.blocks())
      for (Instruction &I : *Block)
        if (auto Found = Top->Values.Known.find(&I);
            Found != Top->Values.Known.end() &&
            Found->second.Level == Top->Values.Level) {
          Found->second.Varies = true;
          Found->second.IsLiteral = false;
        }
  --Top->Values.Level;
  OpenRounds = Before;
  Open.pop_back();

  // A loop is kept only if a read is in it, or a launch or a note can need it.
  if (Index + 1 < Result.Regions.size() ||
      (!IsKnown && (Own.Rounds || Open.size() == 1)) ||
      any_of(drop_begin(Result.Sites, Sites),
             [&](const ReadSite &S) { return S.In == Index; }))
    return;
  double Inside = Result.Regions.back().Instructions;
  Result.Regions.pop_back();
  double &Around = Result.Regions[Open.back()].Instructions;
  Around = std::min(Around + Share * Rounds * Inside, MaxInstructions);
}

Trend Estimator::runFunction(Function &F, const CallBase *Site,
                             ArrayRef<Trend> Arguments, double Share) {
  Frame Own{F, Shapes.try_emplace(&F, F).first->second, Site, Top};
  Own.Values.Level = Open.size() - 1;
  Own.Reaching[&F.getEntryBlock()] = Share;
  unsigned Depth = 0;
  for (const Frame *Each = Top; Each; Each = Each->Caller)
    ++Depth;
  if (Depth > MaxCallDepth)
    Steps = MaxEstimatedSteps + 1;
  Top = &Own;
  for (auto [Formal, Actual] : zip(F.args(), Arguments))
    define(Formal, Actual);
  SmallVector<BasicBlock *, 0> Exits;
  runBlocks(nullptr, Exits);
  Top = Own.Caller;
  Trend Unknown;
  Unknown.Level = Own.Values.Level;
  Unknown.Loops = loopsUpTo(Unknown.Level);
  return Own.Returned.value_or(Unknown);
}

/// Sets Result, and returns whether that is of use.
bool Estimator::runRoot(Function &Root) {
  Result = {Root.getFnAttribute(marks::Root).getValueAsString().str(),
            {{0, 1, Quantity()}}};
  Open = {0};
  SiteOf.clear();
  Stores = {};
  Steps = 0;
  IsPrologue = true;
  bool IsKernel = Root.getCallingConv() == CallingConv::PTX_Kernel;
  SmallVector<Trend> Arguments(Root.arg_size());
  for (auto [Formal, Actual] : zip(Root.args(), Arguments)) {
    Actual.Varies = !IsKernel;
    Actual.IsSetting = IsKernel;
    if (IsKernel && Formal.getType()->isPointerTy() && !Formal.hasByValAttr())
      Actual.Buffer = Stores.fresh();
    if (Formal.hasNoAliasAttr())
      Stores.restrict(Actual.Buffer);
    if (IsKernel && Formal.getType()->isIntegerTy())
      Actual.Size = {1, Formal.getArgNo()};
  }
  runFunction(Root, nullptr, Arguments, 1);
  for (const GlobalVariable *Table : Stores.tables())
    Result.BetweenStores.push_back(
        Table->getAttribute(marks::Variable).getValueAsString().str());
  bool IsWanted =
      !IsKernel || !Result.Sites.empty() ||
      any_of(Result.Regions, [](const Region &R) { return !R.Callee.empty(); });
  return IsWanted && Steps <= MaxEstimatedSteps;
}

void Estimator::estimate(Function &Root, std::vector<Workload> &Into) {
  Assumed.clear();
  Modes.clear();
  if (!runRoot(Root))
    return;
  Into.push_back(std::move(Result));
  if (Root.getCallingConv() != CallingConv::PTX_Kernel)
    return;
  unsigned Spent = 0;
  for (const Mode &Each : Modes) {
    Assumed = Each;
    if ((Spent += Steps) <= MaxStepsOfModes && runRoot(Root))
      Into.push_back(std::move(Result));
  }
}

std::vector<Workload> estimateWorkloads(Module &M, const SliceOptions &Options,
                                        Locator Locate) {
  // Most units read only at fixed addresses.
  if (!Options.Relocatable && none_of(M, [](Function &F) {
        return any_of(instructions(F), [](Instruction &I) {
          return I.hasMetadata(ReadMark) && !isa<Constant>(addressRead(I));
        });
      }))
    return {};
  Estimator Walk(M, Options, Locate);
  std::vector<Workload> All;
  for (Function &F : M)
    if (!F.isDeclaration() && F.hasFnAttribute(marks::Root))
      Walk.estimate(F, All);
  return All;
}

} // namespace cmem::lanes
