//===- Intrinsics.cpp - What NVPTX's calls mean for lanes -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Intrinsics.h"
#include "InlinePtx.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace cmem::lanes {

constexpr StringRef RegisterPrefix = "llvm.nvvm.read.ptx.sreg.";

static StringRef nameOf(const CallBase &Call) {
  const Function *F = Call.getCalledFunction();
  return F ? F->getName() : "";
}

static bool startsWithAny(StringRef Name, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); });
}

uint64_t SpecialRegister::inLane(unsigned Lane) const {
  uint64_t Own = 1ULL << Lane, Below = Own - 1;
  switch (What) {
  case LaneId:
    return Lane;
  case MaskEqual:
    return Own;
  case MaskBelow:
    return Below;
  case MaskUpTo:
    return Below | Own;
  case MaskFrom:
    return ~Below;
  case MaskAbove:
    return ~(Below | Own);
  default:
    llvm_unreachable("the lane number does not settle this register");
  }
}

std::optional<SpecialRegister> specialRegisterNamed(StringRef Name) {
  using R = SpecialRegister;
  using Found = std::optional<R::Kind>;
  auto [Base, Axis] = Name.split('.');
  Found What;
  if (Name.consume_front("lanemask")) {
    What = StringSwitch<Found>(Name.substr(1))
               .Case("eq", R::MaskEqual)
               .Case("lt", R::MaskBelow)
               .Case("le", R::MaskUpTo)
               .Case("ge", R::MaskFrom)
               .Case("gt", R::MaskAbove)
               .Default(std::nullopt);
  } else if (is_contained({"x", "y", "z"}, Axis)) {
    if (Found Vector = StringSwitch<Found>(Base)
                           .Case("tid", R::ThreadIdx)
                           .Case("ntid", R::BlockDim)
                           .Case("ctaid", R::BlockIdx)
                           .Case("nctaid", R::GridDim)
                           .Default(std::nullopt))
      return R{*Vector, unsigned(Axis.front() - 'x')};
  }
  if (Name == "laneid")
    What = R::LaneId;
  else if (Name == "warpsize")
    What = R::WarpSize;
  else if (startsWithAny(Base, {"warpid", "nwarpid", "smid", "nsmid", "gridid",
                                "cluster", "ncluster", "clock", "globaltimer",
                                "pm", "envreg", "total_smem", "dynamic_smem",
                                "aggr_smem", "reserved_smem"}))
    What = R::Uniform;
  return What ? std::optional(R{*What}) : std::nullopt;
}

std::optional<SpecialRegister> specialRegisterOf(const Value &V) {
  const auto *Call = dyn_cast<IntrinsicInst>(&V);
  StringRef Name = Call ? nameOf(*Call) : "";
  return Name.consume_front(RegisterPrefix) ? specialRegisterNamed(Name)
                                            : std::nullopt;
}

/// \p Name lacks "llvm.nvvm.".
static Behaviour behaviourOfNvvm(StringRef Name, const CallBase &Call) {
  if (startsWithAny(Name, {"vote.", "redux.", "match.all.", "activemask",
                           "barrier", "bar."}))
    return Behaviour::Collective;
  if (startsWithAny(Name, {"shfl.", "atomic.", "elect.", "mbarrier.", "wmma.",
                           "mma.", "ldmatrix.", "tcgen05."}))
    return Behaviour::PerLane;
  if (Call.getType()->isVoidTy() ||
      startsWithAny(Name, {"tex.", "tld4.", "txq.", "suld.", "suq.", "ldg.",
                           "ldu.", "match.any."}))
    return Behaviour::Pure;
  // Arithmetic, by LLVM's own word: no memory and no other lane takes part.
  const Function &F = *Call.getCalledFunction();
  return F.getIntrinsicID() && F.doesNotAccessMemory() && !F.isConvergent() &&
                 !F.arg_empty()
             ? Behaviour::Pure
             : Behaviour::Unseen;
}

Behaviour behaviourOf(const CallBase &Call) {
  if (const auto *Assembly = dyn_cast<InlineAsm>(Call.getCalledOperand()))
    return behaviourOfPtx(Assembly->getAsmString());
  StringRef Name = nameOf(Call);
  if (std::optional<SpecialRegister> Read = specialRegisterOf(Call))
    return Read->differsByLane() ? Behaviour::PerLane : Behaviour::Collective;
  if (Name.consume_front("llvm.nvvm."))
    return behaviourOfNvvm(Name, Call);
  if (Name == "malloc" || startsWithAny(Name, {"_Znw", "_Zna"}))
    return Behaviour::PerLane;
  Intrinsic::ID Id = Call.getIntrinsicID();
  bool IsGeneric = Id && !Intrinsic::isTargetIntrinsic(Id);
  return IsGeneric || isLibdevice(Call) || isPrintf(Call) ||
                 is_contained({"free", "__assertfail", "__nvvm_reflect"}, Name)
             ? Behaviour::Pure
             : Behaviour::Unseen;
}

