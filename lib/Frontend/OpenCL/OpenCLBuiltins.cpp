//===- OpenCLBuiltins.cpp - OpenCL's built-ins on NVPTX -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OpenCL.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace cmem::modules {
namespace {

/// Gives the value of one call. The global offset is taken to be zero.
class Translator {
public:
  Translator(CallInst &Call, StringRef Name, StringRef Signature)
      : Call(Call), Name(Name), Signature(Signature), Builder(&Call) {}

  /// Null for a function that is left as a call.
  Value *translate();

private:
  Value *read(const Twine &Register);
  Value *alongAxis(unsigned Axis);
  Value *workItem();
  Value *integer();
  Value *access();
  Value *subGroup();
  Value *argument(unsigned Index) { return Call.getArgOperand(Index); }

  CallInst &Call;
  /// "min", and the mangled types that follow it.
  StringRef Name, Signature;
  IRBuilder<> Builder;
};

} // namespace

Value *Translator::read(const Twine &Register) {
  return Builder.CreateCall(Call.getModule()->getOrInsertFunction(
      ("llvm.nvvm.read.ptx.sreg." + Register).str(), Builder.getInt32Ty()));
}

Value *Translator::alongAxis(unsigned Axis) {
  auto Read = [&](StringRef Register) {
    return Builder.CreateZExt(read(Register + "." + Twine(char('x' + Axis))),
                              Call.getType());
  };
  if (Name == "get_global_id") {
    Value *Group = Read("ctaid");
    Value *First = Builder.CreateNUWMul(Group, Read("ntid"));
    return Builder.CreateNUWAdd(First, Read("tid"));
  }
  if (Name == "get_global_size") {
    Value *Groups = Read("nctaid");
    return Builder.CreateNUWMul(Groups, Read("ntid"));
  }
  return Read(StringSwitch<StringRef>(Name)
                  .Case("get_local_id", "tid")
                  .Case("get_group_id", "ctaid")
                  .Case("get_num_groups", "nctaid")
                  .Default("ntid"));
}

Value *Translator::workItem() {
  if (is_contained({"get_global_id", "get_global_size", "get_local_id",
                    "get_group_id", "get_num_groups", "get_local_size",
                    "get_enqueued_local_size"},
                   Name)) {
    if (auto *Axis = dyn_cast<ConstantInt>(argument(0));
        Axis && Axis->getZExtValue() < 3)
      return alongAxis(Axis->getZExtValue());
    Value *Result = ConstantInt::get(Call.getType(), !Name.ends_with("_id"));
    for (unsigned Axis = 0; Axis < 3; ++Axis) {
      Value *IsThis = Builder.CreateICmpEQ(argument(0), Builder.getInt32(Axis));
      Result = Builder.CreateSelect(IsThis, alongAxis(Axis), Result);
    }
    return Result;
  }
  if (Name.ends_with("_linear_id")) {
    bool IsLocal = Name == "get_local_linear_id";
    Value *Sum = ConstantInt::get(Call.getType(), 0);
    for (unsigned Axis : {2, 1, 0}) {
      Name = IsLocal ? "get_local_size" : "get_global_size";
      Sum = Builder.CreateNUWMul(Sum, alongAxis(Axis));
      Name = IsLocal ? "get_local_id" : "get_global_id";
      Sum = Builder.CreateNUWAdd(Sum, alongAxis(Axis));
    }
    return Sum;
  }
  if (Name == "get_global_offset")
    return ConstantInt::get(Call.getType(), 0);
  // A sub-group is taken to be a warp.
  StringRef Register = StringSwitch<StringRef>(Name)
                           .Case("get_sub_group_local_id", "laneid")
                           .Case("get_sub_group_id", "warpid")
                           .EndsWith("sub_group_size", "warpsize")
                           .Default("");
  return Register.empty() ? nullptr : read(Register);
}

/// Those whose results have a range that matters to an index.
Value *Translator::integer() {
  if (!Call.getType()->isIntegerTy() || Call.arg_empty() ||
      any_of(Call.args(),
             [](Value *V) { return !V->getType()->isIntegerTy(); }))
    return nullptr;
  bool IsSigned = StringRef("casil").contains(Signature.front());
  Intrinsic::ID Min = IsSigned ? Intrinsic::smin : Intrinsic::umin,
                Max = IsSigned ? Intrinsic::smax : Intrinsic::umax;
  if (Name == "min" || Name == "max")
    return Builder.CreateBinaryIntrinsic(Name == "min" ? Min : Max, argument(0),
                                         argument(1));
  if (Name == "clamp")
    return Builder.CreateBinaryIntrinsic(
        Min, Builder.CreateBinaryIntrinsic(Max, argument(0), argument(1)),
        argument(2));
  if (Name == "mul24")
    return Builder.CreateMul(argument(0), argument(1));
  if (Name == "mad24")
    return Builder.CreateAdd(Builder.CreateMul(argument(0), argument(1)),
                             argument(2));
  if (Name == "popcount")
    return Builder.CreateUnaryIntrinsic(Intrinsic::ctpop, argument(0));
  if (Name.starts_with("convert_") && !Name.contains("_sat"))
    return Builder.CreateIntCast(argument(0), Call.getType(), IsSigned);
  return nullptr;
}

