//===- Advice.cpp - The cure for a variable's reads -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The measurements behind each piece of advice are in docs/cost.md.
///
//===----------------------------------------------------------------------===//

#include "cmem/Fix/Advice.h"
#include "Move.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Support/Wording.h"
#include <cmath>
#include <set>

namespace cmem {

/// A table with this many divergent reads may repay a copy in each block.
constexpr size_t ManyReads = 4;
constexpr uint64_t SmallTableBytes = 8192;
/// Uniform loads for each instruction, from which a kernel may feel their move.
constexpr double BusyUniformReads = 0.02;

namespace {

class Advisor {
public:
  explicit Advisor(const Linked &Link);
  void advise(std::vector<Finding> &Findings);

private:
  std::optional<Location> fixedReadOf(const Move &M) const;
  const Read *busiestUniformRead(const Move &M) const;
  void explain(Finding &Lead, ArrayRef<Finding *> All, const Move &M);

  const Linked &Link;
  const Codebase &Code;
  /// Reads that unrolling turns into fixed offsets.
  std::map<const Variable *, Location> UnrolledReads;
  /// Those of kernels that have nothing to gain from a variable's move.
  std::map<const Variable *, std::vector<const Read *>> UniformReads;
};

} // namespace

Advisor::Advisor(const Linked &Link) : Link(Link), Code(Link.Code) {
  std::set<Location> Divergent;
  for (const Read &R : Code.Reads)
    if (R.Result != Verdict::Uniform)
      Divergent.insert(R.Where);
  for (const Read &R : Code.Reads)
    if (R.Source != AddressSource::RunTime && !R.Where.File.empty() &&
        !Divergent.count(R.Where))
      UnrolledReads.try_emplace(Code.variableOf(R), R.Where);
  std::set<std::tuple<PassRef, StringRef, StringRef>> Gaining;
  for (const Read &R : Code.Reads)
    if (R.diverges())
      Gaining.insert({R.KernelIn, R.Kernel, R.Symbol});
  for (const Read &R : Code.Reads)
    if (R.Cost && R.Cost->Loads >= BusyUniformReads * R.Cost->Instructions &&
        !Gaining.count({R.KernelIn, R.Kernel, R.Symbol}))
      UniformReads[Code.variableOf(R)].push_back(&R);
}

const Read *Advisor::busiestUniformRead(const Move &M) const {
  const Read *Busiest = nullptr;
  for (const Copy &C : M.Declared)
    if (auto Found = UniformReads.find(C.Var); Found != UniformReads.end())
      for (const Read *R : Found->second)
        if (!Busiest || R->Cost->Loads > Busiest->Cost->Loads)
          Busiest = R;
  return Busiest;
}

std::optional<Location> Advisor::fixedReadOf(const Move &M) const {
  for (const Copy &C : M.Declared) {
    // The compiler puts a const table's value in the code, wherever it lives.
    if (C.Var->Form.hasFixedValue() || C.Var->Input != InputKind::Cuda)
      continue;
    if (!C.Var->OnDevice.FixedReads.empty())
      return C.Var->OnDevice.FixedReads.front();
    if (auto Found = UnrolledReads.find(C.Var); Found != UnrolledReads.end())
      return Found->second;
  }
  return std::nullopt;
}

static void adviseOnShape(Finding &Lead, ArrayRef<Finding *> All,
                          const Location &Where) {
  if (llvm::all_of(All,
                   [](const Finding *F) { return F->Read->BlockShapeCures; }))
    Lead.Advice.push_back({Where, "in a block whose x extent is a multiple of "
                                  "32, the lanes agree on the address, and " +
                                      quote(Lead.Subject) +
                                      " can stay where it is"});
}

/// The buffer is the framework's, so only the members can move.
static void adviseOnFunctor(Finding &Lead, ArrayRef<Finding *> All) {
  std::set<Location> Told;
  for (const Finding *F : All)
    if (const MemberRead *Member = F->Read->Member;
        Member && Told.insert(Member->Declared).second)
      Lead.Advice.push_back(
          {Member->Declared,
           "the functor is copied into the constant " + quote(F->Subject) +
               "; keep the elements of " + quote(Member->Use.Name) +
               " in global memory, and give the functor a 'const T "
               "*__restrict__' or a view of them"});
}

void Advisor::explain(Finding &Lead, ArrayRef<Finding *> All, const Move &M) {
  const Variable &V = *Lead.Var;
  auto Say = [&](const Location &Where, const Twine &Message) {
    Lead.Advice.push_back({Where, Message.str()});
  };
  adviseOnShape(Lead, All, V.Where);
  bool IsClang = Code.Units[Lead.Units.front()].Mode.Rules == Compiler::Clang;
  std::string Moving = adviseMoving(
      V, !IsClang && (M.AddsConst || V.Form.IsConst) ? "__device__ const"
                                                     : "__device__");
  if (Lead.Read->IsStaging) {
    Say(V.Where,
        "one copy costs little beside many lookups; if the block makes few, " +
            Moving);
  } else if (std::optional<Location> Fixed = fixedReadOf(M);
             Fixed && V.isUsers()) {
    Say(*Fixed, quote(V.Name) + " is also read at a fixed offset here, where "
                                "constant memory does best");
    StringRef How = StringRef(Moving).split(" to global memory").second;
    Say(V.Where, "split " + quote(V.Name) +
                     ": leave what is read at fixed offsets, and move what the "
                     "lanes index to global memory" +
                     How);
  } else {
    Say(V.Where, (Lead.Advice.empty() ? "" : "or else ") + Moving);
  }
  if (Lead.Level == Severity::Remark)
    return;
  if (const Read *Uniform = busiestUniformRead(M))
    Say(Uniform->Where.File.empty() ? V.Where : Uniform->Where,
        "the lanes of " + quote(Code.kernelName(*Uniform)) +
            " agree on their reads of it, about " +
            rounded(std::ceil(Uniform->Cost->Loads)) +
            " for each thread, which a move can slow; a second copy would "
            "serve both kernels");
  if (All.size() >= ManyReads && V.Bytes <= SmallTableBytes &&
      Lead.Read->Table.Level == Impact::High)
    Say(V.Where, Twine(All.size()) + " reads of its " +
                     counted(V.Bytes, "byte") +
                     " diverge; if each block makes many lookups, a copy in "
                     "shared memory fits too");
  if (!M.Refusal.empty() &&
      (V.Input == InputKind::Cuda || V.Input == InputKind::Built))
    Say(V.Where, "--fix leaves it: " + M.Refusal);
  assert((M.Refusal.empty() || M.Edits.empty()) && "a refusal has no edits");
  Lead.Rewrite = {Fix::MoveToGlobal,
                  "move " + quote(Lead.Subject) + " to global memory", M.Edits,
                  M.Refusal};
}

void Advisor::advise(std::vector<Finding> &Findings) {
  std::vector<SmallVector<Finding *>> Tables;
  for (ArrayRef<size_t> Group : groupByTable(Findings))
    Tables.push_back(llvm::map_to_vector(
        Group, [&](size_t Index) { return &Findings[Index]; }));

  std::vector<Move> Moves;
  for (ArrayRef<Finding *> All : Tables) {
    const Finding &Lead = *All.front();
    Move &M =
        Moves.emplace_back(Lead.Var ? considerMove(*Lead.Var, Link) : Move());
    if (const Read *Uniform = busiestUniformRead(M);
        Uniform && !Lead.Read->Table.TimeShare && Lead.Read->Table.Cost &&
        Uniform->Cost->Loads > Lead.Read->Table.Turns)
      M.Refusal = quote(Code.kernelName(*Uniform)) +
                  " may lose more than the others gain";
    if (fixedReadOf(M))
      M.Refusal = "it would slow the reads at fixed offsets";
    if (Lead.Level == Severity::Remark)
      M.Refusal = "a remark has no fix";
    if (llvm::any_of(All, [](const Finding *F) { return F->Read->Member; }))
      M.Refusal = "it is a framework's buffer";
  }
  planEdits(Moves, Link);

  for (auto [All, M] : llvm::zip(Tables, Moves)) {
    Finding &Lead = *All.front();
    adviseOnFunctor(Lead, All);
    if (!Lead.Advice.empty())
      continue;
    if (Lead.Var) {
      explain(Lead, All, M);
      continue;
    }
    adviseOnShape(Lead, All, Lead.Where);
    Lead.Advice.push_back(
        {Lead.Where, "put the array in global memory and pass it as a 'const T "
                     "*__restrict__' parameter; use a texture object "
                     "if you need filtering, clamping or 2-D locality"});
  }
}

void adviseOnReads(std::vector<Finding> &Findings, const Linked &Link) {
  Advisor(Link).advise(Findings);
}

} // namespace cmem
