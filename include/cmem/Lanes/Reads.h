//===- Reads.h - Distinct addresses per warp ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Runs each kernel of a program abstractly, one warp at a time, and counts
/// the addresses that its lanes can use at each read of constant memory.
///
///   Slice.cpp        IR -> the part that feeds a constant read
///   Warps.cpp        a launch -> the thread indices of each warp
///   Interpreter.cpp  one warp through one kernel, on LaneValues
///   Reads.cpp        all warps and launches -> a verdict per read
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LANES_READS_H
#define CMEM_LANES_READS_H

#include "cmem/Lanes/Slice.h"
#include <optional>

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

  template <class Visitor> void fields(Visitor &&Field) {
    Field("kernel", Kernel);
    Field("shape", Shape);
  }
};

/// One unit of a program, with every launch of its kernels.
struct ProgramPart {
  Slice Code;
  std::vector<Launch> Launches;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("code", Code);
    Field("launches", Launches);
  }
};

/// In rising order of concern.
enum class Verdict : uint8_t { Uniform, Unknown, LaunchDependent, Divergent };

inline ArrayRef<StringRef> enumNames(Verdict) {
  static constexpr StringRef Names[] = {"uniform", "unknown",
                                        "launch-dependent", "divergent"};
  return Names;
}

/// What an address is computed from. The later includes the earlier.
enum class AddressSource : uint8_t {
  Literals,
  /// Counters of loops with constant bounds, which a compiler may unroll.
  Counters,
  RunTime,
};

inline ArrayRef<StringRef> enumNames(AddressSource) {
  static constexpr StringRef Names[] = {"literals", "counters", "run-time"};
  return Names;
}

/// One place that reads one variable, as one kernel reaches it.
struct LaneRead {
  /// Has no file if no code of the user's leads to the read.
  Location Where;
  /// The function that holds the read.
  std::string Function;
  /// The variable's symbol or the parameter's name, and the part it is from.
  std::string Symbol;
  unsigned SymbolPart = 0;
  bool IsParameter = false;

  Verdict Result = Verdict::Uniform;
  unsigned Ways = 1;
  AddressSource Source = AddressSource::Literals;
  /// The count depends on loaded data, not on the thread index alone.
  bool DependsOnData = false;
  /// The distances between the lanes' addresses are known, so Ways is no bound.
  bool IsExact = false;
  /// The value only goes to shared memory.
  bool IsStaging = false;
  /// The lanes would agree if blockDim.x were a multiple of 32.
  bool BlockShapeCures = false;
  /// For each lane of the worst warp, a number that it shares with the lanes
  /// known to read the same address. Zero for a lane that does not read.
  std::vector<unsigned> Lanes;
  /// From the read back to the cause, then the calls and the launch.
  std::vector<Note> Notes;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("where", Where);
    Field("function", Function);
    Field("symbol", Symbol);
    Field("symbolPart", SymbolPart);
    Field("isParameter", IsParameter);
    Field("verdict", Result);
    Field("ways", Ways);
    Field("source", Source);
    Field("dependsOnData", DependsOnData);
    Field("isExact", IsExact);
    Field("isStaging", IsStaging);
    Field("blockShapeCures", BlockShapeCures);
    Field("lanes", Lanes);
    Field("notes", Notes);
  }
};

/// Kernels of one part that read alike, as a template's instantiations may.
struct KernelReads {
  std::vector<std::string> Kernels;
  unsigned Part = 0;
  std::vector<LaneRead> Reads;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("kernels", Kernels);
    Field("part", Part);
    Field("reads", Reads);
  }
};

/// \p Parts are one unit, or the units of one device link.
Expected<std::vector<KernelReads>> analyzeReads(ArrayRef<ProgramPart> Parts);

} // namespace cmem

#endif // CMEM_LANES_READS_H
