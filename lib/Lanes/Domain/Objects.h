//===- Objects.h - What pointers point into ---------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Each object gets a made-up address, far from all others. A pointer is then
/// an ordinary number, and arithmetic on it needs no rules of its own.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_DOMAIN_OBJECTS_H
#define CMEM_LIB_LANES_DOMAIN_OBJECTS_H

#include "LaneValue.h"
#include "llvm/ADT/DenseMap.h"
#include <deque>

namespace llvm {
class DataLayout;
class Type;
class Value;
} // namespace llvm

namespace cmem::lanes {

/// Set by the slicer on a by-value kernel parameter that is read in place.
inline constexpr StringRef ParameterMark = "cmem-parameter";

struct Object {
  enum Kind : uint8_t { Elsewhere, Constant, Parameter, Local, Global, Code };
  Kind What = Elsewhere;
  const llvm::Value *Definition = nullptr;
  /// Zero if unknown.
  uint64_t Bytes = 0;

  bool isInConstantBank() const {
    return What == Constant || What == Parameter;
  }
};

/// A half-open range of offsets.
struct Extent {
  uint64_t Begin = 0, End = 0;
};

class Objects {
public:
  /// Memory that the module does not define, such as a kernel's buffers.
  static constexpr ObjectId Elsewhere = 0;

  explicit Objects(const llvm::DataLayout &Layout) : Layout(Layout) {}

  ObjectId idOf(const llvm::Value &Definition);
  const Object &operator[](ObjectId Id) const { return Table[Id]; }

  static uint64_t baseOf(ObjectId Id) { return uint64_t(Id) << SpacingBits; }
  /// The object in whose neighbourhood \p Address lies.
  static ObjectId around(uint64_t Address) { return Address >> SpacingBits; }

  ValueRef addressOf(const llvm::Value &Definition);
  /// The bytes of \p Id that an access of \p Bytes at \p Address can touch.
  Extent reach(ObjectId Id, const LaneValue &Address, uint64_t Bytes) const;

private:
  static constexpr unsigned SpacingBits = 40;

  const llvm::DataLayout &Layout;
  std::deque<Object> Table{1};
  llvm::DenseMap<const llvm::Value *, ObjectId> Ids;
};

/// Whether values of \p T have numbers as well as groups.
bool isScalar(const llvm::Type *T);
unsigned widthOf(const llvm::Type *T);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_DOMAIN_OBJECTS_H
