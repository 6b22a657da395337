//===- LocalMemory.h - Each lane's own memory -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes stores to a lane's own objects, and gives a value that covers what a
/// load finds there. The caller decides whether a store replaces or only may
/// replace. Memory that lanes share is not modelled.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_DOMAIN_LOCALMEMORY_H
#define CMEM_LIB_LANES_DOMAIN_LOCALMEMORY_H

#include "Merge.h"
#include "Objects.h"
#include <map>

namespace cmem::lanes {

/// A run of elements, each of which Value describes.
struct Cell {
  Extent Where;
  uint64_t Stride;
  ValueRef Value;

  bool isSingle() const { return Where.End - Where.Begin == Stride; }
};

/// The width of the LaneValue for \p Bytes of memory.
inline unsigned widthOfBytes(uint64_t Bytes) {
  return 8 * std::min<uint64_t>(Bytes, 8);
}

/// Some bytes of \p Value, or of several values like it.
ValueRef reinterpret(const ValueRef &Value, unsigned Width, bool Several);

/// The contents of local objects at one point. Copies are cheap. Bytes in no
/// cell are undefined.
class LocalMemory {
public:
  using Combiner = function_ref<ValueRef(const ValueRef &, const ValueRef &)>;

  /// The cells of \p Id, cut to \p Where.
  std::vector<Cell> cells(ObjectId Id, Extent Where = {0, ~0ULL}) const;
  /// Any one element of \p Bytes in \p Where that is a multiple of \p Step from
  /// its start.
  ValueRef read(ObjectId Id, Extent Where, uint64_t Bytes, Active Lanes,
                uint64_t Step = 1) const;
  /// Replaces what lies in \p Where by \p Cells.
  void write(ObjectId Id, Extent Where, ArrayRef<Cell> Cells);
  void forget(ObjectId Id) { Contents.erase(Id); }

  /// The objects that \p Pointers lead to, directly or not.
  LocalMemory reachableFrom(ArrayRef<ValueRef> Pointers,
                            const Objects &Table) const;
  std::vector<ObjectId> objects() const;
  bool empty() const { return Contents.empty(); }
  bool sharesObject(ObjectId Id, const LocalMemory &Other) const;

  /// Replaces each value by its combination with \p Other's in the same bytes.
  /// Returns whether any changed.
  bool combine(const LocalMemory &Other, Combiner Combine);

private:
  /// Sorted and disjoint.
  using CellList = std::shared_ptr<const std::vector<Cell>>;
  std::map<ObjectId, CellList> Contents;
};

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_DOMAIN_LOCALMEMORY_H
