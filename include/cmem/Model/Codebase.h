//===- Codebase.h - All units of a run --------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_CODEBASE_H
#define CMEM_MODEL_CODEBASE_H

#include "cmem/Model/Link.h"
#include "cmem/Model/Read.h"
#include "cmem/Model/Unit.h"
#include "llvm/ADT/StringMap.h"

namespace cmem {

/// The size of the constant bank on every GPU.
inline constexpr uint64_t BankBytes = 65536;

/// One device pass of one unit.
struct PassRef {
  unsigned Unit = 0, Pass = 0;

  bool operator==(const PassRef &Other) const {
    return Unit == Other.Unit && Pass == Other.Pass;
  }
  bool operator<(const PassRef &Other) const {
    return std::tie(Unit, Pass) < std::tie(Other.Unit, Other.Pass);
  }
};

/// A variable as one pass of one unit declares it.
struct Copy {
  PassRef In;
  const Variable *Var;
};

/// What one read adds to its kernel.
struct ReadCost {
  /// In one warp: the loads that it makes, the replays that they take, and
  /// all the kernel's instructions.
  double Loads = 0, Replays = 0, Instructions = 1;
  /// How often it runs, in words.
  std::string Frequency;
  /// If a profile gave the replays: the kernel's share of the time in it.
  std::optional<double> TimeShare;
  /// Which launch and choice of branches it is for. Only the costs of one run
  /// of a kernel add up.
  unsigned Run = 0;

  double share() const { return Replays / Instructions; }
};

struct Read : LaneRead {
  std::string Kernel;
  PassRef KernelIn, VariableIn;
  /// Nothing if it could not be estimated, or does not diverge.
  std::optional<ReadCost> Cost;

  bool diverges() const { return Result >= Verdict::LaunchDependent; }
};

/// All that one thread of one kernel does with one table, by estimate.
struct Traffic {
  PassRef In;
  std::string Kernel;
  Copy Table;
  double FixedLoads = 0, UniformLoads = 0, DivergentLoads = 0, Replays = 0;
  double Instructions = 1, Threads = 0;
  /// The busiest uniform read in a loop, and how much of the table such cover.
  Location Walk;
  uint64_t WalkedBytes = 0;
  /// The kernel's instructions for each word that it walks, of any table.
  double InstructionsPerWord = 0;
  /// See ReadSite::IsFiltered and Workload::BetweenStores.
  bool IsFiltered = false, IsBetweenStores = false;
  /// By a profile: the kernel's misses of the uniform cache for each
  /// instruction.
  std::optional<double> Misses;
};

/// What banks, checks and reports work on.
struct Codebase {
  std::vector<UnitSummary> Units;
  BuildDescription Build;
  std::vector<Read> Reads;
  std::vector<HostFileSummary> HostFiles;
  std::vector<Traffic> Traffics;

  /// A "file" is a unit, or one of the host files, which are numbered after
  /// the units.
  unsigned fileCount() const { return Units.size() + HostFiles.size(); }
  bool isUnit(unsigned File) const { return File < Units.size(); }
  const std::string &pathOf(unsigned File) const {
    return isUnit(File) ? Units[File].File
                        : HostFiles[File - Units.size()].File;
  }
  const HostSide &hostOf(unsigned File) const {
    return isUnit(File) ? Units[File].Host
                        : HostFiles[File - Units.size()].Host;
  }

  const DevicePass &pass(PassRef At) const {
    assert(At.Unit < Units.size() && At.Pass < Units[At.Unit].Passes.size());
    return Units[At.Unit].Passes[At.Pass];
  }
  /// Null for a parameter, and for an address that may be in any variable.
  const Variable *variableOf(const Read &R) const;
  std::string variableName(const Read &R) const;
  std::string kernelName(PassRef In, StringRef Symbol) const;
  std::string kernelName(const Read &R) const {
    return kernelName(R.KernelIn, R.Kernel);
  }

  /// Every target that one of \p Members is built for, oldest first. Beside
  /// source, a prebuilt member adds none.
  std::vector<Target> targetsOf(ArrayRef<unsigned> Members) const;
  /// The passes that a link of \p Members for \p For is made from.
  std::vector<PassRef> passesFor(ArrayRef<unsigned> Members,
                                 const Target &For) const;
  /// The relocatable units that are in no known link.
  std::vector<unsigned> unlinkedUnits() const;
};

} // namespace cmem

#endif // CMEM_MODEL_CODEBASE_H
