//===- Accesses.cpp - Loads, stores and the reads observed ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Explain.h"
#include "Interpreter.h"
#include "Lanes/Domain/Arithmetic.h"
#include "Lanes/Limits.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include <set>

using namespace llvm;

namespace cmem::lanes {

/// Calls \p Visit on each scalar of \p C, with its offset.
static void forEachLeaf(const Constant &C, uint64_t At,
                        const DataLayout &Layout,
                        function_ref<void(const Constant &, uint64_t)> Visit) {
  Type *T = C.getType();
  if (!T->isAggregateType() || isa<ConstantAggregateZero, UndefValue>(C))
    return Visit(C, At);
  auto *Record = dyn_cast<StructType>(T);
  for (unsigned I = 0; const Constant *Member = C.getAggregateElement(I); ++I)
    forEachLeaf(*Member,
                At + (Record
                          ? Layout.getStructLayout(Record)->getElementOffset(I)
                          : I * Layout.getTypeAllocSize(Member->getType())),
                Layout, Visit);
}

/// The slicer leaves only initialisers that are small or hold pointers.
const LocalMemory &Interpreter::initialContents(ObjectId Id) {
  auto [Entry, IsNew] = Initial.try_emplace(Id);
  const auto *Variable = dyn_cast_or_null<GlobalVariable>(Table[Id].Definition);
  if (!IsNew || !Variable || !Variable->hasInitializer())
    return Entry->second;
  std::vector<Cell> Cells;
  LaneValue &Pointers = Held.try_emplace(Id, 64).first->second;
  forEachLeaf(*Variable->getInitializer(), 0, Layout,
              [&](const Constant &Leaf, uint64_t At) {
                ValueRef Value = definedValue(&Leaf);
                uint64_t Bytes = Layout.getTypeStoreSize(Leaf.getType());
                uint64_t Stride = Leaf.getType()->isAggregateType() ? 1 : Bytes;
                if (!Value)
                  return;
                Pointers.inherit(*Value);
                if (Value->Width != widthOfBytes(Stride))
                  Value = reinterpret(Value, widthOfBytes(Stride), false);
                Cells.push_back({{At, At + Bytes}, Stride, Value});
              });
  // The host may have replaced anything that is not const.
  if (Variable->isConstant())
    Entry->second.write(Id, {0, ~0ULL}, Cells);
  return Entry->second;
}

ValueRef Interpreter::loadFrom(ObjectId Id, const Instruction &I,
                               const ValueRef &Address, uint64_t Bytes) {
  Active Lanes = Now.Lanes;
  bool IsLocal = Table[Id].What == Object::Local;
  const LocalMemory &Memory = IsLocal ? Now.Memory : initialContents(Id);
  Choice Pick;
  Pick.dependOn(*Address, Lanes, nullptr);
  if (Pick.isDivergent())
    Pick.Why = because(Cause::Load, I, Address->Why);

  if (!IsLocal && Memory.empty()) {
    // Lanes that load from one address at one time get one value.
    LaneValue Loaded = functionOf(widthOfBytes(Bytes), {Address}, Lanes);
    Loaded.Objects.clear();
    Loaded.Traits = FromRunTime | DiffersByData;
    Loaded.Why = Pick.Why;
    if (auto Pointers = Held.find(Id); Pointers != Held.end() && Bytes >= 8)
      Loaded.Objects = Pointers->second.Objects;
    return finish(std::move(Loaded), Lanes);
  }
  if (!Address->isKnownIn(Lanes.Mask) || Address->Objects.size() > 1) {
    Extent Where = Table.reach(Id, *Address, Bytes);
    const KnownBits &Bits = Address->Bits;
    uint64_t Step = 1ULL << std::min((Bits.Zero | Bits.One).countr_one(), 16U);
    Where.Begin += (Bits.One.getZExtValue() - Where.Begin) % Step;
    return scatter(Memory.read(Id, Where, Bytes, Lanes, Step), Pick, Lanes);
  }

  std::map<uint64_t, LaneMask> LanesAt;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane)
    if (hasLane(Lanes.Mask, Lane))
      LanesAt[Address->Offset[Lane] - Objects::baseOf(Id)] |= 1U << Lane;
  SmallVector<Alternative> Elements;
  for (auto [At, Mask] : LanesAt)
    Elements.push_back(
        {Memory.read(Id, {At, At + Bytes}, Bytes, {Mask, Lanes.Limit}),
         {Mask, Lanes.Limit}});
  ValueRef Loaded = merge(Elements, Pick);
  return IsLocal ? Loaded : renew(Loaded, Address->Traits & ~FromNegation);
}

