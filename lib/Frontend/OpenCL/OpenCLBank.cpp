//===- OpenCLBank.cpp - What is in an OpenCL program's bank ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lanes/Parameters/ObjectUses.h"
#include "Lanes/Slicer/Simplify.h"
#include "OpenCL.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace cmem::modules {

/// Clang makes each kernel a stub that calls its body. A note about that call
/// would name one function twice.
static void replaceStubs(Module &M) {
  for (Function *Stub : to_vector(make_pointer_range(M))) {
    Function *Body =
        M.getFunction(("__clang_ocl_kern_imp_" + Stub->getName()).str());
    if (!isKernel(*Stub) || !Body || !Stub->use_empty())
      continue;
    ValueToValueMapTy Same;
    Function *Kernel = CloneFunction(Body, Same);
    Kernel->setCallingConv(CallingConv::PTX_Kernel);
    for (StringRef Kind :
         {"reqd_work_group_size", "kernel_arg_name", "kernel_arg_type"})
      Kernel->setMetadata(Kind, Stub->getMetadata(Kind));
    Kernel->takeName(Stub);
    Stub->eraseFromParent();
  }
  for (Function &F : make_early_inc_range(M))
    if (F.use_empty() && F.getName().starts_with("__clang_ocl_kern_imp_"))
      F.eraseFromParent();
}

/// The copy of \p Global into the private array that it initialises, if any.
static MemTransferInst *initialCopyOf(GlobalVariable &Global) {
  auto *Copy = Global.hasOneUse() && Global.getName().starts_with("__const.")
                   ? dyn_cast<MemTransferInst>(Global.user_back())
                   : nullptr;
  return Copy && isa<AllocaInst>(Copy->getRawDest()) ? Copy : nullptr;
}

/// The optimiser reads a private array in the bank, unless it is written.
static void forwardToBank(MemTransferInst &Copy, Variable &V) {
  auto *Array = cast<AllocaInst>(Copy.getRawDest());
  lanes::ObjectUses Uses = lanes::usesOf(*Array, lanes::Calls::Enter);
  if (Uses.Stores.size() > 1 || !Uses.staysHere()) {
    // It goes if the loops over the array are unrolled.
    V.InBank = Presence::Maybe;
    return;
  }
  Constant *InBank = ConstantExpr::getAddrSpaceCast(
      cast<Constant>(Copy.getRawSource()), Array->getType());
  Copy.eraseFromParent();
  Array->replaceAllUsesWith(InBank);
  Array->eraseFromParent();
}

/// Whether \p C only goes to printf, whose strings are in global memory.
static bool isOnlyPrinted(const Constant &C) {
  return all_of(C.users(), [](const User *U) {
    if (const auto *Cast = dyn_cast<ConstantExpr>(U))
      return isOnlyPrinted(*Cast);
    const auto *Call = dyn_cast<CallBase>(U);
    if (const auto *Store = dyn_cast<StoreInst>(U))
      if (const auto *List = dyn_cast<AllocaInst>(
              Store->getPointerOperand()->stripInBoundsOffsets()))
        return List->getAllocatedType()->isStructTy() &&
               cast<StructType>(List->getAllocatedType())->hasName() &&
               List->getAllocatedType()->getStructName().starts_with(
                   "printf_args");
    return Call && Call->getCalledFunction() &&
           Call->getCalledFunction()->getName().ends_with("printf");
  });
}

/// These reduce a large argument with a table of 2/pi.
static const CallBase *findDoubleTrigonometry(const Module &M) {
  for (const Function &F : M) {
    if (!F.isDeclaration() ||
        !F.getReturnType()->getScalarType()->isDoubleTy() ||
        none_of(ArrayRef<StringRef>{"_Z3sin", "_Z3cos", "_Z3tan", "_Z6sincos"},
                [&](StringRef Name) { return F.getName().starts_with(Name); }))
      continue;
    for (const User *U : F.users())
      if (const auto *Call = dyn_cast<CallBase>(U);
          Call && !isa<Constant>(Call->getArgOperand(0)))
        return Call;
  }
  return nullptr;
}

static GlobalVariable &addGlobal(Module &M, Type *T, const Twine &Name) {
  return *new GlobalVariable(
      M, T, /*isConstant=*/false, GlobalValue::ExternalLinkage, nullptr, Name,
      nullptr, GlobalValue::NotThreadLocal, ConstantSpace);
}

