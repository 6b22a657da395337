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
      {V.Where,
       V.isUsers()
           ? "declare it 'extern __constant__' in a header, "
             "and define it in one translation unit"
           : "include this library's header in fewer translation units"});
}

static void reportHostDefinitions(CheckContext &Context) {
  for (unsigned Unit = 0; Unit < Context.Code.Units.size(); ++Unit)
    for (auto [V, File] : Context.Link.hostOf(Unit).Redefined)
      Context
          .report(Severity::Error, V->Where, Unit, V,
                  quote(V->Name) + " is defined in " + Context.unitName(Unit) +
                      " and in " + displayPath(Context.Code.pathOf(File)) +
                      ", which the host linker refuses")
          .Advice.push_back({V->Where,
                             "declare it 'extern __constant__' in a "
                             "header, and define it in one translation unit"});
}

/// nvlink resolves a declaration if any code reads it, launched or not.
static void checkDeclaration(CheckContext &Context, const DeviceLink &Link,
                             const Copy &C) {
  const Variable &V = *C.Var;
  const DeviceUse *Read = nullptr;
  for (const EntryPoint &Entry : Context.Code.pass(C.In).Entries)
    for (const DeviceUse &Use : Entry.Uses)
      if (Use.Symbol == V.Symbol && !Use.IsDead && !Use.IsFolded && !Read)
        Read = &Use;
  if (!Read)
    return;

  const Variable *Defined = nullptr, *Local = nullptr;
  for (PassRef At : Context.Code.passesFor(
           Link.Units, Context.Code.pass(C.In).Targets.back()))
    for (const Variable &Other : Context.Code.pass(At).Variables)
      if (Other.Form.IsDefinition && Other.Link == Linkage::Local)
        Local = Other.Name == V.Name ? &Other : Local;
      else if (Other.Form.IsDefinition && Other.Symbol == V.Symbol)
        Defined = &Other;
  if (Defined && (!V.Bytes || V.Bytes == Defined->Bytes))
    return;
  if (std::optional<Gap> Unseen = Context.Link.unseen(C, Question::Define))
    return Context.doubt(C.In.Unit, V, "has a definition that fits", *Unseen);

  Finding &F = Context.report(
      Severity::Error, V.Where, C.In.Unit, &V,
      Defined
          ? quote(V.Name) + " is declared with " + counted(V.Bytes, "byte") +
                " and defined with " + grouped(Defined->Bytes) + " in " +
                Link.title() + ", which nvlink refuses"
          : "no translation unit of " + Link.title() + " defines " +
                quote(V.Name) + ", which nvlink refuses");
  F.Notes.push_back({Read->Where, "it is read here"});
  if (Defined || Local)
    F.Notes.push_back(
        {(Defined ? Defined : Local)->Where,
         Defined ? "it is defined here"
                 : "other translation units cannot name this definition, "
                   "which is const or static"});
  F.Advice.push_back(
      {V.Where, "declare it 'extern __constant__' in a header, "
                "and define it in one translation unit that includes it"});
}

void checkDuplicate(CheckContext &Context) {
  reportHostDefinitions(Context);
  for (ArrayRef<Copy> Group :
       llvm::make_second_range(Context.Link.byDefinition()))
    for (const Copy &C : Group)
      if (!C.Var->Form.IsDefinition && C.Var->Input == InputKind::Cuda)
        for (unsigned Link : Context.Link.Files.linksOf(C.In.Unit))
          checkDeclaration(Context, Context.Code.Build.Links[Link], C);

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
