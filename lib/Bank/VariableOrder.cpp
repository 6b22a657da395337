//===- VariableOrder.cpp - The order of an unsorted bank ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Bank/VariableOrder.h"
#include "llvm/ADT/SetVector.h"

namespace cmem {
namespace {

using ItemSet = llvm::SetVector<unsigned, std::vector<unsigned>>;

/// Goes through the source as a front end does, and lists the variables in the
/// order in which it completes them.
class Replay {
public:
  explicit Replay(ArrayRef<SourceItem> Items) : Items(Items) {}

  std::vector<unsigned> run(ArrayRef<unsigned> Written);

private:
  void meet(unsigned Index);
  void visitNeeds(const SourceItem &Item);
  void defineFunction(const SourceItem &Function);
  void instantiate(unsigned Index);
  void releaseHeld();

  ArrayRef<SourceItem> Items;
  ItemSet Sequence, Held, Instantiated;
  std::vector<unsigned> Queue;
  bool SeenStrong = false;
};

} // namespace

void Replay::visitNeeds(const SourceItem &Item) {
  for (unsigned Needed : Item.Needs) {
    if (Items[Needed].What == SourceItem::Function)
      Queue.push_back(Needed);
    else if (Sequence.insert(Needed) && Item.What == SourceItem::Function)
      releaseHeld();
  }
}

void Replay::releaseHeld() {
  if (SeenStrong)
    Sequence.insert_range(Held.takeVector());
}

void Replay::defineFunction(const SourceItem &Function) {
  releaseHeld();
  SeenStrong |= Function.Link == Linkage::Strong;
  visitNeeds(Function);
  (SeenStrong ? Sequence : Held).insert_range(Function.Statics);
  releaseHeld();
}

void Replay::instantiate(unsigned Index) {
  if (!Instantiated.insert(Index))
    return;
  Queue.clear();
  defineFunction(Items[Index]);
  for (unsigned Next : std::exchange(Queue, {}))
    instantiate(Next);
}

void Replay::meet(unsigned Index) {
  const SourceItem &Item = Items[Index];
  if (Item.What == SourceItem::Landmark)
    return releaseHeld();
  if (Item.What == SourceItem::Function)
    return Item.IsInstantiation ? Queue.push_back(Index) : defineFunction(Item);
  if (Item.What != SourceItem::HostVariable)
    Sequence.insert(Index);
  visitNeeds(Item);
  SeenStrong |= Item.HasInitializer && Item.Link == Linkage::Strong;
}

std::vector<unsigned> Replay::run(ArrayRef<unsigned> Written) {
  for (unsigned Index : Written)
    meet(Index);
  for (unsigned Index : std::exchange(Queue, {}))
    instantiate(Index);
  // A lambda or a local class in a template is instantiated with it.
  for (auto [Index, Item] : llvm::enumerate(Items))
    if (Item.What == SourceItem::Function && Item.IsInstantiation)
      instantiate(Index);
  Sequence.insert_range(Held);
  for (auto [Index, Item] : llvm::enumerate(Items))
    if (Item.What == SourceItem::Constant && !Item.IsInstantiation)
      Sequence.insert(Index);
  return Sequence.takeVector();
}

/// The global scope first, then each namespace after those inside it.
static bool isScopeBefore(ArrayRef<unsigned> Left, ArrayRef<unsigned> Right) {
  if (Left.empty() || Right.empty())
    return !Right.empty();
  auto [L, R] = llvm::mismatch(Left, Right);
  return L == Left.end() || R == Right.end() ? L != Left.end() : *L < *R;
}

/// PTX must define a variable before an initialiser can name it.
static void emit(ArrayRef<SourceItem> Items, unsigned Index, ItemSet &Started,
                 ItemSet &Result) {
  if (!Started.insert(Index))
    return;
  for (unsigned Pointee : Items[Index].Pointees)
    emit(Items, Pointee, Started, Result);
  if (Items[Index].What == SourceItem::Constant)
    Result.insert(Index);
}

std::vector<unsigned> orderVariables(ArrayRef<SourceItem> Items,
                                     ArrayRef<unsigned> Written,
                                     Compiler Rules) {
  std::vector<unsigned> Order = Replay(Items).run(Written);
  ItemSet Started, Passed, Result;
  if (Rules == Compiler::Clang) {
    std::stable_partition(Order.begin(), Order.end(), [&](unsigned Index) {
      return Items[Index].Link != Linkage::Local;
    });
  } else {
    llvm::stable_sort(Order, [&](unsigned A, unsigned B) {
      return isScopeBefore(Items[A].Scope, Items[B].Scope);
    });
    // nvcc declares at the very front what an initialiser names too early. A
    // local variable cannot be declared, so it is defined just before.
    for (unsigned Index : Order) {
      Passed.insert(Index);
      for (unsigned Pointee : Items[Index].Pointees)
        if (Items[Pointee].What == SourceItem::Constant &&
            !Passed.contains(Pointee) && Items[Pointee].Link != Linkage::Local)
          Result.insert(Pointee);
    }
  }
  for (unsigned Index : Order)
    emit(Items, Index, Started, Result);
  return Result.takeVector();
}

} // namespace cmem
