//===- Shared.h - What calls do with a symbol -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Overlap.cpp observes these facts on all paths, and Shared.cpp decides which
/// of them are hazards.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_RACES_SHARED_H
#define CMEM_LIB_RACES_SHARED_H

#include "HostProgram.h"
#include "llvm/ADT/SetVector.h"
#include <set>

namespace cmem::races {

/// Where a value may come from.
enum Trait : uint8_t {
  /// From a parameter or the object of the root, or from code that is not seen.
  Callers = 1,
  Objects = 2,
  Unseen = 4,
  /// A loop's counter; and whatever differs between threads.
  Counter = 8,
  Threads = 16,
  /// A stream that this call made; and one that a global keeps.
  Made = 32,
  Kept = 64,
  PerCall = Callers | Objects,
};

/// The traits of an object's data and, in the high byte, of its streams. An
/// object that keeps its caller's stream does not thereby hold that caller's
/// data.
using TraitSet = uint16_t;
constexpr uint8_t ofData(TraitSet All) { return All & 0xff; }
constexpr uint8_t ofStream(TraitSet All) { return ofData(All) | All >> 8; }
constexpr TraitSet asStream(TraitSet All) { return ofStream(All) << 8; }

/// Each stands for a global; null is a mutex that may be any.
using Mutexes = std::set<const void *>;

/// An upload, a download or a launch, for one symbol, as one root reaches it.
struct Access {
  const HostProgram::Root *From;
  const Step *At;
  const Variable *Var;
  unsigned File;
  StringRef Kernel;
  uint8_t Data = 0, Stream = 0, Device = 0;
  bool IsInLegacy = true, IsUnfenced = false, IsUnlocked = false;
  /// Another thread may upload meanwhile; and from another place.
  bool IsContended = false, HasRival = false;
  /// The upload's offset is chosen at run time, and so is the kernel's. Each
  /// call may then have a part of its own.
  bool HasSlot = false, IsIndexed = false;
  /// Stands for the global that a synchronous upload copies, if it is one.
  const void *Table = nullptr;
  Mutexes Held{};
};

/// An upload, or null, and a launch that may follow it.
using Pair = std::pair<Access *, Access *>;

/// What may hold of a pair.
enum Fact : uint8_t {
  Follows,
  Unlocked,
  OutlivesLock,
  OutlivesCall,
  MayOutliveCall,
  Downloads,
  NotWalked
};

struct Observations {
  llvm::SetVector<Access *> Uploads;
  /// Each Fact with its pair.
  llvm::SetVector<std::pair<unsigned, Pair>> Facts;
  /// The places that any step may have written.
  llvm::DenseSet<const void *> Assigned;
  /// The roots in which threads take turns by other means than a lock.
  llvm::DenseSet<const HostProgram::Root *> Coordinated;
};

std::vector<Hazard> judgeSharing(const Linked &Link, const Observations &Seen);

inline const Term &argumentOf(const Step &S, size_t Index) {
  static const Term Zero{Term::Literal};
  return Index < S.Arguments.size() ? S.Arguments[Index] : Zero;
}

} // namespace cmem::races

#endif // CMEM_LIB_RACES_SHARED_H
