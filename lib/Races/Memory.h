//===- Memory.h - The values and the memory of one run ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A value is a number, or an offset from something whose identity alone is
/// known. The same computation on the same values gives the same value, which
/// is how two uploads are known to carry the same bytes.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_RACES_MEMORY_H
#define CMEM_LIB_RACES_MEMORY_H

#include "cmem/Support/LLVM.h"
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace cmem::races {

struct Value {
  /// An object, or zero for a plain number.
  unsigned Base = 0;
  int64_t Offset = 0;
  /// If not zero, the offset is unknown, and this object stands for it.
  unsigned UnknownOffset = 0;

  bool isNumber() const { return !Base; }
  auto key() const { return std::tie(Base, Offset, UnknownOffset); }
  bool operator==(const Value &Other) const { return key() == Other.key(); }
  bool operator!=(const Value &Other) const { return key() != Other.key(); }
  bool operator<(const Value &Other) const { return key() < Other.key(); }
};

struct Object {
  /// It may be equal to any other, or lie within one.
  bool IsOpaque = true;
  bool IsPinned = false, IsDead = false;
  /// Of a variable or a function.
  unsigned Unit = 0;
  std::string Symbol;
  /// Of a symbol's address: the device that it was taken on.
  std::optional<Value> Device;
  /// What its cells that were not written hold is a function of this.
  Value Filling;
  std::map<int64_t, Value> Cells;
  /// The elements of a vector, if they were all appended.
  int64_t Length = 0;
};

class Memory {
public:
  Memory() : Objects(1) {}

  Object &operator[](Value V) { return Objects[V.Base]; }
  Value fresh(bool IsOpaque = true);
  /// The result of a function that is not known, but pure.
  Value derive(StringRef Name, std::vector<Value> From);
  Value apply(StringRef Operator, std::vector<Value> Operands);

  Value load(Value Address);
  void store(Value Address, Value Stored);
  void copy(Value To, Value From, int64_t Bytes);
  /// Any part of the object may have been written, from \p Inputs.
  void touch(Value Address, std::vector<Value> Inputs);
  /// Stands for the bytes from \p Address on. Zero \p Bytes is all.
  Value contents(Value Address, int64_t Bytes);

private:
  std::deque<Object> Objects;
  std::map<std::pair<std::string, std::vector<Value>>, Value> Derived;
};

} // namespace cmem::races

#endif // CMEM_LIB_RACES_MEMORY_H
