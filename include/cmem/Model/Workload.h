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

/// Reads at an address that the compiler cannot fix.
struct ReadSite {
  unsigned In = 0;
  /// The load instructions in one round of that region.
  double Loads = 0;
  /// As LaneRead::Where. One site stands for all the uniform reads of a table.
  Location Where;
  /// Empty if it may be any variable, or a parameter.
  std::string Symbol;
  /// Here the lanes plainly agree, whatever they do in other calls.
  bool IsUniform = false;
  /// It is written in a loop, whose rounds all read one address.
  bool IsHoisted = false;
  /// It lies under a test that few warps pass.
  bool IsRare = false;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("in", In);
    Field("loads", Loads);
    Field("where", Where);
    Field("symbol", Symbol);
    Field("isUniform", IsUniform);
    Field("isHoisted", IsHoisted);
    Field("isRare", IsRare);
  }
};

struct Workload {
  /// Of a kernel, or of a function that other units can call.
  std::string Symbol;
  std::vector<Region> Regions;
  std::vector<ReadSite> Sites;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("symbol", Symbol);
    Field("regions", Regions);
    Field("sites", Sites);
  }
};

} // namespace cmem

#endif // CMEM_MODEL_WORKLOAD_H
