//===- Summary.h - All that the checks know of one unit -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Plain values with no tie to a parse. The cache stores them, shards and the
/// plugin write them, and everything after the front end reads only them.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_SUMMARY_SUMMARY_H
#define CMEM_SUMMARY_SUMMARY_H

#include "cmem/Build/Flags.h"
#include "cmem/Lanes/Reads.h"

namespace cmem {

enum class Linkage : uint8_t { Local, Weak, Strong };

inline ArrayRef<StringRef> enumNames(Linkage) {
  static constexpr StringRef Names[] = {"local", "weak", "strong"};
  return Names;
}

/// Whether a variable takes room in its unit's bank.
enum class Presence : uint8_t {
  Absent,
  /// Only if a read of it survives optimisation.
  IfRead,
  /// Unless its reads are in loops that may be unrolled.
  UnlessUnrolled,
  /// It depends on the target and on the optimiser.
  Maybe,
  Present,
};

inline ArrayRef<StringRef> enumNames(Presence) {
  static constexpr StringRef Names[] = {"absent", "if-read", "unless-unrolled",
                                        "maybe", "present"};
  return Names;
}

struct Declaration {
  Location Name;
  /// The first token, which the declarators of one declaration share.
  Location Start;
  /// `__constant__`. Has no file if a macro or a system header supplies it.
  Location Keyword;
  bool SaysDevice = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("start", Start);
    Field("keyword", Keyword);
    Field("saysDevice", SaysDevice);
  }
};

struct Variable {
  /// "ns::taps<float>", "taps" and the mangled name.
  std::string Name, Identifier, Symbol;
  /// The definition, or else the first declaration.
  Location Where;
  std::vector<Declaration> Declarations;
  uint64_t Bytes = 0, Alignment = 1;
  Linkage Link = Linkage::Strong;
  Presence InBank = Presence::Present;
  std::string ElementType;
  unsigned Dimensions = 0;
  /// The variables whose addresses its initialiser holds.
  std::vector<std::string> PointsTo;
  /// Places in device code that read it at an offset known from the source.
  std::vector<Location> FixedReads;

  bool IsDefinition = true;
  bool IsConst = false, IsInitialized = false, IsAllZero = false;
  bool IsExternC = false, IsFunctionStatic = false, IsInSystemHeader = false;
  bool HoldsPointers = false;
  /// Some device code names it, whether or not anything reaches that code.
  bool IsNamedOnDevice = false;
  /// Device code does more than load from it, so `const` might not compile.
  bool IsAddressed = false;
  /// A `__device__` variable's initialiser holds its address.
  bool IsHeldByGlobal = false;
  /// Assembly names it, or the code asks which memory it is in.
  bool NeedsConstantSpace = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("identifier", Identifier);
    Field("symbol", Symbol);
    Field("where", Where);
    Field("declarations", Declarations);
    Field("bytes", Bytes);
    Field("alignment", Alignment);
    Field("linkage", Link);
    Field("presence", InBank);
    Field("elementType", ElementType);
    Field("dimensions", Dimensions);
    Field("pointsTo", PointsTo);
    Field("fixedReads", FixedReads);
    Field("isDefinition", IsDefinition);
    Field("isConst", IsConst);
    Field("isInitialized", IsInitialized);
    Field("isAllZero", IsAllZero);
    Field("isExternC", IsExternC);
    Field("isFunctionStatic", IsFunctionStatic);
    Field("isInSystemHeader", IsInSystemHeader);
    Field("holdsPointers", HoldsPointers);
    Field("isNamedOnDevice", IsNamedOnDevice);
    Field("isAddressed", IsAddressed);
    Field("isHeldByGlobal", IsHeldByGlobal);
    Field("needsConstantSpace", NeedsConstantSpace);
  }
};

/// What a function, with all that it calls in its unit, uses of one variable.
struct DeviceUse {
  std::string Symbol;
  /// How much of the variable it can read.
  uint64_t Bytes = 0;
  Location Where;
  /// The compiler replaces each read by the value.
  bool IsFolded = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("symbol", Symbol);
    Field("bytes", Bytes);
    Field("where", Where);
    Field("isFolded", IsFolded);
  }
};

/// A kernel, or a device function that other units can call.
struct EntryPoint {
  std::string Name, Identifier, Symbol;
  Location Where;
  Linkage Link = Linkage::Strong;
  bool IsKernel = true;
  /// It is a root of the slice, so its reads depend on how it is started.
  bool IsSliced = false;
  std::vector<DeviceUse> Uses;
  /// The symbols of functions that it calls and the unit does not define.
  std::vector<std::string> Calls;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("identifier", Identifier);
    Field("symbol", Symbol);
    Field("where", Where);
    Field("linkage", Link);
    Field("isKernel", IsKernel);
    Field("isSliced", IsSliced);
    Field("uses", Uses);
    Field("calls", Calls);
  }
};

