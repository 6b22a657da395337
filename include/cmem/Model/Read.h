//===- Read.h - The addresses that a warp reads -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_READ_H
#define CMEM_MODEL_READ_H

#include "cmem/Model/Location.h"
#include "cmem/Support/LLVM.h"
#include <vector>

namespace cmem {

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
  /// Where the element was chosen, if that is on another line than its load.
  Location Subscript;
  std::string SubscriptFunction;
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
  /// nvcc cannot tell the pointer's address space, so this is no `ld.const`.
  bool IsGeneric = false;
  /// The value only goes to shared memory.
  bool IsStaging = false;
  /// The pointer may lead to another variable in the bank too.
  bool IsAmbiguous = false;
  /// The lanes would agree if blockDim.x were a multiple of 32.
  bool BlockShapeCures = false;
  /// For each lane of the worst warp, a number that it shares with the lanes
  /// known to read the same address. Zero for a lane that does not read.
  std::vector<unsigned> Lanes;
  /// From the read back to the cause, then the calls and the launch.
  std::vector<Note> Notes;

  /// The place that its author can change.
  const Location &place() const {
    return Subscript.File.empty() ? Where : Subscript;
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("where", Where);
    Field("function", Function);
    Field("subscript", Subscript);
    Field("subscriptFunction", SubscriptFunction);
    Field("symbol", Symbol);
    Field("symbolPart", SymbolPart);
    Field("isParameter", IsParameter);
    Field("verdict", Result);
    Field("ways", Ways);
    Field("source", Source);
    Field("dependsOnData", DependsOnData);
    Field("isExact", IsExact);
    Field("isGeneric", IsGeneric);
    Field("isStaging", IsStaging);
    Field("isAmbiguous", IsAmbiguous);
    Field("blockShapeCures", BlockShapeCures);
    Field("lanes", Lanes);
    Field("notes", Notes);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_READ_H
