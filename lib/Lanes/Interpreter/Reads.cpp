//===- Reads.cpp - A verdict for each read --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Lanes/Reads.h"
#include "Equivalence.h"
#include "Explain.h"
#include "Interpreter.h"
#include "Lanes/Limits.h"
#include "cmem/Support/Serialize.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace cmem {
using namespace lanes;

namespace {

/// The reads of one root, over all its launches.
class RootAnalysis {
public:
  RootAnalysis(LinkedSlices &P, const Function &Root,
               DenseSet<const Function *> &Invoked);
  std::vector<LaneRead> run(ArrayRef<const LaunchShape *> Launches);

private:
  void addLaunch(const LaunchShape &Shape);
  Observations observe(const LaunchShape &Shape, bool UnseenDiffers);
  void giveUp(Observations &Seen);
  void keepWorst(const Site &Where, const LaneRead &Read);

  LinkedSlices &P;
  const Function &Root;
  DenseSet<const Function *> &Invoked;
  unsigned MaxThreads;
  std::map<Site, LaneRead> Worst;
};

} // namespace

RootAnalysis::RootAnalysis(LinkedSlices &P, const Function &Root,
                           DenseSet<const Function *> &Invoked)
    : P(P), Root(Root), Invoked(Invoked), MaxThreads(maxThreadsOf(Root)) {}

static void markUnknown(LaneRead &Read) {
  Read.Result = Verdict::Unknown;
  Read.Ways = WarpSize;
  Read.Source = AddressSource::RunTime;
  Read.Notes = {{Read.Where, "the analysis reached a limit on its work"}};
}

/// After a cap, every read that is not yet known to diverge is unknown.
void RootAnalysis::giveUp(Observations &Seen) {
  for (const Function *F : P.reachableFrom(Root)) {
    for (const Instruction &I : instructions(F)) {
      if (!I.hasMetadata(ReadMark))
        continue;
      const Value *Base =
          getUnderlyingObject(I.getOperand(isa<LoadInst>(I) ? 0 : 1), 0);
      ObjectId Id = isa<GlobalVariable>(Base) ? P.objects().idOf(*Base)
                                              : Objects::Elsewhere;
      Location Where = P.locate(P.userFrame(I.getDebugLoc()));
      Seen.Reads[{Where, Id}].Where = Where;
    }
  }
  for (LaneRead &Read : make_second_range(Seen.Reads))
    if (Read.Ways == 1)
      markUnknown(Read);
}

/// Takes a bound from one warp that stands for all, then tightens it warp by
/// warp until it is met.
Observations RootAnalysis::observe(const LaunchShape &Shape,
                                   bool UnseenDiffers) {
  Observations Bound, Exact;
  Warp Any = anyWarpOf(Shape, MaxThreads);
  Interpreter(P, Any, {false, UnseenDiffers}, Bound).run(Root, Shape.Arguments);
  Invoked.insert_range(Bound.Invoked);
  if (Bound.HitCap) {
    for (LaneRead &Read : make_second_range(Bound.Reads))
      Read.Ways = 1;
    giveUp(Bound);
    return Bound;
  }
  auto ExactWays = [&](const Site &Where) {
    auto Found = Exact.Reads.find(Where);
    return Found == Exact.Reads.end() ? 1 : Found->second.Ways;
  };
  auto IsMet = [&] {
    return all_of(Bound.Reads, [&](const auto &Entry) {
      return ExactWays(Entry.first) >= Entry.second.Ways;
    });
  };
  bool IsUpToData =
      Bound.Steps > MaxStepsToRefineData && !Bound.UsedShuffle &&
      Shape.BlockX % WarpSize == 0 &&
      all_of(make_second_range(Bound.Reads), [](const LaneRead &Read) {
        return Read.Ways == 1 || Read.DependsOnData;
      });
  if (IsMet() || IsUpToData) {
    for (LaneRead &Read : make_second_range(Bound.Reads))
      Read.Result = Read.Ways > 1 ? Verdict::Divergent : Verdict::Uniform;
    return Bound;
  }
  bool Complete = true;
  for (const Warp &W : warpsOf(Shape, MaxThreads)) {
    Complete = Exact.Steps < MaxRefinementSteps;
    if (Complete)
      Interpreter(P, W, {true, UnseenDiffers}, Exact)
          .run(Root, Shape.Arguments);
    Complete &= !Exact.HitCap;
    if (!Complete || IsMet())
      break;
  }
  for (auto &[Where, Read] : Bound.Reads) {
    if (Read.Ways == 1)
      continue;
    unsigned Ways =
        Complete ? std::min(Read.Ways, ExactWays(Where)) : Read.Ways;
    if (ExactWays(Where) > 1)
      Read = Exact.Reads[Where];
    Read.Ways = Ways;
    Read.Result = Ways > 1 ? Verdict::Divergent : Verdict::Uniform;
    if (!Complete && ExactWays(Where) == 1)
      markUnknown(Read);
  }
  return Bound;
}