bool isPerLane(const CallBase &Call) {
  const Function *F = Call.getCalledFunction();
  return (F ? F->isDeclaration() : Call.isInlineAsm()) &&
         behaviourOf(Call) >= Behaviour::PerLane;
}

std::optional<ShuffleMode> shuffleModeOf(const CallBase &Call) {
  StringRef Name = nameOf(Call);
  if (!Name.consume_front("llvm.nvvm.shfl."))
    return std::nullopt;
  Name.consume_front("sync.");
  return StringSwitch<std::optional<ShuffleMode>>(Name.split('.').first)
      .Case("idx", ShuffleMode::Index)
      .Case("up", ShuffleMode::Up)
      .Case("down", ShuffleMode::Down)
      .Case("bfly", ShuffleMode::Butterfly)
      .Default(std::nullopt);
}

bool isMatchAny(const CallBase &Call) {
  return nameOf(Call).starts_with("llvm.nvvm.match.any.");
}

std::optional<unsigned> memberMaskOf(const CallBase &Call) {
  StringRef Name = nameOf(Call);
  if (!Name.contains(".sync") || Call.arg_empty())
    return std::nullopt;
  return Name.contains(".redux.") ? Call.arg_size() - 1 : 0;
}

bool isLibdevice(const CallBase &Call) {
  return nameOf(Call).starts_with("__nv_");
}

bool isPrintf(const CallBase &Call) { return nameOf(Call) == "vprintf"; }

bool isToolkitFunction(const CallBase &Call) {
  StringRef Name = nameOf(Call);
  return startsWithAny(Name, {"__", "cuda"}) || isPrintf(Call) ||
         is_contained({"malloc", "free"}, Name);
}

/// Null for the functions that are just functions of their arguments.
static Value *valueOfLibdevice(CallInst &Call, StringRef Name) {
  IRBuilder<> Builder(&Call);
  SmallVector<Value *, 2> Args(Call.args());
  if (Name == "mul24" || Name == "umul24")
    return Builder.CreateMul(Args[0], Args[1]);
  Intrinsic::ID Id = StringSwitch<Intrinsic::ID>(Name)
                         .Cases({"min", "llmin"}, Intrinsic::smin)
                         .Cases({"max", "llmax"}, Intrinsic::smax)
                         .Cases({"umin", "ullmin"}, Intrinsic::umin)
                         .Cases({"umax", "ullmax"}, Intrinsic::umax)
                         .Cases({"abs", "llabs"}, Intrinsic::abs)
                         .Cases({"popc", "popcll"}, Intrinsic::ctpop)
                         .Cases({"clz", "clzll"}, Intrinsic::ctlz)
                         .Cases({"brev", "brevll"}, Intrinsic::bitreverse)
                         .Cases({"floor", "floorf"}, Intrinsic::floor)
                         .Cases({"ceil", "ceilf"}, Intrinsic::ceil)
                         .Cases({"trunc", "truncf"}, Intrinsic::trunc)
                         .Cases({"rint", "rintf"}, Intrinsic::rint)
                         .Cases({"round", "roundf"}, Intrinsic::round)
                         .Cases({"fabs", "fabsf"}, Intrinsic::fabs)
                         .Cases({"sqrt", "sqrtf"}, Intrinsic::sqrt)
                         .Cases({"fmin", "fminf"}, Intrinsic::minnum)
                         .Cases({"fmax", "fmaxf"}, Intrinsic::maxnum)
                         .Default(Intrinsic::not_intrinsic);
  if (!Id)
    return nullptr;
  if (Id == Intrinsic::abs || Id == Intrinsic::ctlz)
    Args.push_back(Builder.getFalse());
  Value *Result = Builder.CreateIntrinsic(Id, {Args[0]->getType()}, Args);
  return Builder.CreateTrunc(Result, Call.getType());
}

void translateLibdevice(CallInst &Call) {
  StringRef Name = nameOf(Call);
  if (!Name.consume_front("__nv_"))
    return;
  if (Value *Result = valueOfLibdevice(Call, Name)) {
    Call.replaceAllUsesWith(Result);
    Call.eraseFromParent();
  } else if (none_of(Call.args(),
                     [](Value *V) { return V->getType()->isPointerTy(); })) {
    Call.setDoesNotAccessMemory();
  }
}

std::optional<unsigned> launchBoundOf(const Function &Kernel) {
  unsigned Bound = 0;
  if (to_integer(Kernel.getFnAttribute("nvvm.maxntid").getValueAsString(),
                 Bound))
    return Bound;
  return std::nullopt;
}

} // namespace cmem::lanes
