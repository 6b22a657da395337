//===- Target.h - What a unit is built for, and how -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_TARGET_H
#define CMEM_MODEL_TARGET_H

#include "cmem/Support/LLVM.h"
#include <string>
#include <vector>

namespace cmem {

enum class Compiler : uint8_t { Nvcc, Clang };

inline ArrayRef<StringRef> enumNames(Compiler) {
  static constexpr StringRef Names[] = {"nvcc", "clang"};
  return Names;
}

/// What a unit was read from.
enum class InputKind : uint8_t { Cuda, OpenCL, Ir, Numba, Built };

inline ArrayRef<StringRef> enumNames(InputKind) {
  static constexpr StringRef Names[] = {"cuda", "opencl", "ir", "numba",
                                        "built"};
  return Names;
}

struct Target {
  /// 90 for sm_90 and sm_90a.
  unsigned Arch = 0;
  std::string Suffix;
  /// False if only PTX is made, which no tool checks at build time.
  bool IsAssembled = true;

  std::string name() const { return "sm_" + std::to_string(Arch) + Suffix; }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("arch", Arch);
    Field("suffix", Suffix);
    Field("isAssembled", IsAssembled);
  }
};

/// nvcc's -Ofc: `min` or `mid`, and `max`, which folds no read.
enum class FastCompile : uint8_t { Off, Some, Most };
inline ArrayRef<StringRef> enumNames(FastCompile) {
  static constexpr StringRef Names[] = {"off", "some", "most"};
  return Names;
}

/// The options that decide what the bank holds, and in what order.
struct BuildMode {
  Compiler Rules = Compiler::Nvcc;
  bool Relocatable = false;
  /// Device code is not optimised: -G for nvcc, -O0 for Clang.
  bool Unoptimized = false;
  /// The bank is sorted by alignment and size.
  bool Sorted = false;
  bool LinkTimeOptimized = false;
  /// Beside the code for link-time optimisation, ptxas makes a cubin.
  bool AlsoAssembled = false;
  /// The output is PTX or a cubin, for a host that loads it by itself.
  bool Standalone = false;
  FastCompile FastCompileLevel = FastCompile::Off;
  /// A C or C++ file, which is read only for its uses of other units'
  /// variables.
  bool HostOnly = false;
  InputKind Input = InputKind::Cuda;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("compiler", Rules);
    Field("relocatable", Relocatable);
    Field("unoptimized", Unoptimized);
    Field("sorted", Sorted);
    Field("linkTimeOptimized", LinkTimeOptimized);
    Field("alsoAssembled", AlsoAssembled);
    Field("standalone", Standalone);
    Field("fastCompile", FastCompileLevel);
    Field("hostOnly", HostOnly);
    Field("input", Input);
  }
};

/// What a unit was compiled with, by which a summary is known to be stale.
struct FlagsStamp {
  /// Of a database's arguments, wherever the checkout is. Empty without one.
  std::string Digest;
  /// What the user's settings and the environment added to them.
  std::vector<std::string> Extra;
  /// False in a summary of version 1, or of a command that was Clang's own.
  bool IsKnown = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("digest", Digest);
    Field("extra", Extra);
    Field("isKnown", IsKnown);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_TARGET_H
