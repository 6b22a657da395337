//===- ObjectUses.cpp - What is done with one object ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ObjectUses.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cmem::lanes {
namespace {

class Follower {
public:
  explicit Follower(Calls How) : How(How) {}
  ObjectUses run(Value &Object);

private:
  struct Alias {
    Value *Pointer;
    int64_t Offset;
    bool IsLiteral;
  };

  void add(Alias Next);
  void visit(Use &U, Alias From);
  void visitCall(CallBase &Call, Use &U, Alias From);

  Calls How;
  ObjectUses Found;
  SmallVector<Alias> Pending;
  DenseMap<const Value *, SmallVector<int64_t, 1>> Seen;
};

} // namespace

void Follower::add(Alias Next) {
  // A loop or a recursion can move a pointer for ever.
  constexpr size_t MaxOffsets = 8;
  SmallVector<int64_t, 1> &Offsets = Seen[Next.Pointer];
  if (is_contained(Offsets, Next.Offset) ||
      Offsets.size() == (isa<PHINode>(Next.Pointer) ? 1 : MaxOffsets))
    return;
  Offsets.push_back(Next.Offset);
  Pending.push_back(Next);
}

void Follower::visitCall(CallBase &Call, Use &U, Alias From) {
  ObjectAccess Access{&Call, From.Pointer, From.Offset, From.IsLiteral};
  Function *Callee = Call.getCalledFunction();
  if (isa<MemIntrinsic>(Call)) {
    (U.getOperandNo() ? Found.Loads : Found.Stores).push_back(Access);
  } else if (Call.isInlineAsm() || isPrintf(Call) || !Call.isArgOperand(&U)) {
    Found.Escapes.push_back(&Call);
  } else if (isa<IntrinsicInst>(Call)) {
    if (Call.getType()->isPointerTy())
      add({&Call, From.Offset, From.IsLiteral});
  } else if (isLibdevice(Call)) {
    Found.Stores.push_back(Access);
  } else if (How == Calls::Enter && Callee && !Callee->isDeclaration() &&
             U.getOperandNo() < Callee->arg_size()) {
    add({Callee->getArg(U.getOperandNo()), From.Offset, From.IsLiteral});
  } else {
    Found.Arguments.push_back(&U);
  }
}

void Follower::visit(Use &U, Alias From) {
  auto *I = cast<Instruction>(U.getUser());
  ObjectAccess Access{I, From.Pointer, From.Offset, From.IsLiteral};
  if (auto *Step = dyn_cast<GetElementPtrInst>(I)) {
    SmallMapVector<Value *, APInt, 4> Indices;
    const DataLayout &Layout = I->getDataLayout();
    APInt Fixed(Layout.getIndexTypeSizeInBits(Step->getType()), 0);
    Step->collectOffset(Layout, Fixed.getBitWidth(), Indices, Fixed);
    add({I, int64_t(From.Offset + uint64_t(Fixed.getSExtValue())),
         From.IsLiteral && Indices.empty()});
  } else if (isa<PHINode, SelectInst>(I)) {
    add({I, From.Offset, false});
  } else if (isa<BitCastInst, AddrSpaceCastInst, FreezeInst>(I)) {
    add({I, From.Offset, From.IsLiteral});
  } else if (isa<LoadInst>(I)) {
    Found.Loads.push_back(Access);
  } else if ((isa<StoreInst>(I) && U.getOperandNo() == 1) ||
             (isa<AtomicRMWInst, AtomicCmpXchgInst>(I) && !U.getOperandNo())) {
    Found.Stores.push_back(Access);
  } else if (auto *Call = dyn_cast<CallBase>(I)) {
    visitCall(*Call, U, From);
  } else if (isa<ReturnInst>(I)) {
    for (Use &Mention : I->getFunction()->uses())
      if (auto *Site = dyn_cast<CallBase>(Mention.getUser());
          Site && Site->isCallee(&Mention))
        add({Site, From.Offset, From.IsLiteral});
  } else if (!isa<ICmpInst>(I) &&
             // The distance between two parts needs no address.
             !(isa<PtrToIntInst>(I) && all_of(I->users(), [](const User *Next) {
                 return cast<Instruction>(Next)->getOpcode() ==
                            Instruction::Sub &&
                        all_of(Next->operand_values(), IsaPred<PtrToIntInst>);
               }))) {
    Found.Escapes.push_back(I);
  }
}

ObjectUses Follower::run(Value &Object) {
  add({&Object, 0, true});
  while (!Pending.empty()) {
    Alias Next = Pending.pop_back_val();
    for (Use &U : Next.Pointer->uses())
      visit(U, Next);
  }
  return std::move(Found);
}

ObjectUses usesOf(Value &Object, Calls How) {
  return Follower(How).run(Object);
}

} // namespace cmem::lanes