void RootAnalysis::keepWorst(const Site &Where, const LaneRead &Read) {
  auto [Entry, IsNew] = Worst.try_emplace(Where, Read);
  LaneRead &Kept = Entry->second;
  AddressSource Source = std::max(Kept.Source, Read.Source);
  if (std::tuple(Read.Result, Read.Ways, !Read.IsGeneric) >
      std::tuple(Kept.Result, Kept.Ways, !Kept.IsGeneric))
    Kept = Read;
  Kept.Source = Source;
}

void RootAnalysis::addLaunch(const LaunchShape &Shape) {
  Observations Seen = observe(Shape, /*UnseenDiffers=*/false);
  bool AnyDivergent = any_of(Seen.Reads, [](const auto &Entry) {
    return Entry.second.Result == Verdict::Divergent;
  });
  std::optional<Observations> Widened;
  if (AnyDivergent && Shape.BlockX % WarpSize) {
    LaunchShape Wide = Shape;
    Wide.BlockX = 0;
    Widened = observe(Wide, /*UnseenDiffers=*/false);
  }
  for (auto &[Where, Read] : Seen.Reads) {
    if (Read.Result == Verdict::Divergent && Widened) {
      auto Found = Widened->Reads.find(Where);
      Read.BlockShapeCures =
          Found != Widened->Reads.end() && Found->second.Ways == 1;
      if (!Read.DependsOnData)
        Read.Notes.push_back(explainLaunch(Shape));
    }
    keepWorst(Where, Read);
  }

  // A read that only diverges under a further assumption gets \p Result.
  auto Suppose = [&](const LaunchShape &Other, bool UnseenDiffers,
                     Verdict Result) {
    for (auto &[Where, Read] : observe(Other, UnseenDiffers).Reads) {
      auto Base = Seen.Reads.find(Where);
      bool WasDivergent =
          Base != Seen.Reads.end() && Base->second.Result == Verdict::Divergent;
      if (Read.Result != Verdict::Divergent || (WasDivergent && !UnseenDiffers))
        continue;
      Read.Result = WasDivergent ? Verdict::Divergent : Result;
      Read.BlockShapeCures = !UnseenDiffers;
      Read.IsExact = false;
      if (!UnseenDiffers && !Shape.Where.File.empty())
        Read.Notes.push_back(explainLaunch(Shape));
      keepWorst(Where, Read);
    }
  };
  if (Seen.HitCap)
    return;
  if (Seen.UsedUnseen)
    Suppose(Shape, /*UnseenDiffers=*/true, Verdict::Unknown);
  if (Seen.UsedRows)
    for (const LaunchShape &Narrow : narrowShapes(Shape))
      Suppose(Narrow, /*UnseenDiffers=*/false, Verdict::LaunchDependent);
}

std::vector<LaneRead>
RootAnalysis::run(ArrayRef<const LaunchShape *> Launches) {
  for (const LaunchShape *Shape : Launches)
    addLaunch(*Shape);
  if (Launches.empty())
    addLaunch({});
  std::vector<LaneRead> Reads;
  for (auto [Where, Read] : Worst) {
    Read.SymbolPart = LinkedSlices::partOf(Root);
    const Value *Definition = P.objects()[Where.Variable].Definition;
    if (const auto *Variable = dyn_cast_or_null<GlobalVariable>(Definition)) {
      Read.Symbol = Variable->getAttribute(marks::Variable).getValueAsString();
      Read.SymbolPart = LinkedSlices::partOf(*Variable);
    } else if (Definition) {
      Read.Symbol = Definition->getName();
      Read.IsParameter = true;
    }
    if (Read.Result == Verdict::Uniform) {
      Read.Lanes.clear();
      Read.Notes.clear();
      Read.DependsOnData = Read.IsStaging = Read.IsAmbiguous = false;
    }
    Reads.push_back(std::move(Read));
  }
  return Reads;
}

