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

#include "Checks/Context.h"
#include "Move.h"
#include <set>

namespace cmem {

/// A table with this many divergent reads may repay a copy in each block.
constexpr size_t ManyReads = 4;
constexpr uint64_t SmallTableBytes = 8192;

std::string adviseMoving(const Variable &V, StringRef Declaration) {
  return "move " + quote(V.Name) + " to global memory: declare it " +
         Declaration.str() +
         " and read it with __ldg, or allocate it and pass it as a 'const " +
         V.ElementType +
         " *__restrict__' parameter; use a texture object if you need "
         "filtering, clamping or 2-D locality";
}

namespace {

class Advisor {
public:
  explicit Advisor(const Codebase &Code);
  void advise(std::vector<Finding> &Findings);

private:
  Move considerMove(const Variable &V);
  std::optional<Location> fixedReadOf(const Move &M) const;
  bool canBeConst(const Move &M);
  std::string obstacle(const Move &M);
  void explain(Finding &Lead, ArrayRef<Finding *> All, const Move &M);

  const Codebase &Code;
  Copies Variables;
  /// Reads that unrolling turns into fixed offsets.
  std::map<const Variable *, Location> UnrolledReads;
};

} // namespace

Advisor::Advisor(const Codebase &Code) : Code(Code), Variables(Code) {
  std::set<Location> Divergent;
  for (const Read &R : Code.Reads)
    if (R.Result != Verdict::Uniform)
      Divergent.insert(R.Where);
  for (const Read &R : Code.Reads)
    if (R.Source != AddressSource::RunTime && !R.Where.File.empty() &&
        !Divergent.count(R.Where))
      UnrolledReads.try_emplace(Code.variableOf(R), R.Where);
}

std::optional<Location> Advisor::fixedReadOf(const Move &M) const {
  for (const Copy &C : M.Declared) {
    // The compiler puts a const table's value in the code, wherever it lives.
    if (C.Var->IsConst && C.Var->IsInitialized)
      continue;
    if (!C.Var->FixedReads.empty())
      return C.Var->FixedReads.front();
    if (auto Found = UnrolledReads.find(C.Var); Found != UnrolledReads.end())
      return Found->second;
  }
  return std::nullopt;
}

bool Advisor::canBeConst(const Move &M) {
  return llvm::all_of(M.Declared, [&](const Copy &C) {
    const Variable &V = *C.Var;
    const UnitSummary &U = Code.Units[C.In.Unit];
    // const makes a variable local, and with Clang puts it back in the bank.
    return V.IsInitialized && !V.IsConst && !V.IsAddressed &&
           !V.HoldsPointers && !V.IsExternC && V.Declarations.size() == 1 &&
           V.Link != Linkage::Weak && U.Mode.Rules == Compiler::Nvcc &&
           !U.Mode.Standalone && U.Host.IsExact &&
           Variables.hostUses(C).empty() && !Variables.mayBeUsedUnseen(C) &&
           !Variables.mayBeIncludedUnseen(C) && !Variables.mayBeLookedUp(V);
  });
}

std::string Advisor::obstacle(const Move &M) {
  if (fixedReadOf(M))
    return "it would slow the reads at fixed offsets";
  for (const Copy &C : M.Declared) {
    const Variable &V = *C.Var;
    const UnitSummary &U = Code.Units[C.In.Unit];
    if (V.NeedsConstantSpace)
      return "assembly or an address-space test needs it in constant memory";
    if (U.Mode.Rules == Compiler::Clang && V.IsConst)
      return "Clang keeps a const __device__ table in constant memory; make it "
             "constexpr, or drop the const";
    if (U.State != Status::Analyzed)
      return displayPath(U.File) + " was not fully analysed";
    for (const UnseenName &Name : U.Unseen)
      if (Name.Name == V.Identifier &&
          llvm::any_of(U.Unseen, [&](const UnseenName &Other) {
            return Other.Name == "__constant__" &&
                   Other.Where.File == Name.Where.File &&
                   Name.Where.Line - Other.Where.Line <= 1;
          }))
        return "it is also declared at " + displayLine(Name.Where) +
               ", which the preprocessor skipped";
    if (!Variables.isShareable(C))
      continue;
    if (U.Mode.Relocatable && !Code.IsWhole)
      return "other units may declare it";
    if (U.Mode.Relocatable && !Variables.definitionOf(C).Var->IsDefinition)
      return "its definition is in no analysed unit";
    std::vector<std::string> Unread = Code.Build.Unlisted;
    llvm::append_range(Unread, Code.Build.LeftOut);
    for (const UnitSummary &Other : Code.Units)
      if (Other.State != Status::Analyzed)
        Unread.push_back(Other.File);
    for (const std::string &File : Unread)
      if (Variables.Text.has(File, V.Identifier) &&
          Variables.Text.has(File, "__constant__") &&
          Variables.Text.has(File, "extern"))
        return displayPath(File) + " may declare it, and was not analysed";
  }
  return "";
}

Move Advisor::considerMove(const Variable &V) {
  Move M;
  std::set<const Variable *> Seen;
  // An edit changes all that is declared at its place, in any unit.
  auto AddPlace = [&](const Location &Where) {
    const Copies::ByDefinition &All = Variables.byDefinition();
    for (auto Next = All.lower_bound({Where, ""});
         Next != All.end() && Next->first.first == Where; ++Next)
      for (const Copy &C : Next->second)
        if (Seen.insert(C.Var).second)
          M.Declared.push_back(C);
  };
  AddPlace(V.Where);
  for (size_t Next = 0; Next < M.Declared.size(); ++Next) {
    Copy C = M.Declared[Next];
    for (const Copy &Alias : Variables.aliasesOf(C))
      AddPlace(Alias.Var->Where);
    for (const Copy &Other : Variables.named(C.Var->Symbol))
      for (const Declaration &Theirs : Other.Var->Declarations)
        if (llvm::any_of(C.Var->Declarations, [&](const Declaration &Own) {
              return Own.Name == Theirs.Name;
            }))
          AddPlace(Other.Var->Where);
  }
  M.AddsConst = canBeConst(M);
  M.Refusal = obstacle(M);
  return M;
}

static void adviseOnShape(Finding &Lead, ArrayRef<Finding *> All,
                          const Location &Where) {
  if (llvm::all_of(All,
                   [](const Finding *F) { return F->Read.BlockShapeCures; }))
    Lead.Advice.push_back({Where, "in a block whose x extent is a multiple of "
                                  "32, the lanes agree on the address, and " +
                                      quote(Lead.Subject) +
                                      " can stay where it is"});
}

void Advisor::explain(Finding &Lead, ArrayRef<Finding *> All, const Move &M) {
  const Variable &V = *Lead.Var;
  auto Say = [&](const Location &Where, const Twine &Message) {
    Lead.Advice.push_back({Where, Message.str()});
  };
  adviseOnShape(Lead, All, V.Where);
  bool IsClang = Code.Units[Lead.Units.front()].Mode.Rules == Compiler::Clang;
  std::string Moving = adviseMoving(V, !IsClang && (M.AddsConst || V.IsConst)
                                           ? "__device__ const"
                                           : "__device__");
  if (Lead.Read.IsStaging) {
    Say(V.Where,
        "one copy costs little beside many lookups; if the block makes few, " +
            Moving);
  } else if (std::optional<Location> Fixed = fixedReadOf(M)) {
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
  if (All.size() >= ManyReads && V.Bytes <= SmallTableBytes)
    Say(V.Where, Twine(All.size()) + " reads of its " +
                     counted(V.Bytes, "byte") +
                     " diverge; if each block makes many lookups, a copy in "
                     "shared memory fits too");
  if (!M.Refusal.empty())
    Say(V.Where, "--fix leaves it: " + M.Refusal);
  Lead.Fix = M.Edits;
  Lead.IsMoved = M.Refusal.empty();
}

void Advisor::advise(std::vector<Finding> &Findings) {
  std::map<std::pair<Location, std::string>, std::vector<Finding *>> BySubject;
  for (Finding &F : Findings)
    if (F.Read.Ways)
      BySubject[F.Var ? std::pair(F.Var->Where, F.Var->Identifier)
                      : std::pair(Location{F.Where.File},
                                  F.Function + "/" + F.Subject)]
          .push_back(&F);

  std::vector<Move> Moves;

  for (std::vector<Finding *> &All : llvm::make_second_range(BySubject)) {
    std::stable_partition(All.begin(), All.end(), [](const Finding *F) {
      return F->Level != Severity::Remark;
    });
    const Finding &Lead = *All.front();
    Move &M = Moves.emplace_back(Lead.Var ? considerMove(*Lead.Var) : Move());
    if (Lead.Level == Severity::Remark)
      M.Refusal = "a remark has no fix";
  }
  planEdits(Moves, Variables);

  for (auto [All, M] : llvm::zip(llvm::make_second_range(BySubject), Moves)) {
    Finding &Lead = *All.front();
    if (Lead.Var) {
      explain(Lead, All, M);
      continue;
    }
    adviseOnShape(Lead, All, Lead.Where);
    Lead.Advice.push_back(
        {Lead.Where,
         "put the array in global memory and pass it as a 'const T "
         "*__restrict__' parameter or read it with __ldg; use a texture object "
         "if you need filtering, clamping or 2-D locality"});
  }
}

void adviseOnReads(std::vector<Finding> &Findings, const Codebase &Code) {
  Advisor(Code).advise(Findings);
}

} // namespace cmem
