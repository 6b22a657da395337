//===- Duplicate.cpp - cmem-duplicate -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"

namespace cmem {

static void reportCopies(CheckContext &Context, const Bank &B,
                         ArrayRef<const Slot *> Copies) {
  const Variable &V = *Copies.front()->Var;
  std::vector<unsigned> Units;
  std::vector<std::string> Names;
  uint64_t Wasted = 0;
  for (const Slot *S : Copies) {
    Units.push_back(S->In.Unit);
    Names.push_back(Context.unitName(S->In.Unit));
    Wasted += S == Copies.front() ? 0 : S->Var->Bytes;
  }
  std::string Link = bankName(B, Context.Code);
  bool IsSmall = V.Link != Linkage::Strong &&
                 Wasted < Context.Options[Units.front()].MinWastedBytes;
  Finding &F = Context.report(
      V.Link == Linkage::Strong ? Severity::Error
      : IsSmall                 ? Severity::Remark
                                : Severity::Warning,
      V.Where, Units, &V,
      V.Link == Linkage::Strong
          ? quote(V.Name) + " is defined " + Twine(Copies.size()) +
                " times in " + Link + ", which nvlink refuses"
          : Link + " pays for " + quote(V.Name) + " " + Twine(Copies.size()) +
                " times, which wastes " + counted(Wasted, "byte"));
  F.Notes.push_back(
      {V.Where, "there is one in each of " + listed(Names) +
                    (V.Link == Linkage::Weak
                         ? "; nvlink leaves a hole for each that it merges"
                         : "")});
  for (const Slot *S : Copies)
    if (S->Var->Where != V.Where)
      F.Notes.push_back({S->Var->Where, "it is also defined here"});
  F.Advice.push_back(
      {V.Where, V.isUsers() ? "declare it 'extern __constant__' in a header, "
                              "and define it in one unit"
                            : "include this library's header in fewer units"});
}

static void reportHostDefinitions(CheckContext &Context) {
  for (auto [Unit, U] : llvm::enumerate(Context.Code.Units)) {
    for (const HostUse &Other : U.Host.Definitions) {
      const Variable *V =
          U.Passes.empty() ? nullptr : U.Passes.back().find(Other.Symbol);
      if (V)
        Context
            .report(Severity::Error, V->Where, Unit, V,
                    quote(V->Name) + " is defined in " +
                        Context.unitName(Unit) + " and in " +
                        displayPath(Other.Callee) +
                        ", which the host linker refuses")
            .Advice.push_back({V->Where,
                               "declare it 'extern __constant__' in a "
                               "header, and define it in one unit"});
    }
  }
}

void checkDuplicate(CheckContext &Context) {
  reportHostDefinitions(Context);
  for (const Bank &B : Context.Laid.OfLinks) {
    std::map<std::pair<Location, StringRef>, std::vector<const Slot *>> Same;
    // Static variables of different files may have one name.
    for (const Slot &S : B.First.Slots)
      if (S.Var->From != Origin::Toolkit &&
          (S.Var->Input != InputKind::Built || S.Var->Link != Linkage::Local))
        Same[S.Var->Link == Linkage::Local
                 ? std::pair(S.Var->Where, StringRef(S.Var->Name))
                 : std::pair(Location(), StringRef(S.Var->Symbol))]
            .push_back(&S);
    for (ArrayRef<const Slot *> Copies : llvm::make_second_range(Same))
      if (Copies.front()->In.Unit != Copies.back()->In.Unit)
        reportCopies(Context, B, Copies);
  }
}

} // namespace cmem
