//===- LocalMemory.cpp - Each lane's own memory ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LocalMemory.h"
#include <set>

using namespace llvm;

namespace cmem::lanes {

ValueRef reinterpret(const ValueRef &Value, unsigned Width, bool Several) {
  if (!Value)
    return nullptr;
  if (Value->constant() == 0U)
    return constantValue(Width, 0);
  LaneValue Result = functionOf(Width, {Value}, {});
  Result.Determinant = nullptr;
  if (Several && Result.Count > 1)
    Result.Count = WarpSize;
  return finish(std::move(Result), {});
}

static Cell asBytes(const Cell &C) {
  return {C.Where, 1, reinterpret(C.Value, 8, /*Several=*/false)};
}

static void appendCut(std::vector<Cell> &Result, ArrayRef<Cell> Cells,
                      Extent Where) {
  const Cell *First = partition_point(
      Cells, [&](const Cell &C) { return C.Where.End <= Where.Begin; });
  for (const Cell &C : make_range(First, Cells.end())) {
    Cell Part = C;
    Part.Where = {std::max(C.Where.Begin, Where.Begin),
                  std::min(C.Where.End, Where.End)};
    if (Part.Where.Begin >= Part.Where.End)
      break;
    bool CutsElement = (Part.Where.Begin - C.Where.Begin) % C.Stride ||
                       (Part.Where.End - C.Where.Begin) % C.Stride;
    Result.push_back(CutsElement ? asBytes(Part) : Part);
  }
}

std::vector<Cell> LocalMemory::cells(ObjectId Id, Extent Where) const {
  std::vector<Cell> Result;
  if (auto Found = Contents.find(Id); Found != Contents.end())
    appendCut(Result, *Found->second, Where);
  return Result;
}

ValueRef LocalMemory::read(ObjectId Id, Extent Where, uint64_t Bytes,
                           Active Lanes, uint64_t Step) const {
  std::vector<Cell> Cells = cells(Id, Where);
  // One member of an array of structs passes over the others.
  erase_if(Cells, [&](const Cell &C) {
    uint64_t Last =
        Where.Begin + alignDown(C.Where.End - 1 - Where.Begin, Step);
    return Last + Bytes <= C.Where.Begin;
  });
  SmallVector<Alternative> Elements;
  SmallVector<ValueRef> Pieces;
  for (const Cell &C : Cells) {
    if (C.Stride == Bytes)
      Elements.push_back({C.isSingle() ? C.Value : renew(C.Value), Lanes});
    else
      Pieces.push_back(reinterpret(C.Value, widthOfBytes(Bytes), true));
  }
  if (Pieces.size() == 1)
    Elements.push_back({Pieces.front(), Lanes});
  else if (!Pieces.empty())
    Elements.push_back(
        {finish(functionOf(widthOfBytes(Bytes), Pieces, Lanes), Lanes), Lanes});
  return merge(Elements, {});
}

void LocalMemory::write(ObjectId Id, Extent Where, ArrayRef<Cell> Cells) {
  std::vector<Cell> Result = cells(Id, {0, Where.Begin});
  copy_if(Cells, std::back_inserter(Result),
          [](const Cell &C) { return C.Value && C.Where.Begin < C.Where.End; });
  append_range(Result, cells(Id, {Where.End, ~0ULL}));
  Contents[Id] = std::make_shared<const std::vector<Cell>>(std::move(Result));
}

LocalMemory LocalMemory::reachableFrom(ArrayRef<ValueRef> Pointers,
                                       const Objects &Table) const {
  LocalMemory Result;
  SmallVector<ValueRef> Pending(Pointers);
  while (!Pending.empty()) {
    ValueRef Pointer = Pending.pop_back_val();
    if (!Pointer)
      continue;
    for (ObjectId Id : Pointer->Objects) {
      if (Table[Id].What != Object::Local || Result.Contents.count(Id))
        continue;
      auto Found = Contents.find(Id);
      CellList Cells = Found != Contents.end()
                           ? Found->second
                           : std::make_shared<const std::vector<Cell>>();
      for (const Cell &C : *Cells)
        Pending.push_back(C.Value);
      Result.Contents[Id] = std::move(Cells);
    }
  }
  return Result;
}

std::vector<ObjectId> LocalMemory::objects() const {
  auto Ids = make_first_range(Contents);
  return {Ids.begin(), Ids.end()};
}

bool LocalMemory::sharesObject(ObjectId Id, const LocalMemory &Other) const {
  auto Own = Contents.find(Id), Theirs = Other.Contents.find(Id);
  return Own != Contents.end() && Theirs != Other.Contents.end() &&
         Own->second == Theirs->second;
}

bool LocalMemory::combine(const LocalMemory &Other, Combiner Combine) {
  if (Contents == Other.Contents)
    return false;
  SmallVector<ObjectId, 16> Ids(make_first_range(Contents));
  for (ObjectId Id : make_first_range(Other.Contents))
    if (!Contents.count(Id))
      Ids.push_back(Id);
  bool AnyChanged = false;
  for (ObjectId Id : Ids) {
    if (sharesObject(Id, Other))
      continue;
    std::set<uint64_t> Edges;
    for (const LocalMemory *Side : {&std::as_const(*this), &Other})
      for (const Cell &C : Side->cells(Id))
        Edges.insert({C.Where.Begin, C.Where.End});
    std::vector<Cell> Result;
    bool Changed = false;
    for (auto [Begin, End] : zip(Edges, drop_begin(Edges, !Edges.empty()))) {
      std::vector<Cell> Own = cells(Id, {Begin, End});
      std::vector<Cell> Theirs = Other.cells(Id, {Begin, End});
      if (Own.empty() && Theirs.empty())
        continue;
      Cell Absent{{Begin, End}, (Own.empty() ? Theirs : Own)[0].Stride, {}};
      Cell A = Own.empty() ? Absent : Own[0];
      Cell B = Theirs.empty() ? Absent : Theirs[0];
      ValueRef Before = A.Value;
      // Zeros fit any element type; otherwise only bytes are common to both.
      if (A.Stride != B.Stride) {
        bool OwnIsZero = A.Value->constant() == 0U;
        uint64_t Stride = OwnIsZero                   ? B.Stride
                          : B.Value->constant() == 0U ? A.Stride
                                                      : 1;
        for (Cell *C : {&A, &B})
          if (C->Stride != Stride)
            *C = {C->Where, Stride,
                  reinterpret(C->Value, widthOfBytes(Stride), false)};
      }
      A.Value = Combine(A.Value, B.Value);
      Changed |= A.Value != Before;
      Result.push_back(A);
    }
    if (Changed)
      write(Id, {0, ~0ULL}, Result);
    AnyChanged |= Changed;
  }
  return AnyChanged;
}

} // namespace cmem::lanes
