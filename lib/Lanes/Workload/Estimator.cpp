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
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace cmem::lanes {

/// nvcc unrolls a loop of this many rounds.
constexpr double MaxUnrolled = 32;
/// Keeps any nest of loops finite.
constexpr double MaxInstructions = 1e30;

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

  std::optional<Workload> estimate(Function &Root);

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
  };

  Trend runFunction(Function &F, const CallBase *Site,
                    ArrayRef<Trend> Arguments, double Share);
  void runBlocks(const Loop *L, SmallVectorImpl<BasicBlock *> &Exits);
  void runLoop(const Loop &L, double Share,
               SmallVectorImpl<BasicBlock *> &Exits);
  void runBlock(BasicBlock &Block, double Share);
  Trend phi(PHINode &Phi);
  Trend call(CallBase &Call, double Share);
  void addRead(Instruction &I, double Share);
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
  std::map<std::tuple<unsigned, Location, std::string, bool>, size_t> SiteOf;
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
  if (Address.IsLiteral)
    return;
  ReadSite Site;
  std::tie(Site.In, Share) = hoist(Address.Level, Share);
  if (Address.Table)
    Site.Symbol =
        Address.Table->getAttribute(marks::Variable).getValueAsString();
  Site.IsUniform = !Address.Varies;
  if (Site.IsUniform && !Address.Table)
    return;
  Site.Where = locate(I.getDebugLoc());
  Site.IsHoisted = Site.In != Open.back();
  Site.IsRare = Share <= 4 * RareShare;
  auto [Entry, IsNew] =
      SiteOf.try_emplace({Site.In, Site.IsUniform ? Location() : Site.Where,
                          Site.Symbol, Site.IsUniform},
                         Result.Sites.size());
  if (IsNew)
    Result.Sites.push_back(Site);
  Result.Sites[Entry->second].IsRare &= Site.IsRare;
  Result.Sites[Entry->second].Loads += Share * constantLoadsOf(I);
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
      Value.Varies |= Step.Varies;
      Value.IsCounter = IsSteady && (!Start.Varies || Start.Size);
      Value.IsPosition &= IsSteady;
      Value.IsLiteral &= Step.IsLiteral && Rounds && Rounds->isNumber() &&
                         Rounds->Scale <= MaxUnrolled;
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
      Top->Values.Known[&I] = Value;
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
  runBlocks(&L, Exits);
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
  for (auto [Formal, Actual] : zip(F.args(), Arguments))
    Own.Values.Known[&Formal] = Actual;
  Own.Reaching[&F.getEntryBlock()] = Share;
  unsigned Depth = 0;
  for (const Frame *Each = Top; Each; Each = Each->Caller)
    ++Depth;
  if (Depth > MaxCallDepth)
    Steps = MaxEstimatedSteps + 1;
  Top = &Own;
  SmallVector<BasicBlock *, 0> Exits;
  runBlocks(nullptr, Exits);
  Top = Own.Caller;
  Trend Unknown;
  Unknown.Level = Own.Values.Level;
  return Own.Returned.value_or(Unknown);
}

std::optional<Workload> Estimator::estimate(Function &Root) {
  Result = {Root.getFnAttribute(marks::Root).getValueAsString().str(),
            {{0, 1, Quantity()}}};
  Open = {0};
  SiteOf.clear();
  Steps = 0;
  IsPrologue = true;
  bool IsKernel = Root.getCallingConv() == CallingConv::PTX_Kernel;
  SmallVector<Trend> Arguments(Root.arg_size());
  for (auto [Formal, Actual] : zip(Root.args(), Arguments)) {
    Actual.Varies = !IsKernel;
    if (IsKernel && Formal.getType()->isIntegerTy())
      Actual.Size = {1, Formal.getArgNo()};
  }
  runFunction(Root, nullptr, Arguments, 1);
  bool IsWanted =
      !IsKernel || !Result.Sites.empty() ||
      any_of(Result.Regions, [](const Region &R) { return !R.Callee.empty(); });
  return IsWanted && Steps <= MaxEstimatedSteps
             ? std::optional(std::move(Result))
             : std::nullopt;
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
      if (std::optional<Workload> Own = Walk.estimate(F))
        All.push_back(std::move(*Own));
  return All;
}

} // namespace cmem::lanes
