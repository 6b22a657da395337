//===- Objects.cpp - What pointers point into -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Objects.h"
#include "cmem/Lanes/Slice.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace cmem::lanes {

static Object describe(const Value &Definition, const DataLayout &Layout) {
  auto SizeOf = [&](Type *T) -> uint64_t {
    return T->isSized() ? Layout.getTypeAllocSize(T).getFixedValue() : 0;
  };
  if (const auto *Global = dyn_cast<GlobalVariable>(&Definition))
    return {Global->hasAttribute(marks::Variable) ? Object::Constant
                                                  : Object::Global,
            Global, SizeOf(Global->getValueType())};
  if (const auto *Slot = dyn_cast<AllocaInst>(&Definition))
    return {Object::Local, Slot,
            Slot->isArrayAllocation() ? 0 : SizeOf(Slot->getAllocatedType())};
  if (const auto *Arg = dyn_cast<Argument>(&Definition))
    return {Arg->getParent()->getAttributes().hasParamAttr(Arg->getArgNo(),
                                                           ParameterMark)
                ? Object::Parameter
                : Object::Local,
            Arg, SizeOf(Arg->getParamByValType())};
  return {Object::Code, &Definition, 0};
}

ObjectId Objects::idOf(const Value &Definition) {
  auto [Entry, IsNew] = Ids.try_emplace(&Definition, Table.size());
  if (IsNew)
    Table.push_back(describe(Definition, Layout));
  return Entry->second;
}

ValueRef Objects::addressOf(const Value &Definition) {
  ObjectId Id = idOf(Definition);
  auto Address = std::make_shared<LaneValue>(*constantValue(64, baseOf(Id)));
  Address->Objects = {Id};
  return Address;
}

Extent Objects::reach(ObjectId Id, const LaneValue &Address,
                      uint64_t Bytes) const {
  uint64_t Size = Table[Id].Bytes ? Table[Id].Bytes : 1ULL << (SpacingBits - 1);
  ConstantRange Whole(APInt(64, baseOf(Id)), APInt(64, baseOf(Id) + Size));
  ConstantRange Part = Address.Range.intersectWith(Whole);
  if (Part.isEmptySet() || !Whole.contains(Part))
    return {0, Size};
  return {Part.getUnsignedMin().getZExtValue() - baseOf(Id),
          std::min(Size, Part.getUnsignedMax().getZExtValue() - baseOf(Id) +
                             std::min(Bytes, Size))};
}

bool isScalar(const Type *T) {
  return T->isPointerTy() || ((T->isIntegerTy() || T->isFloatingPointTy()) &&
                              T->getScalarSizeInBits() <= 64);
}

unsigned widthOf(const Type *T) {
  return isScalar(T) && !T->isPointerTy() ? T->getScalarSizeInBits() : 64;
}

} // namespace cmem::lanes
