//===- Safety.cpp - Whether a move keeps the program's meaning ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Move.h"
#include "cmem/Support/Files.h"
#include <set>

namespace cmem {

static bool canBeConst(const Copy &C, const Codebase &Code,
                       const Copies &Variables) {
  const Variable &V = *C.Var;
  const UnitSummary &U = Code.Units[C.In.Unit];
  // Zeros are there to be replaced. A unit that launches nothing may be a
  // module, whose loader fills the variable by its name.
  if ((V.Form.IsDefinition && V.Form.IsAllZero) ||
      (V.Link != Linkage::Local &&
       llvm::none_of(Variables.aliasesOf(C), [&](const Copy &Alias) {
         return !Code.Units[Alias.In.Unit].Host.Launches.empty();
       })))
    return false;
  // With Clang, const puts it back in the bank.
  if (V.Hazards.ForbidsConst || V.Form.HoldsPointers || V.Form.IsExternC ||
      V.Link == Linkage::Weak || U.Mode.Rules != Compiler::Nvcc ||
      U.Mode.Standalone)
    return false;
  return Variables.hostUses(C).empty() && !Variables.unseenUse(C) &&
         !Variables.unseenCopy(C) && !findGap(U.Gaps, Gap::HostSide) &&
         llvm::none_of(Code.Build.Gaps, [&](const Gap &G) {
           if (G.What == Gap::Includer || G.What == Gap::DistantIncluder)
             return G.Subject.empty() || G.Subject == V.Where.File;
           return G.What == Gap::DistantUse && G.names(V.Identifier);
         });
}

/// Why a use of \p Macro may be unknown, if it may.
static std::string unseenExpansion(const std::string &Macro,
                                   const Declaration &D, const Codebase &Code) {
  for (const UnitSummary &U : Code.Units) {
    if (U.status() == Status::Failed ||
        (U.fault() && U.includes(D.Keyword.File)))
      return displayPath(U.File) + " was not fully analysed, and may use " +
             Macro;
    if (const Gap *Skipped = findGap(U.Gaps, Gap::SkippedUse, Macro);
        Skipped && U.includes(D.Keyword.File))
      return Macro + " is also used after " + displayLine(Skipped->Where) +
             ", in code that the preprocessor skipped";
  }
  if (findGap(Code.Build.Gaps, Gap::OtherUnits) &&
      D.Keyword.File != Code.Units.front().File)
    return "other units may use " + Macro;
  const Gap *Elsewhere = findGap(Code.Build.Gaps, Gap::Redeclared, Macro);
  return Elsewhere ? Elsewhere->Message : "";
}

static std::string obstacle(const Copy &C, const Codebase &Code,
                            const Copies &Variables) {
  const Variable &V = *C.Var;
  const UnitSummary &U = Code.Units[C.In.Unit];
  if (U.Mode.Input != InputKind::Cuda)
    return U.isBuilt() ? displayPath(U.File) + " defines it, and is built code"
                       : "it edits only CUDA source";
  if (V.Hazards.NeedsConstantSpace)
    return "assembly or an address-space test needs it in constant memory";
  if (U.Mode.Rules == Compiler::Clang && V.Form.IsConst)
    return "Clang keeps a const __device__ table in constant memory; make it "
           "constexpr, or drop the const";
  if (U.fault())
    return displayPath(U.File) + " was not fully analysed";
  if (const Gap *Macro = findGap(U.Gaps, Gap::QualifierMacro))
    return Macro->Message;
  for (const Gap &G : Code.Build.Gaps)
    if (G.What == Gap::QualifierMacro &&
        llvm::any_of(V.Declarations, [&](const Declaration &D) {
          return D.Name.File == G.Subject || D.Keyword.File == G.Subject;
        }))
      return G.Message;
  for (const Declaration &D : V.Declarations)
    for (const std::string &Macro : D.Macros)
      if (std::string Why = unseenExpansion(Macro, D, Code); !Why.empty())
        return Why;

  bool IsShareable = Variables.isShareable(C);
  for (const UnitSummary &Other : IsShareable ? ArrayRef(Code.Units) : U)
    if (const Gap *Skipped = findGap(Other.Gaps, Gap::Skipped, V.Identifier))
      return "it is also declared at " + displayLine(Skipped->Where) +
             ", which the preprocessor skipped";
  if (!IsShareable)
    return "";
  if (U.Mode.Relocatable && findGap(Code.Build.Gaps, Gap::OtherUnits))
    return "other units may declare it";
  if (U.Mode.Relocatable && !Variables.definitionOf(C).Var->Form.IsDefinition)
    return "its definition is in no analysed unit";
  for (const UnitSummary &Other : Code.Units)
    if (Other.isBuilt() && llvm::binary_search(Other.Imports, V.Identifier))
      return displayPath(Other.File) + " uses it, and is built code";
  for (const DeviceLink &Link : Code.Build.Links)
    if (!Link.Gaps.empty() && llvm::is_contained(Link.Units, C.In.Unit))
      return Link.Gaps.front().Message + ", and may declare it";
  const Gap *Declared = findGap(Code.Build.Gaps, Gap::Redeclared, V.Identifier);
  return Declared ? Declared->Message : "";
}

Move considerMove(const Variable &V, const Codebase &Code,
                  const Copies &Variables) {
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

  // Without an initialiser somewhere, a const table could not be defined.
  M.AddsConst = llvm::any_of(
      M.Declared, [](const Copy &C) { return C.Var->Form.IsInitialized; });
  for (const Copy &C : M.Declared) {
    M.AddsConst &= canBeConst(C, Code, Variables);
    M.AddsExtern |= C.Var->Link == Linkage::Strong &&
                    (Code.Units[C.In.Unit].Mode.Relocatable ||
                     C.Var->Declarations.size() > 1);
    if (M.Refusal.empty())
      M.Refusal = obstacle(C, Code, Variables);
  }
  return M;
}

} // namespace cmem
