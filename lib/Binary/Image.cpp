//===- Image.cpp - The device code for one target -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Image.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace cmem::binary {

constexpr uint64_t BaseBytes = 256 << 20, BytesForEach = 100;
constexpr uint64_t MaxRecords = 500'000;
/// A demangled name can double with every few bytes of the symbol.
constexpr size_t MaxDemangledWhole = 128;
constexpr size_t MaxParsed = 4096, MaxKept = 256;

Allowance::Allowance(uint64_t FileBytes)
    : Bytes(BaseBytes + BytesForEach * FileBytes), Records(MaxRecords) {}

Error Allowance::spendBytes(uint64_t Count) {
  if ((IsSpent |= Count > Bytes))
    return makeError("it unpacks to more than " + Twine(BytesForEach) +
                     " times its size");
  Bytes -= Count;
  return Error::success();
}

Error Allowance::spendRecords(uint64_t Count) {
  if ((IsSpent |= Count > Records))
    return makeError("it has more than " + grouped(MaxRecords) +
                     " variables and kernels");
  Records -= Count;
  return Error::success();
}

AlignedBytes::AlignedBytes(StringRef Original)
    : Copy(isAddrAligned(Align(8), Original.data())
               ? nullptr
               : MemoryBuffer::getMemBufferCopy(Original)),
      Bytes(Copy ? Copy->getBuffer() : Original) {}

/// Under -rdc, nvcc makes local symbols unique with the unit's name.
static StringRef withoutUnit(StringRef Symbol) {
  StringRef Rest = Symbol;
  size_t Length = 0;
  return Rest.consume_front("__nv_static_") &&
                 !Rest.consumeInteger(10, Length) && Length < Rest.size()
             ? Rest.substr(Length + 2)
             : Symbol;
}

static std::string owned(char *Text) {
  std::unique_ptr<char, void (*)(void *)> Owner(Text, std::free);
  return Text ? Text : "";
}

/// With its scopes and template arguments, unless it is long.
static std::string nameOf(StringRef Symbol, bool IsWhole) {
  std::string Mangled = withoutUnit(Symbol).take_front(MaxParsed).str();
  ItaniumPartialDemangler Parts;
  IsWhole &= Mangled.size() <= MaxDemangledWhole;
  std::string Name;
  if (StringRef(Mangled).starts_with("_Z") &&
      !Parts.partialDemangle(Mangled.c_str())) {
    if (Parts.isFunction())
      Name = owned(IsWhole ? Parts.getFunctionName(nullptr, nullptr)
                           : Parts.getFunctionBaseName(nullptr, nullptr));
    else if (Mangled.size() <= MaxDemangledWhole)
      Name = owned(Parts.finishDemangle(nullptr, nullptr));
  }
  StringRef Shown = Name.empty() ? Mangled : Name;
  if (Shown.starts_with("_INTERNAL_"))
    Shown = Shown.split("::").second;
  return Shown.take_front(MaxKept).str();
}

std::string identifierOf(StringRef Symbol) {
  std::string Name = nameOf(Symbol, /*IsWhole=*/false);
  StringRef Plain = Name;
  if (Plain.ends_with(">"))
    Plain = Plain.split('<').first;
  return Plain.substr(Plain.rfind(':') + 1).str();
}

static std::string keyOf(StringRef Symbol) {
  return Symbol.size() > MaxKept ? digest(Symbol) : Symbol.str();
}

void Image::addVariable(StringRef Symbol, uint64_t Bytes, uint64_t Alignment,
                        Linkage Link) {
  assert(isPowerOf2_64(Alignment));
  Variable &V = Pass.Variables.emplace_back(Variable{
      nameOf(Symbol, /*IsWhole=*/true), identifierOf(Symbol), keyOf(Symbol)});
  V.From = StringRef(V.Identifier).starts_with("__cr_") ? Origin::Toolkit
                                                        : Origin::Library;
  V.Input = InputKind::Built;
  V.Bytes = Bytes;
  V.Alignment = Alignment;
  V.Link = Link;
  V.Form.ElementType = "T";
}

void Image::addKernel(StringRef Symbol, uint64_t ParameterBytes) {
  Pass.Signatures
      .emplace_back(
          Signature{nameOf(Symbol, /*IsWhole=*/true), "", keyOf(Symbol)})
      .Bytes = ParameterBytes;
}

} // namespace cmem::binary
