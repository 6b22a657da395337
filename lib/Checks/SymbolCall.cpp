//===- SymbolCall.cpp - cmem-symbol-call ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"

namespace cmem {

namespace {
struct Fault {
  Severity Level;
  std::string Message, Cure;
};
} // namespace

static std::optional<Fault> wrongSymbol(const SymbolCall &Call,
                                        const std::string &Name) {
  std::string Fails =
      Call.Function + " fails with 'invalid device symbol': it is given ";
  switch (Call.Given) {
  case SymbolCall::Itself:
    return std::nullopt;
  case SymbolCall::String:
    return Fault{Severity::Error, Fails + "the string " + Name,
                 "pass the variable itself, without quotes"};
  case SymbolCall::HostVariable:
    return Fault{Severity::Error, Fails + Name + ", a variable of the host",
                 "declare " + Name +
                     " __constant__ or __device__; for memory "
                     "from cudaMalloc, use cudaMemcpy"};
  case SymbolCall::HostCopy:
    return Fault{Severity::Error,
                 Fails + "the host compiler's own copy of " + Name,
                 "make this call in the .cu file whose kernels read " + Name};
  case SymbolCall::Pointer:
    return Fault{Severity::Error, Fails + "a pointer to " + Name,
                 "pass " + Name +
                     " itself, or cast its address to 'const void *'"};
  case SymbolCall::Contents:
    return Fault{
        Severity::Error, Fails + "the value of " + Name,
        "in a file that nvcc does not compile as CUDA, pass the address of " +
            Name};
  case SymbolCall::Interior:
    return Fault{Severity::Error, Fails + "a part of " + Name,
                 "pass " + Name +
                     " itself, and the part's place as the offset"};
  }
  llvm_unreachable("all forms are covered");
}

static std::optional<Fault> wrongSize(const SymbolCall &Call,
                                      const std::string &Name, uint64_t Bytes) {
  uint64_t Count = Call.Count.value_or(0), Offset = Call.Offset.value_or(0);
  // The runtime returns at once if there is nothing to copy.
  if (Bytes && Call.Count != 0 && llvm::SaturatingAdd(Count, Offset) > Bytes)
    return Fault{
        Severity::Error,
        Call.Function + " fails with 'invalid argument': it copies" +
            (Count ? " " + counted(Count, "byte") : "") +
            (Offset ? " at offset " + grouped(Offset) : "") + ", and " + Name +
            " has " + grouped(Bytes),
        "the count and the offset are in bytes, and together at most sizeof " +
            Name};
  if (Bytes && Call.Allowed &&
      llvm::SaturatingAdd(*Call.Allowed, Offset) > Bytes)
    return Fault{Severity::Warning,
                 "the test at " + displayLine(Call.Guard) + " lets " +
                     Call.Function + " copy " + counted(*Call.Allowed, "byte") +
                     ", and " + Name + " has " + grouped(Bytes),
                 "test against the size of " + Name + ", or enlarge it"};
  if (Call.BufferBytes && Count > *Call.BufferBytes)
    return Fault{Severity::Error,
                 Call.Function + (Call.IsUpload ? " reads " : " writes ") +
                     counted(Count, "byte") +
                     (Call.IsUpload ? " from " : " to ") + quote(Call.Buffer) +
                     ", which has " + grouped(*Call.BufferBytes),
                 "copy no more than both sides hold"};
  if (!Call.SizeOfPointer.empty())
    return Fault{
        Severity::Warning,
        Call.Function + " copies " + counted(Count, "byte") +
            ", the size of the pointer type " + quote(Call.SizeOfPointer) +
            " and not of what it points to",
        "use the number of elements times the size of one, or sizeof " + Name};
  return std::nullopt;
}

static std::optional<Fault> wrongArgument(const SymbolCall &Call,
                                          const std::string &Name) {
  std::string Right =
      Call.IsUpload ? "cudaMemcpyHostToDevice" : "cudaMemcpyDeviceToHost";
  switch (Call.Wrong) {
  case SymbolCall::None:
    return std::nullopt;
  case SymbolCall::WrongDirection:
    return Fault{Severity::Error,
                 Call.Function +
                     " fails with 'invalid copy direction for memcpy': " +
                     Name + " is on the device",
                 "give " + Right + " as the kind"};
  case SymbolCall::BufferOnHost:
    return Fault{Severity::Error,
                 Call.Function +
                     " fails with 'invalid argument': " + quote(Call.Buffer) +
                     " is on the host, and the kind says the device",
                 "give " + Right + " as the kind"};
  case SymbolCall::KindAsOffset:
    return Fault{Severity::Warning,
                 Call.Function +
                     " takes the kind of copy for the offset, and starts " +
                     counted(Call.Offset.value_or(1), "byte") + " into " + Name,
                 "the fourth argument is the offset: put a 0 before the kind"};
  case SymbolCall::OtherReal:
    return Fault{Severity::Warning,
                 Call.Function + " copies bits without converting them, but " +
                     Name + " holds " + Call.VariableType + " and " +
                     quote(Call.Buffer) + " " + Call.BufferType,
                 "copy through a buffer of " + Call.VariableType};
  case SymbolCall::SizeOfContainer:
    return Fault{
        Severity::Warning,
        Call.Function + " copies " + counted(Call.Count.value_or(0), "byte") +
            ", the size of the container itself and not of its elements",
        "use its size() times sizeof(" + Call.VariableType + ")"};
  case SymbolCall::AddressOfContainer:
    return Fault{
        Severity::Warning,
        Call.Function + " is given " + quote(Call.Buffer) +
            ", the address of the container itself and not of its elements",
        "pass its data()"};
  case SymbolCall::PointerAsBuffer:
    return Fault{Severity::Warning,
                 Name + " is a pointer, and " + Call.Function +
                     " copies what " + quote(Call.Buffer) +
                     " points to, not the pointer",
                 "pass the address of " + quote(Call.Buffer)};
  case SymbolCall::CountInElements:
    return Fault{
        Severity::Warning,
        Call.Function + " copies " +
            (Call.Count ? counted(*Call.Count, "byte") : "size() bytes") +
            ", not that many elements of " + Name,
        "the count is in bytes: multiply it by sizeof(" + Call.VariableType +
            ")"};
  }
  llvm_unreachable("all mistakes are covered");
}

static void checkCall(CheckContext &Context, unsigned Unit,
                      const SymbolCall &Call) {
  const Variable *V = nullptr;
  const Location *Folded = nullptr;
  for (const Copy &C : Context.Link.named(Call.Symbol)) {
    if (C.In.Unit != Unit || Call.Given > SymbolCall::String)
      continue;
    // The call must fail for every target before it is an error.
    if (const Variable *Defined = Context.Link.definitionOf(C).Var;
        !V || Defined->Bytes > V->Bytes)
      V = Defined;
    for (const Copy &Alias : Context.Link.aliasesOf(C))
      if (Alias.Var->Form.IsConst && Alias.Var->Form.IsInitialized &&
          !Alias.Var->OnDevice.FixedReads.empty())
        Folded = &Alias.Var->OnDevice.FixedReads.front();
  }
  std::string Name = quote(V                   ? V->Name
                           : Call.Name.empty() ? Call.Symbol
                                               : Call.Name);
  std::optional<Fault> Found = wrongSymbol(Call, Name),
                       Mistake = wrongArgument(Call, Name);
  if (!Found) {
    Found = wrongSize(Call, Name, V ? V->Bytes : Call.Bytes);
    // The mistake is the reason why the size is wrong.
    if (Found && Mistake && Mistake->Level != Severity::Error)
      Found->Cure = Mistake->Cure;
    else if (Mistake)
      Found = Mistake;
  }
  bool IsFolded = !Found && Call.IsUpload && Folded;
  if (IsFolded)
    Found = {Severity::Warning,
             "kernels miss this upload: " + Name +
                 " is const, so the compiler has put its initial value in "
                 "their code",
             "remove the const from a variable that is uploaded"};
  if (!Found)
    return;
  Finding &F =
      Context.report(Found->Level, Call.Where, Unit, V, Found->Message);
  if (IsFolded)
    F.Notes.push_back({*Folded, "this read is replaced by the initial value"});
  F.Advice.push_back({V ? V->Where : Call.Where, Found->Cure});
}

void checkSymbolCall(CheckContext &Context) {
  for (auto [Unit, U] : llvm::enumerate(Context.Code.Units))
    for (const SymbolCall *Call : Context.Link.hostOf(Unit).Calls)
      // Without its configuration, code may define the qualifiers away.
      if (Call->Given != SymbolCall::HostVariable ||
          !findGap(U.Gaps, Gap::MissingHeader))
        checkCall(Context, Unit, *Call);
}

} // namespace cmem