/// The device side, for the targets that cannot differ in it.
struct DevicePass {
  std::vector<Target> Targets;
  /// In the order of an unsorted bank.
  std::vector<Variable> Variables;
  std::vector<EntryPoint> Entries;
  Slice Code;

  const Variable *find(StringRef Symbol) const {
    for (const Variable &V : Variables)
      if (V.Symbol == Symbol)
        return &V;
    return nullptr;
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("targets", Targets);
    Field("variables", Variables);
    Field("entries", Entries);
    Field("code", Code);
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

  template <class Visitor> void fields(Visitor &&Field) {
    Field("symbol", Symbol);
    Field("kind", What);
    Field("where", Where);
    Field("callee", Callee);
  }
};

inline ArrayRef<StringRef> enumNames(HostUse::Kind) {
  static constexpr StringRef Names[] = {
      "named", "upload", "device-address",  "escape",
      "read",  "write",  "kernel-argument", "copy-argument"};
  return Names;
}

/// A call of cudaMemcpyToSymbol or its kin.
struct SymbolCall {
  /// What stands where the runtime wants the variable.
  enum Form : uint8_t { Itself, Pointer, Interior, String };
  std::string Function, Symbol;
  Location Where;
  Form Given = Itself;
  bool IsUpload = false;
  std::optional<uint64_t> Count, Offset;
  /// The other buffer, and the room in it from the pointer on.
  std::string Buffer;
  std::optional<uint64_t> BufferBytes;
  /// The count is `sizeof` of this pointer, though no pointer is copied.
  std::string SizeOfPointer;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("function", Function);
    Field("symbol", Symbol);
    Field("where", Where);
    Field("given", Given);
    Field("isUpload", IsUpload);
    Field("count", Count);
    Field("offset", Offset);
    Field("buffer", Buffer);
    Field("bufferBytes", BufferBytes);
    Field("sizeOfPointer", SizeOfPointer);
  }
};

inline ArrayRef<StringRef> enumNames(SymbolCall::Form) {
  static constexpr StringRef Names[] = {"itself", "pointer", "interior",
                                        "string"};
  return Names;
}

struct HostSide {
  std::vector<Launch> Launches;
  /// The launched kernels that another unit must define.
  std::vector<std::string> ExternalKernels;
  std::vector<HostUse> Uses;
  std::vector<SymbolCall> Calls;
  bool HasCode = false;
  /// False if host code was read with `__CUDA_ARCH__` defined, and tests it.
  bool IsExact = true;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("launches", Launches);
    Field("externalKernels", ExternalKernels);
    Field("uses", Uses);
    Field("calls", Calls);
    Field("hasCode", HasCode);
    Field("isExact", IsExact);
  }
};

/// `__constant__`, or a variable's name, in code that was not analysed.
struct UnseenName {
  std::string Name;
  Location Where;

  bool operator==(const UnseenName &Other) const {
    return Where == Other.Where;
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("where", Where);
  }
};

struct SourceFile {
  std::string Path, Digest;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("path", Path);
    Field("digest", Digest);
  }
};

enum class Status : uint8_t { Analyzed, Partial, Failed };

inline ArrayRef<StringRef> enumNames(Status) {
  static constexpr StringRef Names[] = {"analyzed", "partial", "failed"};
  return Names;
}

struct UnitSummary {
  std::string File;
  /// The CMake target that builds it, if known.
  std::string Library;
  BuildMode Mode;
  Status State = Status::Analyzed;
  std::string Reason;
  std::vector<DevicePass> Passes;
  HostSide Host;
  std::vector<UnseenName> Unseen;
  /// The user's files that it was made from.
  std::vector<SourceFile> Sources;
  /// Include directories that had to be guessed.
  std::vector<std::string> InferredIncludes;
  /// Names whose definitions or uses in other units can change its reads.
  std::vector<std::string> Wanted;

  /// Keeps the first reason of the worst state.
  void degrade(Status To, const Twine &Why) {
    if (To > State)
      Reason = Why.str();
    State = std::max(State, To);
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("file", File);
    Field("library", Library);
    Field("mode", Mode);
    Field("status", State);
    Field("reason", Reason);
    Field("passes", Passes);
    Field("host", Host);
    Field("unseen", Unseen);
    Field("sources", Sources);
    Field("inferredIncludes", InferredIncludes);
    Field("wanted", Wanted);
  }
};

} // namespace cmem

#endif // CMEM_SUMMARY_SUMMARY_H
