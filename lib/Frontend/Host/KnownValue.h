//===- KnownValue.h - The values that a host object may have ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The values of the evaluator in HostValues.h: a small set of candidates, each
/// knowing some scalars of an object. Whatever is not listed is unknown, and
/// too many candidates become one unknown.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_HOST_KNOWNVALUE_H
#define CMEM_LIB_FRONTEND_HOST_KNOWNVALUE_H

#include "cmem/Support/LLVM.h"
#include "clang/AST/OperationKinds.h"
#include <map>
#include <optional>
#include <variant>

namespace clang {
class Expr;
} // namespace clang

namespace cmem::known {

/// A number, or the mention of a function.
using Scalar = std::variant<int64_t, const clang::Expr *>;
/// The scalars of an object that are known, by offset.
using Value = std::map<int64_t, Scalar>;
/// Never empty.
using Candidates = SmallVector<Value, 1>;

/// Past this, a value is unknown.
constexpr size_t MaxCandidates = 16;

inline Candidates unknown() { return {Value()}; }
inline Candidates number(int64_t N) { return {Value{{0, N}}}; }
std::optional<int64_t> numberAt(const Value &V, int64_t Offset = 0);

void add(Candidates &Into, const Candidates &More);
Candidates partOf(const Candidates &Whole, int64_t Offset, int64_t Bytes);
Candidates withPart(const Candidates &Whole, int64_t Offset, int64_t Bytes,
                    const Candidates &Parts);

/// Applies a function to each pair of numbers.
Candidates
combine(const Candidates &Left, const Candidates &Right,
        function_ref<std::optional<int64_t>(int64_t, int64_t)> Apply);
Candidates arithmetic(clang::BinaryOperatorKind Op, const Candidates &Left,
                      const Candidates &Right);

} // namespace cmem::known

#endif // CMEM_LIB_FRONTEND_HOST_KNOWNVALUE_H
