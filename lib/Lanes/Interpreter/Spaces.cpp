//===- Spaces.cpp - Pointers whose address space is not known -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// nvcc emits `ld.const` only where it can tell that a pointer leads into the
/// bank. Any other read is a generic load, which is not replayed. Such a
/// pointer has an object outside the bank among its own. With nvcc 13.0 it is
/// one that is
///
///   - loaded from memory, other than a local at a fixed offset;
///   - chosen at run time between the bank and other memory;
///   - the result of `asm`, or of arithmetic on an integer;
///   - passed through a function pointer or to another unit, or to a
///     `__noinline__` function that also gets other memory.
///
//===----------------------------------------------------------------------===//

#include "Lanes/Interpreter/Interpreter.h"
#include "cmem/Lanes/Slice.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace cmem::lanes {

bool Interpreter::isGeneric(const LaneValue &Pointer) const {
  return any_of(Pointer.Objects,
                [&](ObjectId Id) { return !Table[Id].isInConstantBank(); });
}

ValueRef Interpreter::madeGeneric(const ValueRef &Pointer) const {
  if (!Pointer || Pointer->Objects.empty() || isGeneric(*Pointer))
    return Pointer;
  auto Result = std::make_shared<LaneValue>(*Pointer);
  Result->Objects.insert(Result->Objects.begin(), Objects::Elsewhere);
  return Result;
}

/// Only a local that can become registers keeps the space of what it holds.
ValueRef Interpreter::afterLoad(const ValueRef &Loaded,
                                const LaneValue &Address) const {
  bool IsInRegisters = !(Address.Traits & FromRunTime) &&
                       all_of(Address.Objects, [&](ObjectId Id) {
                         // Clang keeps a local's initial value in a private
                         // global.
                         const auto *Initial = dyn_cast_or_null<GlobalVariable>(
                             Table[Id].Definition);
                         return Table[Id].What == Object::Local ||
                                (Initial && Initial->hasPrivateLinkage());
                       });
  return IsInRegisters ? Loaded : madeGeneric(Loaded);
}

/// The sides that no lane of this launch takes count too.
ValueRef Interpreter::afterChoice(const Instruction &Choice,
                                  const ValueRef &Pointer) {
  if (!Top->KnowsMoreThanCompiler || !Choice.getType()->isPointerTy() ||
      !Pointer || Pointer->Objects.empty() || isGeneric(*Pointer))
    return Pointer;
  SmallVector<const Value *> Sources;
  getUnderlyingObjects(&Choice, Sources);
  for (const Value *Source : Sources)
    if (ValueRef Own = isa<Argument, AllocaInst, GlobalVariable>(Source)
                           ? definedValue(Source)
                           : nullptr;
        Own && isGeneric(*Own))
      return madeGeneric(Pointer);
  return Pointer;
}

/// Whether \p Pointer is plainly outside the bank.
static bool isInOtherMemory(const Value *Pointer) {
  Pointer = getUnderlyingObject(Pointer);
  if (const auto *Variable = dyn_cast<GlobalVariable>(Pointer))
    return !Variable->hasAttribute(marks::Variable);
  if (const auto *Arg = dyn_cast<Argument>(Pointer))
    return Arg->getParent()->getCallingConv() == CallingConv::PTX_Kernel &&
           !Arg->hasByValAttr();
  return isa<AllocaInst>(Pointer);
}

/// \p Crossing is one of the callee's arguments, or the call for its result.
bool Interpreter::hidesSpace(const CallBase &Call, const Function &Callee,
                             const Value &Crossing) {
  if (Call.isIndirectCall()) {
    ValueRef Target = operand(Call.getCalledOperand());
    return Target->Objects.size() != 1 || !Target->constant(Now.Lanes.Mask) ||
           Target->Traits & FromRunTime;
  }
  if (Callee.hasFnAttribute(marks::Root) &&
      !Callee.hasFnAttribute(marks::LinkTimeInlined)) {
    const Frame *Caller = Top;
    while (Caller->Caller && !Caller->F.hasFnAttribute(marks::Root))
      Caller = Caller->Caller;
    if (LinkedSlices::partOf(Callee) != LinkedSlices::partOf(Caller->F))
      return true;
  }
  // A function that stays one has a space for an argument if all calls agree.
  const auto *Arg = dyn_cast<Argument>(&Crossing);
  return Arg && Callee.hasFnAttribute(Attribute::NoInline) &&
         any_of(Callee.users(), [&](const User *U) {
           const auto *Other = dyn_cast<CallBase>(U);
           return Other && Other->getCalledFunction() == &Callee &&
                  isInOtherMemory(Other->getArgOperand(Arg->getArgNo()));
         });
}

} // namespace cmem::lanes
