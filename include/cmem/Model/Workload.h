//===- Workload.h - How much a warp does, and where it reads ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A kernel as a tree of its loops, through all its calls. The front end makes
/// it before slicing, since the slice drops the work that reads are weighed
/// against. What only a launch can settle stays open in it.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_WORKLOAD_H
#define CMEM_MODEL_WORKLOAD_H

#include "cmem/Model/Location.h"
#include <optional>
#include <vector>

namespace cmem {

/// Scale * argument * blockDim.x^BlockPower * gridDim.x^GridPower.
struct Quantity {
  double Scale = 1;
  /// Of the kernel.
  std::optional<unsigned> Argument;
  int BlockPower = 0, GridPower = 0;

  bool isNumber() const { return !Argument && !BlockPower && !GridPower; }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("scale", Scale);
    Field("argument", Argument);
    Field("blockPower", BlockPower);
    Field("gridPower", GridPower);
  }
};

/// The kernel itself, a loop, or a call of another unit's function.
struct Region {
  /// An earlier region. The first has none.
  unsigned Parent = 0;
  /// How often it is entered in one round of its parent.
  double Share = 1;
  std::optional<Quantity> Rounds;
  /// Stands for Rounds, if that is not known.
  double Guess = 1;
  /// In one round, without those of the regions in it.
  double Instructions = 0;
  Location Where;
  std::string Callee;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("parent", Parent);
    Field("share", Share);
    Field("rounds", Rounds);
    Field("guess", Guess);
    Field("instructions", Instructions);
    Field("where", Where);
    Field("callee", Callee);
  }
};

/// Reads of the bank.
struct ReadSite {
  unsigned In = 0;
  /// The load instructions in one round of that region.
  double Loads = 0;
  /// As in LaneRead. One site stands for all the uniform reads of a table.
  Location Where, Subscript;
  /// Empty if it may be any variable, or a parameter.
  std::string Symbol;
  /// Here the lanes plainly agree, whatever they do in other calls.
  bool IsUniform = false;
  /// It is written in a loop, whose rounds all read one address.
  bool IsHoisted = false;
  /// It lies under a test that few warps pass.
  bool IsRare = false;
  /// The offset is known once short loops are unrolled. It is uniform too.
  bool IsFixed = false;
  /// The index is hashed, so that lanes seldom agree on it.
  bool IsHashed = false;
  /// The index is looked up by a loaded one, as a particle's species is. Such
  /// data have few values.
  bool IsCategory = false;
  /// The index is clamped, or cut from a real number to interpolate.
  bool IsFiltered = false;
  /// Of uniform reads: the bytes by which one iteration's loop counters
  /// advance.
  double WalkedBytes = 0;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("in", In);
    Field("loads", Loads);
    Field("where", Where);
    Field("symbol", Symbol);
    Field("isUniform", IsUniform);
    Field("isHoisted", IsHoisted);
    Field("isRare", IsRare);
    Field("subscript", Subscript);
    Field("isFixed", IsFixed);
    Field("isHashed", IsHashed);
    Field("isCategory", IsCategory);
    Field("isFiltered", IsFiltered);
    Field("walkedBytes", WalkedBytes);
  }
};

/// A kernel has several if its arguments choose between branches that read. The
/// first weighs all branches alike, and each other is one such choice.
struct Workload {
  /// Of a kernel, or of a function that other units can call.
  std::string Symbol;
  std::vector<Region> Regions;
  std::vector<ReadSite> Sites;
  /// The tables that it reads between two stores to one global address. The
  /// compiler drops the first store only while the table cannot alias it.
  std::vector<std::string> BetweenStores;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("symbol", Symbol);
    Field("regions", Regions);
    Field("sites", Sites);
    Field("betweenStores", BetweenStores);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_WORKLOAD_H
