//===- Pack.h - Plain values to and from bytes ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The form in which workers answer and the cache keeps their answers. It
/// follows `fields`, as JSON does, but has no names, so only the program that
/// wrote it can read it. Parsing JSON would be half of a warm run.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_SUPPORT_PACK_H
#define CMEM_SUPPORT_PACK_H

#include "cmem/Support/Serialize.h"
#include "llvm/Support/LEB128.h"

namespace cmem {

template <class T> void packInto(raw_ostream &Out, const T &Value) {
  if constexpr (std::is_same_v<T, std::string>) {
    // As in a summary, so that a merge gives what one run does.
    std::string Text = validText(Value);
    packInto(Out, Text.size());
    Out << Text;
  } else if constexpr (std::is_floating_point_v<T>) {
    packInto(Out, llvm::bit_cast<uint64_t>(double(Value)));
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    llvm::encodeULEB128(uint64_t(Value), Out);
  } else if constexpr (IsOptional<T>) {
    packInto(Out, Value.has_value());
    if (Value)
      packInto(Out, *Value);
  } else if constexpr (IsVector<T>) {
    packInto(Out, Value.size());
    for (const auto &Item : Value)
      packInto(Out, Item);
  } else {
    const_cast<T &>(Value).fields(
        [&](StringRef, const auto &Member) { packInto(Out, Member); });
  }
}

template <class T> std::string pack(const T &Value) {
  std::string Bytes;
  llvm::raw_string_ostream Out(Bytes);
  packInto(Out, Value);
  return Bytes;
}

/// Takes \p Value off the front of \p Bytes, which pack must have made.
template <class T> void unpackFrom(StringRef &Bytes, T &Value) {
  auto Number = [&] {
    unsigned Length = 0;
    uint64_t Read =
        llvm::decodeULEB128(Bytes.bytes_begin(), &Length, Bytes.bytes_end());
    assert(Length && "the value is cut short");
    Bytes = Bytes.drop_front(Length);
    return Read;
  };
  if constexpr (std::is_same_v<T, std::string>) {
    uint64_t Size = Number();
    Value = Bytes.take_front(Size);
    Bytes = Bytes.substr(Size);
  } else if constexpr (std::is_floating_point_v<T>) {
    Value = llvm::bit_cast<double>(Number());
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    Value = T(Number());
  } else if constexpr (IsOptional<T>) {
    Value.reset();
    if (Number())
      unpackFrom(Bytes, Value.emplace());
  } else if constexpr (IsVector<T>) {
    Value.resize(Number());
    for (auto &Item : Value)
      unpackFrom(Bytes, Item);
  } else {
    Value.fields([&](StringRef, auto &Member) { unpackFrom(Bytes, Member); });
  }
}

template <class T> T unpack(StringRef Bytes) {
  T Value;
  unpackFrom(Bytes, Value);
  assert(Bytes.empty() && "it was packed as another type");
  return Value;
}

} // namespace cmem

#endif // CMEM_SUPPORT_PACK_H