ValueRef Interpreter::load(const Instruction &I, const ValueRef &Address,
                           uint64_t Bytes) {
  if (Address->Objects.size() <= 1)
    return loadFrom(Address->Objects.empty() ? Objects::Elsewhere
                                             : Address->Objects.front(),
                    I, Address, Bytes);
  SmallVector<Alternative> Sources;
  for (ObjectId Id : Address->Objects)
    Sources.push_back({loadFrom(Id, I, Address, Bytes), Now.Lanes});
  Choice Pick;
  Pick.dependOn(*Address, Now.Lanes, because(Cause::Load, I, Address->Why));
  return merge(Sources, Pick);
}

ValueRef Interpreter::loadAs(const Instruction &I, const ValueRef &Address,
                             Type *T) {
  uint64_t Bytes = Layout.getTypeStoreSize(T);
  ValueRef Loaded = Bytes ? load(I, Address, Bytes) : nullptr;
  if (!Loaded)
    return nullptr;
  Loaded = isScalar(T) ? resize(Loaded, widthOf(T), false, Now.Lanes)
                       : reinterpret(Loaded, widthOf(T), false);
  if (T->isIntegerTy() || T->isFloatingPointTy() ||
      Loaded->isKnownIn(Now.Lanes.Mask))
    return Loaded;
  // A pointer that no store here made can lead anywhere.
  bool FromLocals =
      !Address->Objects.empty() && all_of(Address->Objects, [&](ObjectId Id) {
        return Table[Id].What == Object::Local;
      });
  if (FromLocals && !Loaded->Objects.empty())
    return Loaded;
  LaneValue Foreign(64), Pointer = *Loaded;
  Foreign.Objects = {Objects::Elsewhere};
  Pointer.inherit(Foreign);
  return finish(std::move(Pointer), Now.Lanes);
}

void Interpreter::store(const Instruction &I, const ValueRef &Address,
                        uint64_t Bytes, uint64_t Stride,
                        const ValueRef &Value) {
  if (!Value || !Bytes)
    return;
  Active Lanes = Now.Lanes;
  for (ObjectId Id : Address->Objects) {
    if (Table[Id].What == Object::Elsewhere) {
      // No load will be known to bring this pointer back.
      for (ObjectId Lost : Value->Objects)
        if (Table[Lost].What == Object::Constant)
          record(I, Lost, *unseenValue(64, because(Cause::Unseen, I)), Lanes,
                 Options.UnseenDiffers ? WarpSize : 1);
    }
    if (Table[Id].What != Object::Local) {
      if (Id != Objects::Elsewhere)
        Held.try_emplace(Id, 64).first->second.inherit(*Value);
      continue;
    }
    Extent Where = Table.reach(Id, *Address, Bytes);
    Cell Written{Where, Stride, Value};
    // Recursive activations share their locals, so none may overwrite.
    if (!Address->constant(Lanes.Mask) || Recursions ||
        Where.End - Where.Begin != Bytes) {
      if ((Where.End - Where.Begin) % Stride)
        Written = {Where, 1, reinterpret(Value, 8, false)};
      Choice Pick;
      Pick.dependOn(*Address, Lanes, Address->Why);
      ValueRef Before = Now.Memory.read(Id, Where, Written.Stride, Lanes);
      Written.Value = merge({{Before, Lanes}, {Written.Value, Lanes}}, Pick);
    }
    Now.Memory.write(Id, Where, Written);
  }
}

void Interpreter::storeAs(const Instruction &I, const ValueRef &Address,
                          Type *T, const ValueRef &Value) {
  uint64_t Bytes = Layout.getTypeStoreSize(T);
  if (Value && Bytes)
    store(I, Address, Bytes, Bytes,
          isScalar(T) ? resize(Value, widthOfBytes(Bytes), false, Now.Lanes)
                      : reinterpret(Value, widthOfBytes(Bytes), false));
}

