//===- Arithmetic.h - Integer operations on LaneValues ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes finished, non-null values of one width, and gives a finished value
/// that covers LLVM's operation on every execution of them. Only the active
/// lanes are described. A flag against wrapping is trusted.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_DOMAIN_ARITHMETIC_H
#define CMEM_LIB_LANES_DOMAIN_ARITHMETIC_H

#include "LaneValue.h"
#include "llvm/IR/InstrTypes.h"

namespace cmem::lanes {

/// \p NoWrap holds OverflowingBinaryOperator's flags.
ValueRef binary(llvm::Instruction::BinaryOps Opcode, const ValueRef &A,
                const ValueRef &B, Active Lanes, unsigned NoWrap = 0);

ValueRef compare(llvm::CmpInst::Predicate Predicate, const ValueRef &A,
                 const ValueRef &B, Active Lanes);

/// Truncates or extends.
ValueRef resize(const ValueRef &A, unsigned Width, bool Signed, Active Lanes);

/// \p A in lanes where it is known to lie in \p Range.
ValueRef restrict(const ValueRef &A, const llvm::ConstantRange &Range,
                  Active Lanes);

/// A commutative operation on a value and its own shuffle gives both lanes of
/// an exchanged pair the same result. Five such steps make a warp uniform.
void applySymmetry(LaneValue &Result, const ValueRef &A, const ValueRef &B,
                   Active Lanes);

/// The most lanes that can satisfy `A Predicate B` at once.
unsigned lanesThatSatisfy(llvm::CmpInst::Predicate Predicate,
                          const LaneValue &A, const LaneValue &B, Active Lanes);

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_DOMAIN_ARITHMETIC_H
