//===- Ptx.cpp - The bank that ptxas makes of PTX -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Image.h"

using namespace llvm;

namespace cmem::binary {
namespace {

/// What precedes the names of a declaration.
struct ElementType {
  uint64_t Bytes = 0, Alignment = 0;
};

class PtxReader {
public:
  PtxReader(StringRef Text, Allowance &Left)
      : Text(Text), Rest(Text), Left(Left) {
    next();
  }
  Expected<Image> read(bool IsRelocatable);

private:
  StringRef next();
  bool take(StringRef Word) { return Token == Word && !next().empty(); }
  std::optional<uint64_t> number();
  std::optional<ElementType> readType();
  std::optional<uint64_t> readExtent();
  bool readVariables(StringRef Binding);
  bool readKernel();
  bool readTarget();

  StringRef Text, Rest, Token;
  Allowance &Left;
  Image Result;
  bool IsDebug = false;
};

} // namespace

/// Gives the present token, and moves to the one after it.
StringRef PtxReader::next() {
  for (Rest = Rest.ltrim(); Rest.starts_with("//") || Rest.starts_with("/*");)
    Rest = Rest.substr(2).split(Rest[1] == '/' ? "\n" : "*/").second.ltrim();
  size_t Length = Rest.starts_with("\"")
                      ? Rest.find('"', 1) + 1
                      : Rest.take_while([](char C) {
                              return isAlnum(C) || C == '.' || C == '_' ||
                                     C == '$' || C == '%';
                            })
                            .size();
  StringRef Taken = Rest.take_front(std::max<size_t>(Length, 1));
  Rest = Rest.substr(Taken.size());
  return std::exchange(Token, Taken);
}

std::optional<uint64_t> PtxReader::number() {
  uint32_t Value = 0;
  return next().getAsInteger(0, Value) ? std::nullopt : std::optional(Value);
}

std::optional<ElementType> PtxReader::readType() {
  uint64_t Lanes = 1, Bytes = 0, Alignment = 0;
  while (Token.starts_with(".")) {
    StringRef Word = next();
    uint8_t Count = 0;
    if (Word.starts_with(".ptr")) {
      // What follows is about the memory that the parameter points to.
      while (Token.starts_with(".") || (!Token.empty() && isDigit(Token[0])))
        next();
    } else if (Word == ".align") {
      Alignment = number().value_or(3);
    } else if (Word == ".f16x2" || Word.ends_with("ref")) {
      Bytes = Word == ".f16x2" ? 4 : 8;
    } else if (Word.substr(2).getAsInteger(10, Count)) {
      return std::nullopt;
    } else if (Word[1] == 'v') {
      Lanes = Count;
    } else {
      Bytes = Count / 8;
    }
  }
  ElementType Type{Bytes * Lanes, Alignment ? Alignment : Bytes * Lanes};
  return Type.Bytes && isPowerOf2_64(Type.Alignment) ? std::optional(Type)
                                                     : std::nullopt;
}

/// The count of elements, from the bounds or else from the initialiser.
std::optional<uint64_t> PtxReader::readExtent() {
  uint64_t Count = 1, Listed = 0;
  bool IsOpen = false;
  while (take("[")) {
    IsOpen |= Token == "]";
    std::optional<uint64_t> Bound = Token == "]" ? 1 : number();
    if (!Bound || !take("]"))
      return std::nullopt;
    Count = SaturatingMultiply(Count, *Bound);
  }
  if (take("="))
    for (int64_t Depth = 0;
         !Token.empty() && Token != ";" && (Depth || Token != ","); next()) {
      Depth += (Token == "{") - (Token == "}");
      Listed += Depth == 1 && (Token == "," || Token == "{");
    }
  Count = SaturatingMultiply<uint64_t>(Count, IsOpen ? Listed : 1);
  return Count > UINT32_MAX ? std::nullopt : std::optional(Count);
}

bool PtxReader::readVariables(StringRef Binding) {
  std::optional<ElementType> Type = readType();
  do {
    StringRef Name = next();
    std::optional<uint64_t> Count = readExtent();
    if (!Type || !Count || errorToBool(Left.spendRecords(1)))
      return false;
    if (Binding == ".extern")
      Result.Imports.insert(identifierOf(Name));
    else
      Result.addVariable(Name, *Count * Type->Bytes, Type->Alignment,
                         Binding == ".visible" ? Linkage::Strong
                         : Binding == ".weak"  ? Linkage::Weak
                                               : Linkage::Local);
    Result.IsRelocatable |= Binding == ".extern";
  } while (take(","));
  return Token == ";";
}

bool PtxReader::readKernel() {
  StringRef Name = next();
  uint64_t Bytes = 0;
  for (bool HasMore = take("("); HasMore && take(".param");
       HasMore = take(",")) {
    std::optional<ElementType> Type = readType();
    next();
    std::optional<uint64_t> Count = readExtent();
    if (!Type || !Count || Bytes > UINT32_MAX)
      return false;
    Bytes = alignTo(Bytes, Type->Alignment) + *Count * Type->Bytes;
  }
  Result.addKernel(Name, Bytes);
  return !errorToBool(Left.spendRecords(1));
}

bool PtxReader::readTarget() {
  do {
    StringRef Word = next();
    Target For;
    IsDebug |= Word == "debug";
    if ((Word.consume_front("sm_") || Word.consume_front("compute_")) &&
        !Word.consumeInteger(10, For.Arch))
      Result.Pass.Targets = {{For.Arch, Word.take_front(1).str()}};
  } while (take(","));
  return !Result.Pass.Targets.empty();
}

Expected<Image> PtxReader::read(bool IsRelocatable) {
  if (Token != ".version")
    return makeError("it does not start with .version, as PTX does");
  Result.IsRelocatable = IsRelocatable;
  int64_t Depth = 0;
  for (StringRef Binding, Word; !(Word = next()).empty(); Binding = Word) {
    Depth += (Word == "{") - (Word == "}");
    bool IsUnderstood = true;
    if (Word == ".target")
      IsUnderstood = readTarget();
    else if (Word == ".entry" && Binding != ".extern")
      IsUnderstood = readKernel();
    // After `.ptr`, it says where a parameter points.
    else if (Word == ".const" && Binding != ".ptr")
      IsUnderstood = readVariables(Binding);
    else if (Word.starts_with(".const") && Binding != ".ptr")
      IsUnderstood = false;
    if (Error Failure = Left.spendRecords(0))
      return Failure;
    if (!IsUnderstood)
      return makeError(
          "the " + Word.take_front(20) + " on line " +
          Twine(Text.take_front(Word.data() - Text.data()).count('\n') + 1) +
          " of its PTX is not understood");
  }
  if (Depth || Result.Pass.Targets.empty())
    return makeError("its PTX is cut short");
  llvm::stable_sort(Result.Pass.Variables, [](auto &L, auto &R) {
    return L.Link != Linkage::Local && R.Link == Linkage::Local;
  });
  if (Result.IsRelocatable || IsDebug)
    stable_sort(Result.Pass.Variables, [](auto &L, auto &R) {
      return std::pair(R.Alignment, L.Bytes) < std::pair(L.Alignment, R.Bytes);
    });
  return std::move(Result);
}

Expected<Image> readPtx(StringRef Text, bool IsRelocatable, Allowance &Left) {
  return PtxReader(Text.split('\0').first, Left).read(IsRelocatable);
}

} // namespace cmem::binary