unsigned countShares(ArrayRef<ProgramPart> Parts) {
  // Each share loads all the bitcode.
  constexpr size_t LargeBytes = 2 << 20, Shares = 4;
  return Parts.size() == 1 && Parts[0].Code.Bitcode.size() > LargeBytes ? Shares
                                                                        : 1;
}

Expected<std::vector<KernelReads>> analyzeShare(ArrayRef<ProgramPart> Parts,
                                                unsigned Share) {
  LLVMContext Context;
  Expected<std::unique_ptr<LinkedSlices>> Linked =
      LinkedSlices::link(Parts, Context);
  if (!Linked)
    return Linked.takeError();
  LinkedSlices &P = **Linked;

  std::vector<StringMap<std::vector<const LaunchShape *>>> Shapes(Parts.size());
  for (auto [Part, OfPart] : zip(Parts, Shapes))
    for (const Launch &Each : Part.Launches)
      if (auto &Known = OfPart[Each.Kernel];
          none_of(Known, [&](const LaunchShape *S) {
            return S->key() == Each.Shape.key();
          }))
        Known.push_back(&Each.Shape);

  // Whether another root counts depends on all the kernels.
  unsigned Shares =
      all_of(P.module(),
             [](const Function &F) {
               return !F.hasFnAttribute(marks::Root) ||
                      F.getCallingConv() == CallingConv::PTX_Kernel;
             })
          ? countShares(Parts)
          : 1;
  constexpr size_t OtherShare = SIZE_MAX;

  std::vector<KernelReads> Groups;
  DenseSet<const Function *> Invoked;
  FunctionClasses Classes;
  std::map<std::tuple<unsigned, unsigned, std::string>, size_t> GroupOfCode;
  StringMap<size_t> GroupOfResult;
  // Other roots come second: they count only if no kernel gives them arguments.
  for (bool Kernels : {true, false}) {
    for (const Function &F : P.module()) {
      if (F.isDeclaration() || !F.hasFnAttribute(marks::Root) ||
          (F.getCallingConv() == CallingConv::PTX_Kernel) != Kernels)
        continue;
      if (!Kernels && (Invoked.contains(&F) || any_of(F.uses(), [&](auto &U) {
                         const auto *Call = dyn_cast<CallBase>(U.getUser());
                         return Call && Call->isCallee(&U) &&
                                Call->getFunction() != &F;
                       })))
        continue;
      unsigned Part = LinkedSlices::partOf(F);
      StringRef Symbol = F.getFnAttribute(marks::Root).getValueAsString();
      const auto &Launches = Shapes[Part][Symbol];
      // The instantiations of a template often have one slice, and more
      // often one result.
      std::string AllLaunches;
      for (const LaunchShape *Shape : Launches)
        AllLaunches += serialize(*Shape);
      auto [Group, IsNew] = GroupOfCode.try_emplace(
          {Part, Classes.of(F), AllLaunches}, OtherShare);
      // Costly instances recur with the period of a template's flags.
      if (IsNew && xxh3_64bits(Symbol) % Shares == Share) {
        KernelReads Found{{}, Part, RootAnalysis(P, F, Invoked).run(Launches)};
        Group->second =
            GroupOfResult.try_emplace(serialize(Found), Groups.size())
                .first->second;
        if (Group->second == Groups.size())
          Groups.push_back(std::move(Found));
      }
      if (Group->second != OtherShare)
        Groups[Group->second].Kernels.push_back(Symbol.str());
    }
  }
  return Groups;
}

Expected<std::vector<KernelReads>> analyzeReads(ArrayRef<ProgramPart> Parts) {
  std::vector<KernelReads> All;
  for (unsigned Share = 0; Share < countShares(Parts); ++Share) {
    Expected<std::vector<KernelReads>> Own = analyzeShare(Parts, Share);
    if (!Own)
      return Own;
    append_range(All, *Own);
  }
  return All;
}

} // namespace cmem
