//===- Memory.cpp - The values and the memory of one run ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Memory.h"
#include "llvm/ADT/StringSwitch.h"
#include <optional>

namespace cmem::races {

Value Memory::fresh(bool IsOpaque) {
  Value Result{unsigned(Objects.size())};
  Object &Made = Objects.emplace_back();
  Made.IsOpaque = IsOpaque;
  Made.Filling = Result;
  return Result;
}

Value Memory::derive(StringRef Name, std::vector<Value> From) {
  auto [Found, IsNew] = Derived.try_emplace({Name.str(), std::move(From)});
  if (IsNew)
    Found->second = fresh();
  return Found->second;
}

static std::optional<int64_t> fold(StringRef Operator, int64_t A, int64_t B) {
  bool Divides = B > 0, Shifts = B >= 0 && B < 64;
  using Result = std::optional<int64_t>;
  return llvm::StringSwitch<Result>(Operator)
      .Case("*", uint64_t(A) * uint64_t(B))
      .Case("/", Divides ? Result(A / B) : std::nullopt)
      .Case("%", Divides ? Result(A % B) : std::nullopt)
      .Case("<<", Shifts ? Result(uint64_t(A) << B) : std::nullopt)
      .Case(">>", Shifts ? Result(A >> B) : std::nullopt)
      .Case("&", A & B)
      .Case("|", A | B)
      .Case("^", A ^ B)
      .Default(std::nullopt);
}

Value Memory::apply(StringRef Operator, std::vector<Value> Operands) {
  if (Operator == "size" && Operands.size() == 1 && (*this)[Operands[0]].Length)
    return {0, (*this)[Operands[0]].Length};
  if (Operands.size() != 2)
    return derive(Operator, std::move(Operands));
  Value A = Operands[0], B = Operands[1];
  if (Operator == "+" && A.isNumber())
    std::swap(A, B);
  if (Operator == "+" || Operator == "-") {
    auto By = uint64_t(B.Offset);
    A.Offset = int64_t(uint64_t(A.Offset) + (Operator == "+" ? By : -By));
    if (B.isNumber())
      return A;
    if (Operator == "-" && A.Base == B.Base &&
        A.UnknownOffset == B.UnknownOffset)
      return {0, A.Offset};
    // A pointer stays within its object.
    if (Operator == "+") {
      A.UnknownOffset =
          derive("+", {{A.UnknownOffset}, {B.Base}, {B.UnknownOffset}}).Base;
      return A;
    }
  } else if (A.isNumber() && B.isNumber()) {
    if (std::optional<int64_t> Folded = fold(Operator, A.Offset, B.Offset))
      return {0, *Folded};
  }
  return derive(Operator, std::move(Operands));
}

Value Memory::load(Value Address) {
  if (Address.isNumber())
    return fresh();
  if (Address.UnknownOffset)
    return derive("at", {contents({Address.Base}, 0),
                         {Address.UnknownOffset, Address.Offset}});
  const Object &From = (*this)[Address];
  auto Found = From.Cells.find(Address.Offset);
  return Found != From.Cells.end()
             ? Found->second
             : derive("at", {From.Filling, {0, Address.Offset}});
}

void Memory::store(Value Address, Value Stored) {
  if (Address.UnknownOffset)
    touch(Address, {Stored});
  else if (!Address.isNumber())
    (*this)[Address].Cells[Address.Offset] = Stored;
}

void Memory::copy(Value To, Value From, int64_t Bytes) {
  if (To.isNumber() || To == From)
    return;
  if (To.UnknownOffset || From.UnknownOffset || From.isNumber() || Bytes <= 0)
    return touch(To, {From});
  // The cell at the start stands for those that the source has not written.
  std::map<int64_t, Value> Moved = {{To.Offset, load(From)}};
  for (auto [Offset, Held] : (*this)[From].Cells)
    if (Offset >= From.Offset && Offset - From.Offset < Bytes)
      Moved[To.Offset + Offset - From.Offset] = Held;
  std::map<int64_t, Value> &Cells = (*this)[To].Cells;
  Cells.erase(Cells.lower_bound(To.Offset),
              Cells.lower_bound(To.Offset + Bytes));
  Cells.merge(Moved);
}

void Memory::touch(Value Address, std::vector<Value> Inputs) {
  if (Address.isNumber())
    return;
  for (Value &Input : Inputs)
    if (!Input.isNumber() && !(*this)[Input].IsOpaque)
      Input = contents(Input, 0);
  Inputs.push_back(contents({Address.Base}, 0));
  Value Filling = derive("touch", std::move(Inputs));
  Object &Written = (*this)[Address];
  Written.Filling = Filling;
  Written.Cells.clear();
  Written.Length = 0;
}

Value Memory::contents(Value Address, int64_t Bytes) {
  const Object &From = (*this)[Address];
  std::vector<Value> Parts;
  for (auto [Offset, Held] : From.Cells)
    if (Address.UnknownOffset ||
        (Offset >= Address.Offset &&
         (Bytes <= 0 || Offset - Address.Offset < Bytes)))
      llvm::append_values(Parts, Value{0, Offset - Address.Offset}, Held);
  // A scalar is all in its one cell.
  if (Parts.empty() || Bytes <= 0 || Bytes > int64_t(sizeof(int)))
    llvm::append_values(Parts, From.Filling,
                        Value{Address.UnknownOffset, Address.Offset});
  return derive("contents", std::move(Parts));
}

} // namespace cmem::races
