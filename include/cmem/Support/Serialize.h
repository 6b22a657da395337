//===- Serialize.h - Plain values to and from JSON --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A struct lists its members once, in `fields`, for both directions. An enum
/// is stored by name, through an overload of `enumNames`. A member that the
/// input lacks keeps its default, so a format can gain members.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_SUPPORT_SERIALIZE_H
#define CMEM_SUPPORT_SERIALIZE_H

#include "cmem/Support/LLVM.h"
#include "llvm/Support/JSON.h"
#include <optional>
#include <type_traits>
#include <vector>

namespace cmem {

/// \p Text with whatever is not UTF-8 replaced.
inline std::string validText(StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

inline llvm::json::Value jsonText(StringRef Text) { return validText(Text); }

/// Parses a file's contents. \p Name is for the error message.
Expected<llvm::json::Value> parseJson(StringRef Text, StringRef Name);

template <class T> StringRef enumName(T Value) {
  assert(static_cast<size_t>(Value) < enumNames(Value).size());
  return enumNames(Value)[static_cast<size_t>(Value)];
}

template <class T> inline constexpr bool IsVector = false;
template <class T> inline constexpr bool IsVector<std::vector<T>> = true;
template <class T> inline constexpr bool IsOptional = false;
template <class T> inline constexpr bool IsOptional<std::optional<T>> = true;

template <class T> llvm::json::Value encode(const T &Value) {
  if constexpr (std::is_same_v<T, std::string>) {
    return jsonText(Value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return Value;
  } else if constexpr (std::is_enum_v<T>) {
    return enumName(Value);
  } else if constexpr (IsOptional<T>) {
    return Value ? encode(*Value) : nullptr;
  } else if constexpr (IsVector<T>) {
    llvm::json::Array Items;
    for (const auto &Item : Value)
      Items.push_back(encode(Item));
    return Items;
  } else {
    llvm::json::Object Members;
    const_cast<T &>(Value).fields(
        [&](llvm::StringLiteral Name, const auto &Member) {
          Members[Name] = encode(Member);
        });
    return Members;
  }
}

template <class T>
bool decode(const llvm::json::Value &Json, T &Value, llvm::json::Path Path) {
  if constexpr (std::is_enum_v<T>) {
    ArrayRef<StringRef> Names = enumNames(Value);
    const auto *Found = llvm::find(Names, Json.getAsString().value_or(""));
    if (Found == Names.end())
      return Path.report("unknown name"), false;
    Value = static_cast<T>(Found - Names.begin());
    return true;
  } else if constexpr (std::is_same_v<T, std::string> ||
                       std::is_arithmetic_v<T>) {
    return llvm::json::fromJSON(Json, Value, Path);
  } else if constexpr (IsOptional<T>) {
    return Json.getAsNull() || decode(Json, Value.emplace(), Path);
  } else if constexpr (IsVector<T>) {
    const llvm::json::Array *Items = Json.getAsArray();
    if (!Items)
      return Path.report("expected array"), false;
    Value.resize(Items->size());
    for (size_t I = 0; I < Value.size(); ++I)
      if (!decode((*Items)[I], Value[I], Path.index(I)))
        return false;
    return true;
  } else {
    const llvm::json::Object *Members = Json.getAsObject();
    if (!Members)
      return Path.report("expected object"), false;
    bool Valid = true;
    Value.fields([&](llvm::StringLiteral Name, auto &Member) {
      if (const llvm::json::Value *Found = Members->get(Name); Found && Valid)
        Valid = decode(*Found, Member, Path.field(Name));
    });
    return Valid;
  }
}

template <class T>
Expected<T> decodeAs(const llvm::json::Value &Json, StringRef Name) {
  llvm::json::Path::Root Root(Name);
  T Value;
  if (!decode(Json, Value, Root))
    return Root.getError();
  return Value;
}

std::string printJson(const llvm::json::Value &Json, unsigned Indent = 0);

template <class T> std::string serialize(const T &Value) {
  return printJson(encode(Value));
}

template <class T> Expected<T> deserialize(StringRef Text, StringRef Name) {
  Expected<llvm::json::Value> Json = parseJson(Text, Name);
  if (!Json)
    return Json.takeError();
  return decodeAs<T>(*Json, Name);
}

} // namespace cmem

#endif // CMEM_SUPPORT_SERIALIZE_H