void Interpreter::transfer(const MemIntrinsic &Call) {
  Active Lanes = Now.Lanes;
  ValueRef To = operand(Call.getRawDest()), Length = operand(Call.getLength());
  std::optional<uint64_t> Bytes = Length->constant(Lanes.Mask);
  ValueRef From = operand(Call.getArgOperand(1));
  if (isa<MemSetInst>(Call))
    return Bytes
               ? store(Call, To, *Bytes, 1, From)
               : clobber({To}, finish(functionOf(8, {From, Length, To}, Lanes),
                                      Lanes));
  observeRead(Call, From, 1);
  if (Bytes == 0U)
    return;

  // Between two known places, each cell keeps what is known of it.
  if (Bytes && From->Objects.size() == 1 && From->constant(Lanes.Mask)) {
    ObjectId Id = From->Objects.front();
    bool IsLocal = Table[Id].What == Object::Local;
    const LocalMemory &Source = IsLocal ? Now.Memory : initialContents(Id);
    Extent Where = Table.reach(Id, *From, *Bytes);
    if (IsLocal || !Source.empty()) {
      for (const Cell &C : Source.cells(Id, Where))
        store(Call,
              binary(Instruction::Add, To,
                     constantValue(64, C.Where.Begin - Where.Begin), Lanes),
              C.Where.End - C.Where.Begin, C.Stride,
              afterLoad(C.isSingle() ? C.Value : renew(C.Value), *From));
      return;
    }
  }
  constexpr uint64_t AnyLength = 1ULL << 32;
  ValueRef Copied = load(Call, From, Bytes.value_or(AnyLength));
  if (Bytes)
    store(Call, To, *Bytes, 1, reinterpret(Copied, 8, false));
  else
    clobber({To}, finish(functionOf(8, {Copied, Length, To}, Lanes), Lanes));
}

/// Anything that \p Pointers lead to becomes a function of all of it and of
/// \p Influence.
void Interpreter::clobber(ArrayRef<ValueRef> Pointers,
                          const ValueRef &Influence) {
  LocalMemory Reached = Now.Memory.reachableFrom(Pointers, Table);
  Values Inputs = {Influence};
  for (ObjectId Id : Reached.objects())
    for (const Cell &C : Reached.cells(Id))
      Inputs.push_back(reinterpret(C.Value, 8, /*Several=*/true));
  for (ObjectId Id : Reached.objects()) {
    Extent Whole = Table.reach(Id, LaneValue(64), ~0ULL);
    Now.Memory.write(
        Id, Whole,
        Cell{Whole, 1, finish(functionOf(8, Inputs, Now.Lanes), Now.Lanes)});
  }
}

/// Whether \p Pointer is chosen from pointers of which only one, a literal,
/// leads into \p Id. A lane value keeps one range for all its objects, and so
/// cannot tell.
bool Interpreter::hasOneAddressIn(ObjectId Id, const Value *Pointer) {
  constexpr size_t MaxSources = 32;
  using Source = std::tuple<const Value *, const Frame *, int64_t>;
  SmallSetVector<Source, 8> Sources;
  std::set<std::pair<const Value *, int64_t>> Literals;
  Sources.insert({Pointer, Top, 0});
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    auto [V, In, Offset] = Sources[Next];
    APInt Moved(Layout.getIndexTypeSizeInBits(V->getType()), 0);
    V = V->stripAndAccumulateConstantOffsets(Layout, Moved,
                                             /*AllowNonInbounds=*/true);
    Offset += Moved.getSExtValue();
    const auto *Arg = dyn_cast<Argument>(V);
    if (Sources.size() > MaxSources)
      return false;
    if (isa<PHINode, SelectInst>(V)) {
      for (const Value *Side :
           drop_begin(cast<User>(V)->operand_values(), isa<SelectInst>(V)))
        Sources.insert({Side, In, Offset});
    } else if (Arg && In->Site) {
      Sources.insert(
          {In->Site->getArgOperand(Arg->getArgNo()), In->Caller, Offset});
    } else if (V == Table[Id].Definition) {
      Literals.insert({V, Offset});
    } else if (ValueRef Own =
                   isa<Constant>(V) ? definedValue(V) : In->Defined.lookup(V);
               Own && is_contained(Own->Objects, Id)) {
      return false;
    }
  }
  return Literals.size() == 1;
}

