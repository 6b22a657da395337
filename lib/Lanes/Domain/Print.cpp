//===- Print.cpp - A lane value as text -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "LaneValue.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace cmem::lanes {

static std::string describeBase(unsigned Group) {
  return Group <= 26 ? std::string(1, 'a' + Group - 1)
                     : std::string(1, 'A' + Group - 27);
}

static int64_t signedOffset(const LaneValue &V, unsigned Lane) {
  return V.Width == 1 ? V.Offset[Lane] : SignExtend64(V.Offset[Lane], V.Width);
}

static std::string describeLane(const LaneValue &V, unsigned Lane) {
  int64_t Offset = signedOffset(V, Lane);
  if (V.isKnown(Lane))
    return itostr(Offset);
  return describeBase(V.Group[Lane]) + (Offset > 0 ? "+" : "") +
         (Offset ? itostr(Offset) : "");
}

/// Whether each lane's group and offset are one step on from the last lane's.
static bool isProgression(const LaneValue &V) {
  for (unsigned Lane = 2; Lane < WarpSize; ++Lane)
    if (V.Group[Lane] - V.Group[Lane - 1] != V.Group[1] - V.Group[0] ||
        (V.Offset[Lane] - V.Offset[Lane - 1] - V.Offset[1] + V.Offset[0]) &
            V.widthMask())
      return false;
  return true;
}

static void printLanes(raw_ostream &OS, const LaneValue &V) {
  if (countGroups(V.equalLanes(AllLanes)) == 1) {
    OS << describeLane(V, 0);
    return;
  }
  if (isProgression(V)) {
    OS << "(" << describeLane(V, 0) << ", " << describeLane(V, 1) << ", ..., "
       << describeLane(V, WarpSize - 1) << ")";
    return;
  }
  ListSeparator Comma;
  OS << "(";
  for (unsigned Lane = 0, Next = 0; Lane < WarpSize; Lane = Next) {
    while (Next < WarpSize && V.identity(Next) == V.identity(Lane))
      ++Next;
    OS << Comma << describeLane(V, Lane);
    if (Next - Lane > 1)
      OS << " x" << Next - Lane;
  }
  OS << ")";
}

raw_ostream &operator<<(raw_ostream &OS, const LaneValue &Value) {
  OS << "i" << Value.Width << " ";
  printLanes(OS, Value);
  if (!Value.isKnownIn(AllLanes)) {
    if (Value.Align)
      OS << " align=" << (1ULL << Value.Align);
    if (!Value.Range.isFullSet())
      OS << " in " << Value.Range;
  }
  return OS << " ways=" << Value.Count;
}

} // namespace cmem::lanes
