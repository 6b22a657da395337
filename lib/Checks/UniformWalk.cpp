//===- UniformWalk.cpp - cmem-uniform-walk --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The lanes agree on each address, but warps drift apart in a long loop, and
/// then evict each other's lines. Whether they do depends on an instruction
/// that ptxas chooses, so only a profile makes this a warning.
///
//===----------------------------------------------------------------------===//

#include "Context.h"

namespace cmem {

/// A shorter walk stays in the cache, however far the warps drift apart.
constexpr uint64_t LongWalkBytes = 320;
/// With more work for each word, other warps hide the misses.
constexpr double DenseInstructions = 50;
/// Misses for each instruction, above which every measured move paid.
constexpr double ThrashingMisses = 0.01;

static bool mayThrash(const Traffic &T) {
  return T.WalkedBytes > LongWalkBytes && !T.Replays && T.Walk.Line &&
         T.Table.Var->isUsers() && T.Table.Var->Input == InputKind::Cuda &&
         (T.Misses ? *T.Misses > ThrashingMisses
                   : T.InstructionsPerWord < DenseInstructions);
}

void checkUniformWalk(CheckContext &Context) {
  std::map<std::pair<Location, StringRef>, std::vector<const Traffic *>>
      ByTable;
  for (const Traffic &T : Context.Code.Traffics)
    if (mayThrash(T))
      ByTable[{T.Table.Var->Where, T.Table.Var->Identifier}].push_back(&T);
  for (ArrayRef<const Traffic *> Walks : llvm::make_second_range(ByTable)) {
    const Traffic &Worst = **llvm::max_element(Walks, [](auto *A, auto *B) {
      return std::tuple(A->Misses, A->WalkedBytes, B->InstructionsPerWord) <
             std::tuple(B->Misses, B->WalkedBytes, A->InstructionsPerWord);
    });
    const Variable &V = *Worst.Table.Var;
    Finding &F = Context.report(
        Worst.Misses ? Severity::Warning : Severity::Remark, Worst.Walk,
        Worst.In.Unit, &V,
        "a loop of " + quote(Context.Code.kernelName(Worst.In, Worst.Kernel)) +
            " walks up to " + counted(Worst.WalkedBytes, "byte") + " of " +
            quote(V.Name) + ", which " +
            (Worst.Misses ? "thrashes" : "may thrash") + " the constant cache");
    F.ToMove = {&V};
    if (Worst.Misses)
      F.Notes.push_back({F.Where, "by the profile, the kernel has " +
                                      rounded(*Worst.Misses) +
                                      " misses for each instruction"});
    F.Advice.push_back(
        {V.Where, Worst.Misses
                      ? adviseMoving(V, /*PrefersParameter=*/false)
                      : "time the kernel with " + quote(V.Name) +
                            " declared __device__, which can be several times "
                            "faster, or slower; --profile decides"});
  }
}

} // namespace cmem