void Interpreter::observeRead(const Instruction &I, const ValueRef &Address,
                              uint64_t Bytes) {
  auto IsInBank = [&](ObjectId Id) { return Table[Id].isInConstantBank(); };
  if (none_of(Address->Objects, IsInBank))
    return;

  // __ldg casts its pointer, and in OpenCL each pointer has its space.
  unsigned Space = I.getOperand(isa<LoadInst>(I) ? 0 : 1)
                       ->getType()
                       ->getPointerAddressSpace();
  if (Space == GlobalAddressSpace ||
      (Space != ConstantAddressSpace && isGeneric(*Address))) {
    for (ObjectId Id : make_filter_range(Address->Objects, IsInBank))
      record(I, Id, *Address, Now.Lanes, 1, false, /*IsGeneric=*/true);
    return;
  }

  // A lane whose address is known to be outside cannot be the one that reads.
  Active Lanes = Now.Lanes;
  SmallVector<ObjectId, 2> Read;
  for (unsigned Lane = 0; Lane < WarpSize; ++Lane) {
    if (!hasLane(Lanes.Mask, Lane))
      continue;
    uint64_t At = Address->Offset[Lane];
    auto Holds = [&](ObjectId Id) {
      return IsInBank(Id) && (!Address->isKnown(Lane) ||
                              (Objects::around(At) == Id &&
                               (!Table[Id].Bytes ||
                                At - Objects::baseOf(Id) < Table[Id].Bytes)));
    };
    if (none_of(Address->Objects, Holds))
      Lanes.Mask &= ~(1U << Lane);
    for (ObjectId Id : Address->Objects)
      if (Holds(Id) && !is_contained(Read, Id))
        Read.push_back(Id);
  }
  uint64_t Places = 0;
  for (ObjectId Id : Read) {
    Extent Where = Table.reach(Id, *Address, 1);
    uint64_t Step = std::max<uint64_t>(
        isa<LoadInst>(I) ? std::min(Bytes, cast<LoadInst>(I).getAlign().value())
                         : 1,
        1ULL << std::min(Address->Bits.countMinTrailingZeros(), 16U));
    Places += divideCeil(Where.End - Where.Begin, Step);
  }
  unsigned Ways = std::min<uint64_t>(Address->ways(Lanes), Places);
  // Beside a table, a variable with one address in reach is not the cause.
  SmallVector<ObjectId, 2> Causes = Read;
  if (Read.size() > 1 && Ways > 1)
    erase_if(Causes, [&](ObjectId Id) {
      return hasOneAddressIn(Id, I.getOperand(isa<LoadInst>(I) ? 0 : 1));
    });
  if (Causes.empty())
    Causes = Read;
  for (ObjectId Id : Read)
    record(I, Id, *Address, Lanes, is_contained(Causes, Id) ? Ways : 1,
           Causes.size() > 1);
}

void Interpreter::record(const Instruction &I, ObjectId Id,
                         const LaneValue &Address, Active Lanes, unsigned Ways,
                         bool IsAmbiguous, bool IsGeneric) {
  assert(Ways <= WarpSize && "more addresses than lanes");
  const DILocation *Where = here(I);
  SmallVector<const CallBase *> Calls;
  for (Frame *F = Top; F->Site && !F->IsShared; F = F->Caller)
    Calls.push_back(F->Site);
  const DILocation *Chosen = P.userFrame(subscriptOf(I, Calls));
  Site Key{P.locate(Where), Id, P.locate(Chosen)};
  if (Key.Subscript.File == Key.Where.File &&
      Key.Subscript.Line == Key.Where.Line)
    Key.Subscript = {};
  auto [Entry, IsNew] = Seen.Reads.try_emplace(Key);
  LaneRead &Read = Entry->second;
  Read.IsGeneric = IsGeneric && (IsNew || Read.IsGeneric);
  Read.Source = std::max(
      Read.Source, Address.Traits & FromRunTime   ? AddressSource::RunTime
                   : Address.Traits & FromCounter ? AddressSource::Counters
                                                  : AddressSource::Literals);
  bool IsStaging =
      I.hasMetadata(StagingMark) && !(Address.Traits & DiffersByData);
  if (!IsNew && Ways <= Read.Ways) {
    Read.IsStaging &= IsStaging || Ways == 1;
    return;
  }
  Read.IsStaging = IsStaging && (Read.IsStaging || Read.Ways == 1);
  Read.Where = Entry->first.Where;
  Read.Function = Where ? functionAt(*Where) : "";
  Read.Subscript = Key.Subscript;
  Read.SubscriptFunction = Key.Subscript.Line ? functionAt(*Chosen) : "";
  Read.Ways = Ways;
  if (Ways == 1)
    return;
  Read.IsAmbiguous = IsAmbiguous;
  Read.DependsOnData = Address.Traits & DiffersByData;
  Grouping Equal = Address.equalLanes(Lanes.Mask);
  Read.Lanes.assign(Equal.begin(), Equal.end());
  Read.IsExact = !Read.DependsOnData && countGroups(Equal) == Ways &&
                 countGroups(groupBy(Lanes.Mask, [&](unsigned L) {
                   return Address.Group[L];
                 })) == 1;
  SmallVector<const DILocation *> Stack = {I.getDebugLoc()};
  for (Frame *F = Top; F->Site; F = F->Caller)
    Stack.push_back(F->Site->getDebugLoc());
  Read.Notes = explainCause(P, Read.Where, Address.Why);
  append_range(Read.Notes, explainCalls(P, Stack));
}

} // namespace cmem::lanes
