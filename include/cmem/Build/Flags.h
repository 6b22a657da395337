//===- Flags.h - What a compile command means here ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_FLAGS_H
#define CMEM_BUILD_FLAGS_H

#include "cmem/Support/LLVM.h"
#include <string>
#include <vector>

namespace cmem {

enum class Compiler : uint8_t { Nvcc, Clang };

inline ArrayRef<StringRef> enumNames(Compiler) {
  static constexpr StringRef Names[] = {"nvcc", "clang"};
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
  /// The output is PTX or a cubin, for a host that loads it by itself.
  bool Standalone = false;
  FastCompile Haste = FastCompile::Off;
  /// A C or C++ file, which is read only for its uses of other units'
  /// variables.
  bool HostOnly = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("compiler", Rules);
    Field("relocatable", Relocatable);
    Field("unoptimized", Unoptimized);
    Field("sorted", Sorted);
    Field("linkTimeOptimized", LinkTimeOptimized);
    Field("standalone", Standalone);
    Field("fastCompile", Haste);
    Field("hostOnly", HostOnly);
  }
};

struct Flags {
  /// What affects parsing, in Clang's spelling, with absolute paths.
  std::vector<std::string> Parser;
  /// By rising architecture. Empty if the command names none.
  std::vector<Target> Targets;
  /// "native", "all" or "all-major", which only a toolkit can resolve.
  std::string TargetSet;
  BuildMode Mode;
  /// The command says whether device code is relocatable.
  bool SettlesRdc = false;
  /// The argument of -x.
  std::string Language;
  bool OnlyPreprocesses = false;
  bool IsDeviceLink = false;
  std::string CudaPath;
  std::string Output;
  std::vector<std::string> Inputs;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("parser", Parser);
    Field("targets", Targets);
    Field("mode", Mode);
  }
};

/// Splits a command line, or an options file, as a shell would. Runs nothing.
std::vector<std::string> splitCommand(StringRef Text);

/// Reads flags in nvcc's or Clang's spelling, and the options files that they
/// name. \p Arguments do not include the compiler.
Expected<Flags> parseFlags(ArrayRef<std::string> Arguments, StringRef Directory,
                           Compiler Rules);

} // namespace cmem

#endif // CMEM_BUILD_FLAGS_H