Value *Translator::access() {
  Type *T = Call.getType();
  if (Name.starts_with("vload")) {
    Type *Element =
        Name.contains("half") ? Builder.getHalfTy() : T->getScalarType();
    auto *Vector = dyn_cast<FixedVectorType>(T);
    uint64_t Count = Vector ? Vector->getNumElements() : 1;
    Value *Address = Builder.CreateInBoundsGEP(
        ArrayType::get(Element, Name == "vloada_half3" ? 4 : Count),
        argument(1), argument(0));
    Value *Loaded = Builder.CreateAlignedLoad(T->getWithNewType(Element),
                                              Address, Align(1));
    return Loaded->getType() == T ? Loaded : Builder.CreateFPExt(Loaded, T);
  }
  // Which operation it is does not matter: each lane gets its own result.
  if (Name.starts_with("atom") && !Call.arg_empty() &&
      argument(0)->getType()->isPointerTy() &&
      (T->isIntegerTy(32) || T->isIntegerTy(64) || T->isFloatingPointTy()))
    return Builder.CreateAtomicRMW(AtomicRMWInst::Xchg, argument(0),
                                   Constant::getNullValue(T), std::nullopt,
                                   AtomicOrdering::Monotonic);
  return nullptr;
}

/// As an operation of a warp that relates the lanes alike. Its value may
/// differ.
Value *Translator::subGroup() {
  StringRef Operation = Name;
  Type *T = Call.getType();
  if (!Operation.consume_front("sub_group_") || !T->isIntegerTy())
    return nullptr;
  Value *All = Builder.getInt32(~0U);
  Value *Own = Builder.CreateZExtOrTrunc(argument(0), Builder.getInt32Ty());
  Intrinsic::ID Shuffle =
      StringSwitch<Intrinsic::ID>(Operation)
          .Cases({"broadcast", "shuffle"}, Intrinsic::nvvm_shfl_sync_idx_i32)
          .Case("shuffle_xor", Intrinsic::nvvm_shfl_sync_bfly_i32)
          .Case("shuffle_up", Intrinsic::nvvm_shfl_sync_up_i32)
          .Case("shuffle_down", Intrinsic::nvvm_shfl_sync_down_i32)
          .Default(Intrinsic::not_intrinsic);
  Value *Result = nullptr;
  if (Shuffle)
    Result = Builder.CreateIntrinsic(
        Shuffle, {},
        {All, Own, argument(1),
         Builder.getInt32(Operation == "shuffle_up" ? 0 : 31)});
  else if (Operation.starts_with("scan_"))
    Result = Builder.CreateAdd(
        read("laneid"),
        Builder.CreateMul(read("laneid"),
                          Builder.CreateIntrinsic(
                              Intrinsic::nvvm_redux_sync_add, {}, {Own, All})));
  else
    Result =
        Builder.CreateIntrinsic(Intrinsic::nvvm_redux_sync_add, {}, {Own, All});
  return Builder.CreateZExtOrTrunc(Result, T);
}

Value *Translator::translate() {
  Value *Result = workItem();
  Result = Result ? Result : subGroup();
  Result = Result ? Result : integer();
  return Result ? Result : access();
}

void translateOpenCLBuiltins(Module &M) {
  for (Function &F : M) {
    StringRef Rest = F.getName();
    size_t Length = 0;
    if (!F.isDeclaration() || !Rest.consume_front("_Z") ||
        Rest.consumeInteger(10, Length) || Length >= Rest.size())
      continue;
    StringRef Name = Rest.take_front(Length);
    for (User *U : make_early_inc_range(F.users())) {
      auto *Call = dyn_cast<CallInst>(U);
      if (Value *Result =
              Call ? Translator(*Call, Name, Rest.substr(Length)).translate()
                   : nullptr) {
        Call->replaceAllUsesWith(Result);
        Call->eraseFromParent();
      }
    }
    // The rest are functions of their arguments, as those of libdevice are.
    if (!Name.starts_with("atom") &&
        (!Name.starts_with("sub_group_") || Name.ends_with("barrier")) &&
        !Name.starts_with("work_group_"))
      F.setName("__nv_opencl" + F.getName().str());
  }
}

} // namespace cmem::modules
