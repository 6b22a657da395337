//===- HostCode.h - Launches and uploads ------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_HOSTCODE_H
#define CMEM_MODEL_HOSTCODE_H

#include "cmem/Model/Flow.h"
#include "cmem/Model/Location.h"
#include "cmem/Support/LLVM.h"
#include <optional>
#include <vector>

namespace cmem {

/// What the source says of a launch. Zero stands for an unknown extent.
struct LaunchShape {
  unsigned BlockX = 0, BlockY = 0, BlockZ = 0;
  unsigned GridX = 0;
  /// The integer arguments that are constants.
  std::vector<std::optional<int64_t>> Arguments;
  Location Where;

  auto key() const {
    return std::tie(BlockX, BlockY, BlockZ, GridX, Arguments);
  }
  template <class Visitor> void fields(Visitor &&Field) {
    Field("blockX", BlockX);
    Field("blockY", BlockY);
    Field("blockZ", BlockZ);
    Field("gridX", GridX);
    Field("arguments", Arguments);
    Field("where", Where);
  }
};

struct Launch {
  /// The kernel's symbol.
  std::string Kernel;
  LaunchShape Shape;
  /// It counts for the reads, but the unit's object does not tell nvlink of it.
  bool IsSupposed = false;
  /// If not empty, it can happen only if another file uses one of these names.
  std::vector<std::string> IfImported;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("kernel", Kernel);
    Field("shape", Shape);
    Field("isSupposed", IsSupposed);
    Field("ifImported", IfImported);
  }
};

struct HostUse {
  enum Kind : uint8_t {
    /// Under `sizeof`, in a download, or in code that the host never runs.
    Named,
    Upload,
    /// cudaGetSymbolAddress, after which anything may happen.
    DeviceAddress,
    /// Its host address goes where it cannot be followed.
    Escape,
    Read,
    Write,
    KernelArgument,
    /// An argument of memcpy, cudaMemcpy or their kin.
    CopyArgument,
  };
  std::string Symbol;
  Kind What = Named;
  Location Where;
  std::string Callee;
  /// The symbol of the function that names the variable, if that is inline. The
  /// host linker keeps one unit's body of it.
  std::string InlineFunction;

  /// Whether it hands the runtime the device's variable, to be written.
  bool reachesDevice() const { return What == Upload || What == DeviceAddress; }
  /// Whether the device's variable may get a value through this use.
  bool mayFill() const { return reachesDevice() || What == Escape; }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("symbol", Symbol);
    Field("kind", What);
    Field("where", Where);
    Field("callee", Callee);
    Field("inlineFunction", InlineFunction);
  }
};

inline ArrayRef<StringRef> enumNames(HostUse::Kind) {
  static constexpr StringRef Names[] = {
      "named", "upload", "device-address",  "escape",
      "read",  "write",  "kernel-argument", "copy-argument"};
  return Names;
}

/// A use that counts only if another file's host code calls a
/// `__host__ __device__` function.
struct UseIfCalled {
  HostUse Use;
  /// The function's.
  std::string Symbol, Identifier;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("use", Use);
    Field("symbol", Symbol);
    Field("identifier", Identifier);
  }
};

/// A call of cudaMemcpyToSymbol or its kin.
struct SymbolCall {
  /// What stands where the runtime wants the variable.
  enum Form : uint8_t {
    Itself,
    Pointer,
    Interior,
    /// A host compiler passes what the variable holds, which is a pointer.
    Contents,
    // For the rest, Symbol is only a name.
    String,
    HostVariable,
    /// The host compiler's own definition of what says `__constant__`.
    HostCopy,
  };
  enum Mistake : uint8_t {
    None,
    WrongDirection,
    /// The kind says that it is on the device.
    BufferOnHost,
    KindAsOffset,
    /// Doubles into floats, integers into reals, or the reverse.
    OtherReal,
    CountInElements,
    /// Either is that of the container, and not of its elements.
    SizeOfContainer,
    AddressOfContainer,
    /// The buffer is the pointer that was to be copied, and not its address.
    PointerAsBuffer,
  };
  std::string Function, Symbol;
  Location Where;
  Form Given = Itself;
  bool IsUpload = false;
  std::optional<uint64_t> Count, Offset;
  /// If the count is not known: the most that a test before the call allows.
  std::optional<uint64_t> Allowed;
  Location Guard;
  /// The other buffer, and the room in it from the pointer on.
  std::string Buffer;
  std::optional<uint64_t> BufferBytes;
  /// The count is `sizeof` of this pointer, though no pointer is copied.
  std::string SizeOfPointer;
  Mistake Wrong = None;
  /// The types that the mistake is about.
  std::string VariableType, BufferType;
  /// Of a `__device__` variable, which no pass lists.
  std::string Name;
  uint64_t Bytes = 0;

  bool hasNoVariable() const { return Given >= String; }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("function", Function);
    Field("symbol", Symbol);
    Field("where", Where);
    Field("given", Given);
    Field("isUpload", IsUpload);
    Field("count", Count);
    Field("offset", Offset);
    Field("allowed", Allowed);
    Field("guard", Guard);
    Field("buffer", Buffer);
    Field("bufferBytes", BufferBytes);
    Field("sizeOfPointer", SizeOfPointer);
    Field("mistake", Wrong);
    Field("variableType", VariableType);
    Field("bufferType", BufferType);
    Field("name", Name);
    Field("bytes", Bytes);
  }
};

inline ArrayRef<StringRef> enumNames(SymbolCall::Form) {
  static constexpr StringRef Names[] = {"itself",   "pointer", "interior",
                                        "contents", "string",  "host-variable",
                                        "host-copy"};
  return Names;
}

inline ArrayRef<StringRef> enumNames(SymbolCall::Mistake) {
  static constexpr StringRef Names[] = {"none",
                                        "wrong-direction",
                                        "buffer-on-host",
                                        "kind-as-offset",
                                        "other-real",
                                        "count-in-elements",
                                        "size-of-container",
                                        "address-of-container",
                                        "pointer-as-buffer"};
  return Names;
}

struct HostSide {
  std::vector<Launch> Launches;
  /// The launched kernels that another unit must define.
  std::vector<std::string> ExternalKernels;
  std::vector<HostUse> Uses;
  std::vector<SymbolCall> Calls;
  bool HasCode = false;
  std::vector<HostFunction> Functions;
  /// The identifiers of those through which other units can make it upload.
  std::vector<std::string> Uploaders;
  /// Of a C or C++ file: the variables that it defines for the host linker.
  std::vector<HostUse> Definitions;
  std::vector<UseIfCalled> UsesIfCalled;
  /// The symbols of other files' functions that its host code calls, and that
  /// may be for both sides.
  std::vector<std::string> Callees;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("launches", Launches);
    Field("externalKernels", ExternalKernels);
    Field("uses", Uses);
    Field("calls", Calls);
    Field("hasCode", HasCode);
    Field("functions", Functions);
    Field("uploaders", Uploaders);
    Field("definitions", Definitions);
    Field("usesIfCalled", UsesIfCalled);
    Field("callees", Callees);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_HOSTCODE_H
