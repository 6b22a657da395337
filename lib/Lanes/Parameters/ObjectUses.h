//===- ObjectUses.h - What is done with one object --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the address of a parameter or a local, and follows it through
/// arithmetic and joins to each instruction that consumes it. It is not
/// followed through memory.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_PARAMETERS_OBJECTUSES_H
#define CMEM_LIB_LANES_PARAMETERS_OBJECTUSES_H

#include "cmem/Support/LLVM.h"

namespace llvm {
class Function;
class Instruction;
class Use;
class Value;
} // namespace llvm

namespace cmem::lanes {

struct ObjectAccess {
  llvm::Instruction *At;
  llvm::Value *Address;
  /// With each index that is not a literal taken as 0.
  int64_t Offset;
  bool IsLiteral;
};

struct ObjectUses {
  /// A copy of memory is among these too.
  SmallVector<ObjectAccess> Loads, Stores;
  /// The arguments of the calls that were not entered.
  SmallVector<llvm::Use *> Arguments;
  /// Where the address is stored, becomes a number or goes to assembly.
  SmallVector<llvm::Instruction *> Escapes;

  bool staysHere() const { return Arguments.empty() && Escapes.empty(); }
};

enum class Calls : uint8_t { Stop, Enter };

ObjectUses usesOf(llvm::Value &Object, Calls How);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_PARAMETERS_OBJECTUSES_H
