//===- KnownValue.cpp - The values that a host object may have ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "KnownValue.h"
#include "llvm/Support/MathExtras.h"

using namespace clang;

namespace cmem::known {

void add(Candidates &Into, const Candidates &More) {
  for (const Value &V : More)
    if (!llvm::is_contained(Into, V))
      Into.push_back(V);
  if (Into.size() > MaxCandidates)
    Into = unknown();
}

Candidates partOf(const Candidates &Whole, int64_t Offset, int64_t Bytes) {
  Candidates Result;
  for (const Value &V : Whole) {
    Value Part;
    for (auto [At, Scalar] : V)
      if (At >= Offset && At < Offset + Bytes)
        Part[At - Offset] = Scalar;
    add(Result, {Part});
  }
  return Result;
}

Candidates withPart(const Candidates &Whole, int64_t Offset, int64_t Bytes,
                    const Candidates &Parts) {
  Candidates Result;
  for (Value V : Whole) {
    for (const Value &Part : Parts) {
      V.erase(V.lower_bound(Offset), V.lower_bound(Offset + Bytes));
      for (auto [At, Scalar] : Part)
        V[Offset + At] = Scalar;
      add(Result, {V});
    }
  }
  return Result;
}

std::optional<int64_t> numberAt(const Value &V, int64_t Offset) {
  auto Found = V.find(Offset);
  const int64_t *Number =
      Found == V.end() ? nullptr : std::get_if<int64_t>(&Found->second);
  return Number ? std::optional(*Number) : std::nullopt;
}

Candidates
combine(const Candidates &Left, const Candidates &Right,
        function_ref<std::optional<int64_t>(int64_t, int64_t)> Apply) {
  Candidates Result;
  for (const Value &L : Left) {
    for (const Value &R : Right) {
      auto A = numberAt(L), B = numberAt(R);
      std::optional<int64_t> N = A && B ? Apply(*A, *B) : std::nullopt;
      add(Result, N ? number(*N) : unknown());
    }
  }
  return Result;
}

/// Only for numbers on which all integer types agree.
static std::optional<int64_t> apply(BinaryOperatorKind Op, int64_t A,
                                    int64_t B) {
  if (!llvm::isUInt<31>(A) || !llvm::isUInt<31>(B))
    return std::nullopt;
  switch (Op) {
  case BO_Add:
    return A + B;
  case BO_Sub:
    return A - B;
  case BO_Mul:
    return A * B;
  case BO_Div:
  case BO_Rem:
    return B ? std::optional(Op == BO_Div ? A / B : A % B) : std::nullopt;
  case BO_Shl:
  case BO_Shr:
    return B < 31 ? std::optional(Op == BO_Shl ? A << B : A >> B)
                  : std::nullopt;
  case BO_And:
    return A & B;
  case BO_Or:
    return A | B;
  case BO_LT:
  case BO_GE:
    return (A < B) == (Op == BO_LT);
  case BO_GT:
  case BO_LE:
    return (A > B) == (Op == BO_GT);
  case BO_EQ:
  case BO_NE:
    return (A == B) == (Op == BO_EQ);
  default:
    return std::nullopt;
  }
}

Candidates arithmetic(BinaryOperatorKind Op, const Candidates &Left,
                      const Candidates &Right) {
  return combine(Left, Right, [&](int64_t A, int64_t B) {
    std::optional<int64_t> N = apply(Op, A, B);
    return N && llvm::isUInt<31>(*N) ? N : std::nullopt;
  });
}

} // namespace cmem::known
