//===- Advice.cpp - One cure for each table, and its fix ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The measurements behind each piece of advice are in docs/memory.md.
///
//===----------------------------------------------------------------------===//

#include "cmem/Fix/Advice.h"
#include "Cure.h"
#include "Generic.h"
#include "cmem/Checks/Checks.h"
#include "cmem/Support/Wording.h"
#include <cmath>
#include <set>

namespace cmem {

namespace {

/// A variable, or a parameter, that findings ask to take out of the bank.
struct Table {
  /// Those about its divergent reads, worst first. May be empty.
  SmallVector<Finding *> Reads;
  /// The others, which want nothing but its move.
  SmallVector<Finding *> Movers;
  Symptoms Shown;
  /// If its reads are rewritten, and it stays.
  std::optional<Fix> InPlace;
};

} // namespace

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

static std::string kernelOf(const Traffic &T, const Codebase &Code) {
  return quote(Code.kernelName(T.In, T.Kernel));
}

/// Refuses the move \p M where it would not be the best, or could slow a
/// kernel.
static void choose(Table &P, Move &M, const Linked &Link) {
  P.Shown = examine(M, Link);
  // A program that does not fit cannot get slower.
  if (llvm::any_of(P.Movers, std::mem_fn(&Finding::IsOverflow)) ||
      M.Declared.empty())
    return;
  bool IsConst = M.Declared.front().Var->Form.IsConst;
  M.NeedsConst = P.Shown.BetweenStores && !IsConst;
  if (!P.Movers.empty())
    return;
  const Finding &Lead = *P.Reads.front();
  if (llvm::any_of(P.Reads, [](const Finding *F) { return F->Read->Member; })) {
    M.Refusal = "it is a framework's buffer";
    return;
  }
  if (Lead.Level == Severity::Remark) {
    M.Refusal = "a remark has no fix";
    return;
  }
  if (!P.Shown.Mixed || Lead.Var->Input != InputKind::Cuda ||
      !Lead.Var->isUsers())
    return;
  auto Costly = llvm::filter_to_vector(
      P.Reads, [](const Finding *F) { return F->Level != Severity::Remark; });
  Fix Generic = loadGenerically(Costly, M.Declared, Link.Code);
  bool IsHigh = Lead.Read->Table.Level == Impact::High;
  if (P.Shown.BetweenStores)
    Generic.Refusal =
        "a generic load might alias the kernel's output, and add stores";
  else if (!IsHigh)
    Generic.Refusal = "its divergent reads cost too little to be rewritten";
  // A small gain does not make up for the uniform reads that a move slows.
  if (Generic.Refusal.empty() || P.Shown.Harmed || !IsHigh) {
    M.Refusal = "it would slow " + kernelOf(*P.Shown.Mixed, Link.Code);
    if (!Generic.Refusal.empty())
      Generic.Refusal = "a move may slow " +
                        kernelOf(*P.Shown.Mixed, Link.Code) + ", and " +
                        Generic.Refusal;
    P.InPlace = std::move(Generic);
  }
}

/// The one line that says what to do about \p P's divergent reads.
static std::string recommend(const Table &P, const Move &M,
                             const Codebase &Code) {
  const Finding &Lead = *P.Reads.front();
  const Variable &V = *Lead.Var;
  const Symptoms &Shown = P.Shown;
  bool IsClang = Code.Units[Lead.Units.front()].Mode.Rules == Compiler::Clang;
  StringRef Declaration = !IsClang && (M.AddsConst || V.Form.IsConst)
                              ? "__device__ const"
                              : "__device__";
  std::string Moving = adviseMoving(V, Shown.IsSizedAtRunTime, Declaration);
  if (Lead.Read->IsStaging)
    return "one copy costs little beside many lookups; if the block makes "
           "few, " +
           Moving;
  if (V.Input != InputKind::Cuda || !V.isUsers())
    return Moving;
  if (M.NeedsConst && (!M.AddsConst || P.InPlace))
    return "allocate " + quote(V.Name) + " and pass it as " +
           quote(restrictParameter(V)) + ", since " +
           kernelOf(*Shown.BetweenStores, Code) +
           " reads it between stores that a __device__ table might alias";
  std::string Part = indexedPart(P.Reads, M.Declared);
  if (P.InPlace)
    return "leave " + quote(V.Name) + " in constant memory, where " +
           kernelOf(*Shown.Mixed, Code) + " makes about " +
           counted(uint64_t(std::min(std::ceil(Shown.Mixed->FixedLoads +
                                               Shown.Mixed->UniformLoads),
                                     1e18)),
                   "uniform read") +
           " of it, and index " + (Part == V.Name ? "it" : quote(Part)) +
           " by a generic load";
  if (Part != V.Name)
    Moving += "; the lanes index only " + quote(Part);
  if (Shown.IsFiltered)
    return "read " + quote(V.Name) +
           " through a texture object, which clamps and interpolates for you; "
           "or " +
           Moving;
  if (Shown.IsSizedAtRunTime)
    return "its upload is sized at run time, so " + Moving;
  if (Shown.Busy && Lead.Read->Table.Level == Impact::High)
    return Moving +
           "; then try a copy in shared memory, since a block makes about " +
           rounded(Shown.Busy->DivergentLoads * Shown.Busy->Threads) +
           " lookups in its " + counted(V.Bytes, "byte");
  return Moving;
}

static void sayRefusal(Finding &F, const Variable &V, StringRef Why) {
  if (V.Input == InputKind::Cuda || V.Input == InputKind::Built)
    F.Advice.push_back(
        {V.Where, ("--fix leaves " +
                   (&V == F.Var && F.ToMove.size() < 2 ? "it" : quote(V.Name)) +
                   ": " + Why)
                      .str()});
}

static Fix asFix(const Move &M, StringRef Name) {
  assert((M.Refusal.empty() || M.Edits.empty()) && "a refusal has no edits");
  return {Fix::MoveToGlobal, "move " + quote(Name) + " to global memory",
          M.Edits, M.Refusal};
}

static void adviseOnTable(const Table &P, const Move &M, const Codebase &Code) {
  Finding &Lead = *P.Reads.front();
  adviseOnFunctor(Lead, P.Reads);
  if (!Lead.Advice.empty())
    return;
  const Location &Where = Lead.Var ? Lead.Var->Where : Lead.Where;
  adviseOnShape(Lead, P.Reads, Where);
  Lead.Advice.push_back(
      {Where,
       (Lead.Advice.empty() ? "" : "or else ") +
           (Lead.Var ? recommend(P, M, Code)
                     : "put the array in global memory, and pass it as a "
                       "'const T *__restrict__' parameter")});
  if (!Lead.Var || (Lead.Level == Severity::Remark && P.Movers.empty()))
    return;
  Lead.Rewrite = P.InPlace.value_or(asFix(M, Lead.Subject));
  if (!Lead.Rewrite.Refusal.empty()) {
    Lead.Rewrite.Edits.clear();
    return sayRefusal(Lead, *Lead.Var, Lead.Rewrite.Refusal);
  }
  for (Finding *F : P.Reads)
    F->IsFixable = !P.InPlace || F->Level != Severity::Remark;
}

/// Gives the findings that want \p P moved its edits, unless a read has them.
static void adviseMovers(const Table &P, const Move &M) {
  const Variable &V = *M.Declared.front().Var;
  for (Finding *F : P.Movers) {
    F->IsFixable &= M.Refusal.empty();
    if (!M.Refusal.empty())
      sayRefusal(*F, V, M.Refusal);
  }
  if (P.Movers.empty() || !P.Reads.empty() || !M.Refusal.empty())
    return;
  Fix &Sum = P.Movers.front()->Rewrite;
  Sum.Title = Sum.What == Fix::None
                  ? asFix(M, V.Name).Title
                  : "move the largest variables to global memory";
  Sum.What = Fix::MoveToGlobal;
  Sum.Variables = Sum.Edits.empty() ? 1 : Sum.Variables + 1;
  llvm::append_range(Sum.Edits, M.Edits);
}

/// Functions that follow one declaration are one insertion.
static void joinInsertions(std::vector<Finding> &Findings) {
  std::map<Location, Edit *> First;
  for (Finding &F : Findings)
    for (Edit &E : F.Rewrite.Edits)
      if (F.Rewrite.makes(Fix::GenericLoad) && !E.Length)
        if (auto [Known, IsNew] = First.try_emplace(E.Where, &E); !IsNew)
          Known->second->Text += std::exchange(E.Text, "");
  for (Finding &F : Findings)
    llvm::erase_if(F.Rewrite.Edits,
                   [](const Edit &E) { return !E.Length && E.Text.empty(); });
}

void adviseOnReads(std::vector<Finding> &Findings, const Linked &Link) {
  std::vector<Table> Tables;
  std::vector<Move> Moves;
  // By each variable of a move.
  std::map<const Variable *, size_t> Numbers;
  auto TableOf = [&](const Variable *V) -> Table & {
    if (auto Known = Numbers.find(V); Known != Numbers.end())
      return Tables[Known->second];
    Moves.push_back(V ? considerMove(*V, Link) : Move());
    for (const Copy &C : Moves.back().Declared)
      Numbers.try_emplace(C.Var, Tables.size());
    return Tables.emplace_back();
  };
  for (ArrayRef<size_t> Group : groupByTable(Findings)) {
    Table &P = TableOf(Findings[Group.front()].Var);
    for (size_t Index : Group)
      P.Reads.push_back(&Findings[Index]);
  }
  for (Finding &F : Findings) {
    if (F.Level == Severity::Remark || F.ToMove.empty())
      continue;
    F.IsFixable = true;
    for (const Variable *V : F.ToMove)
      TableOf(V).Movers.push_back(&F);
  }
  for (auto [P, M] : llvm::zip_equal(Tables, Moves))
    choose(P, M, Link);
  planEdits(Moves, Link);
  for (auto [P, M] : llvm::zip_equal(Tables, Moves)) {
    if (!P.Reads.empty())
      adviseOnTable(P, M, Link.Code);
    if (!P.Movers.empty())
      adviseMovers(P, M);
  }
  joinInsertions(Findings);
}

} // namespace cmem