static void addArgument(LoadedModule &P, Argument &Arg) {
  Function &Kernel = *Arg.getParent();
  auto Said = [&](StringRef Kind) {
    return cast<MDString>(Kernel.getMetadata(Kind)->getOperand(Arg.getArgNo()))
        ->getString();
  };
  StringRef Name = Said("kernel_arg_name");
  GlobalVariable &Buffer =
      addGlobal(P.M, ArrayType::get(Type::getInt8Ty(P.M.getContext()), 0),
                Kernel.getName() + ".argument." + Name);
  Location Where = P.placeOf(Kernel);
  for (const DbgVariableRecord *Each : findDVRValues(&Arg))
    if (const DILocalVariable *Own = Each->getVariable();
        Own->getName() == Name)
      Where = P.locate(Own->getFile(), Own->getLine()).value_or(Where);
  Arg.replaceAllUsesWith(&Buffer);
  Variable &V = P.add(Buffer);
  V.Name = V.Identifier = Name;
  V.Where = Where;
  V.Form.ElementType = Said("kernel_arg_type").rtrim('*');
  V.Form.IsArgument = V.OnDevice.IsNamed = true;
}

/// The driver emits each external definition in turn, with what it names, and
/// then the rest. Clang puts the bodies of kernels off.
static SmallVector<GlobalVariable *>
inDriversOrder(Module &M, ArrayRef<std::string> Defined) {
  StringMap<size_t> Positions;
  for (const std::string &Name : Defined)
    Positions.try_emplace(Name, Positions.size());
  auto Earliest = [&](const Value *V) {
    if (const auto *I = dyn_cast<Instruction>(V))
      V = I->getFunction();
    auto Own = Positions.find(V->getName());
    return Own == Positions.end() ? SIZE_MAX : Own->second;
  };
  std::function<size_t(const Value *)> FirstMention = [&](const Value *V) {
    size_t First = Earliest(V);
    for (const User *U : V->users())
      First =
          std::min(First, isa<Instruction, GlobalValue>(U) ? Earliest(U)
                                                           : FirstMention(U));
    return First;
  };
  SmallVector<std::pair<size_t, GlobalVariable *>> Ranked;
  for (GlobalVariable &Global : M.globals())
    if (Global.getAddressSpace() == ConstantSpace)
      Ranked.emplace_back(FirstMention(&Global), &Global);
  stable_sort(Ranked, less_first());
  return to_vector(make_second_range(Ranked));
}

void listOpenCLVariables(LoadedModule &P, ArrayRef<std::string> Defined) {
  replaceStubs(P.M);
  for (GlobalVariable *Global : inDriversOrder(P.M, Defined)) {
    bool IsString = Global->getName().starts_with(".str");
    if (IsString && isOnlyPrinted(*Global))
      continue;
    Variable &V = P.add(*Global);
    // An array that ends in zeros has such a type.
    const auto *Parts = dyn_cast<StructType>(Global->getValueType());
    V.Form.Dimensions |= Parts && Parts->isLiteral();
    if (IsString)
      std::tie(V.Name, V.Form.ElementType) = std::pair("(string)", "char");
    else if (Global->getName().starts_with("__const."))
      V.Name = Global->getName()
                   .split('.')
                   .second.split('.')
                   .second.split('.')
                   .first;
  }
  for (Function &F : P.M)
    if (!F.isDeclaration())
      lanes::tidy(F);
  for (auto &[Global, V] : P.Variables)
    if (MemTransferInst *Copy = initialCopyOf(*Global))
      forwardToBank(*Copy, V);
  if (const CallBase *Call = findDoubleTrigonometry(P.M)) {
    constexpr unsigned Words = 18;
    Variable &V = P.add(addGlobal(
        P.M, ArrayType::get(Type::getInt64Ty(P.M.getContext()), Words),
        "__internal_i2opi_d"));
    V.Where = P.placeOf(*Call->getFunction());
    V.From = Origin::Toolkit;
    V.InBank = Presence::Present;
  }
  for (Function &F : P.M)
    for (Argument &Arg : F.args())
      if (isKernel(F) &&
          Arg.getType() == PointerType::get(F.getContext(), ConstantSpace))
        addArgument(P, Arg);
}

} // namespace cmem::modules
