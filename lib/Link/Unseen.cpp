//===- Unseen.cpp - What code that was not analysed may do ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Link/Linked.h"
#include "cmem/Support/Files.h"

using namespace llvm;

namespace cmem {

namespace {

using Reason = std::optional<Gap>;

/// The questions about one copy. No other stage reads a latent gap.
class Inquiry {
public:
  Inquiry(const Linked &Link, const Copy &C)
      : Link(Link), Code(Link.Code), C(C), V(*C.Var), U(Code.Units[C.In.Unit]) {
  }

  Reason use() const;
  Reason hostSide() const;
  Reason include() const;
  Reason distant() const;
  Reason redeclare() const;
  Reason define() const;
  /// Its declarations that the preprocessor skipped.
  std::vector<const Gap *> skipped() const;

private:
  Reason expand(const std::string &Macro, const Declaration &D) const;
  Reason linkInput() const;
  Reason inBuild(function_ref<bool(const Gap &)> Holds) const;
  Reason inProgram(Gap::Kind What) const;

  const Linked &Link;
  const Codebase &Code;
  const Copy &C;
  const Variable &V;
  const UnitSummary &U;
};

} // namespace

static Reason reason(const Gap *G) { return G ? Reason(*G) : std::nullopt; }

static Gap because(const Twine &Message) {
  return {Gap::OtherUnits, {}, Message.str()};
}

Reason Inquiry::inBuild(function_ref<bool(const Gap &)> Holds) const {
  for (const Gap &G : concat<const Gap>(Link.gaps(), Code.Build.Gaps))
    if (Holds(G))
      return G;
  return std::nullopt;
}

/// A gap that names the variable, in a file that may be in its program.
Reason Inquiry::inProgram(Gap::Kind What) const {
  return inBuild([&](const Gap &G) {
    return G.What == What && G.names(V.Identifier) &&
           Link.Files.mayMeet(C.In.Unit, G.Where.File);
  });
}

Reason Inquiry::linkInput() const {
  for (unsigned Index : Link.Files.linksOf(C.In.Unit))
    if (!Code.Build.Links[Index].Gaps.empty())
      return Code.Build.Links[Index].Gaps.front();
  return std::nullopt;
}

Reason Inquiry::use() const {
  for (const Copy &Alias : Link.aliasesOf(C)) {
    const UnitSummary &Own = Code.Units[Alias.In.Unit];
    if (const Gap *Found =
            Own.fault() ? Own.fault()
                        : findGap(Own.Gaps, Gap::SkippedUse, V.Identifier))
      return *Found;
  }
  if (Reason Found = inProgram(Gap::Lookup); Found || !Link.isShareable(C))
    return Found;
  if (U.Mode.Relocatable && Link.Files.linksOf(C.In.Unit).empty())
    return because("no link is known that would show all who use it");
  if (Reason Found = linkInput())
    return Found;
  for (auto [Index, Other] : enumerate(Code.Units))
    if (Link.Files.mayShareLink(C.In.Unit, Index))
      for (const Gap *Found :
           {Other.fault(), findGap(Other.Gaps, Gap::ExternalUse, V.Identifier),
            findGap(Other.Gaps, Gap::Skipped, V.Identifier)})
        if (Found)
          return *Found;
  return Link.seesAllUnits() ? inProgram(Gap::ExternalUse)
                             : *findGap(Code.Build.Gaps, Gap::OtherUnits);
}

Reason Inquiry::hostSide() const {
  for (const Copy &Alias : Link.aliasesOf(C))
    if (const Gap *Found =
            findGap(Code.Units[Alias.In.Unit].Gaps, Gap::HostSide))
      return *Found;
  return std::nullopt;
}

Reason Inquiry::include() const {
  if (Reason Found = inBuild([&](const Gap &G) {
        return G.What == Gap::Includer && G.Subject == V.Where.File &&
               G.names(V.Identifier);
      });
      Found || V.Where.File == U.File)
    return Found;
  for (const UnitSummary &Other : Code.Units)
    if (Other.status() == Status::Failed ||
        (Other.fault() && Other.includes(V.Where.File)))
      return *Other.fault();
  return reason(findGap(Code.Build.Gaps, Gap::OtherUnits));
}

Reason Inquiry::distant() const {
  return inBuild([&](const Gap &G) {
    if (G.What == Gap::Includer || G.What == Gap::DistantIncluder)
      return G.Subject.empty() || G.Subject == V.Where.File;
    return G.What == Gap::DistantUse && G.names(V.Identifier);
  });
}

/// Why a use of \p Macro, which holds the qualifier of \p D, may be unknown.
Reason Inquiry::expand(const std::string &Macro, const Declaration &D) const {
  for (const UnitSummary &Other : Code.Units) {
    if (Other.status() == Status::Failed ||
        (Other.fault() && Other.includes(D.Keyword.File)))
      return because(displayPath(Other.File) +
                     " was not fully analysed, and may use " + Macro);
    if (const Gap *Skipped = findGap(Other.Gaps, Gap::SkippedUse, Macro);
        Skipped && Other.includes(D.Keyword.File))
      return because(Macro + " is also used after " +
                     displayLine(Skipped->Where) +
                     ", in code that the preprocessor skipped");
  }
  if (!Link.seesAllUnits() && D.Keyword.File != U.File)
    return because("other units may use " + Macro);
  return reason(findGap(Code.Build.Gaps, Gap::Redeclared, Macro));
}

std::vector<const Gap *> Inquiry::skipped() const {
  std::vector<const Gap *> Found;
  for (auto [Index, Other] : enumerate(Code.Units))
    for (const Gap &G : Other.Gaps)
      if (G.What == Gap::Skipped && G.names(V.Identifier) &&
          (Index == C.In.Unit ||
           (Link.isShareable(C) && (Link.Files.mayMeet(C.In.Unit, Index) ||
                                    U.includes(G.Where.File)))))
        Found.push_back(&G);
  return Found;
}

Reason Inquiry::redeclare() const {
  if (U.fault())
    return because(displayPath(U.File) + " was not fully analysed");
  if (const Gap *Macro = findGap(U.Gaps, Gap::QualifierMacro))
    return *Macro;
  for (const Declaration &D : V.Declarations) {
    if (Reason Found = inBuild([&](const Gap &G) {
          return G.What == Gap::QualifierMacro &&
                 (D.Name.File == G.Subject || D.Keyword.File == G.Subject);
        }))
      return Found;
    for (const std::string &Macro : D.Macros)
      if (Reason Found = expand(Macro, D))
        return Found;
  }

  for (const Gap *Skipped : skipped())
    if (!Skipped->IsSoleKeyword)
      return because("it is also declared at " + displayLine(Skipped->Where) +
                     ", which the preprocessor skipped");
  if (!Link.isShareable(C))
    return std::nullopt;
  if (U.Mode.Relocatable && !Link.seesAllUnits())
    return because("other units may declare it");
  if (U.Mode.Relocatable && !Link.definitionOf(C).Var->Form.IsDefinition)
    return because("its definition is in no analysed unit");
  for (const UnitSummary &Other : Code.Units)
    if (Other.isBuilt() && binary_search(Other.Imports, V.Identifier))
      return because(displayPath(Other.File) + " uses it, and is built code");
  if (Reason Input = linkInput())
    return because(Input->Message + ", and may declare it");
  return inProgram(Gap::Redeclared);
}

Reason Inquiry::define() const {
  if (Reason Input = linkInput())
    return Input;
  for (unsigned Index : Link.Files.linksOf(C.In.Unit)) {
    const DeviceLink &Own = Code.Build.Links[Index];
    bool HasMain = false;
    for (unsigned Member : Own.Units) {
      const UnitSummary &Other = Code.Units[Member];
      HasMain |= binary_search(Other.Defines, "main");
      for (const Gap *Found :
           {Other.fault(), findGap(Other.Gaps, Gap::Skipped, V.Identifier),
            findGap(Other.Gaps, Gap::AssumedFlags)})
        if (Found)
          return *Found;
    }
    // That link has the files which the user named, and perhaps no more.
    if (Own.Name != UnnamedLink)
      continue;
    if (Reason Found = inProgram(Gap::Redeclared))
      return Found;
    if (!HasMain)
      return because("no unit has main, so the link may take more");
  }
  return std::nullopt;
}

std::vector<Location> Linked::skippedKeywords(const Copy &C) const {
  std::vector<Location> Keywords;
  for (const Gap *Skipped : Inquiry(*this, C).skipped())
    if (Skipped->IsSoleKeyword)
      Keywords.push_back(Skipped->Where);
  return Keywords;
}

bool Linked::seesAllUnits() const {
  return !findGap(Code.Build.Gaps, Gap::OtherUnits);
}

std::optional<Gap> Linked::unseen(const Copy &C, Question What) const {
  using I = Inquiry;
  auto First = [Own = I(*this, C)](ArrayRef<Reason (I::*)() const> Parts) {
    Reason Found;
    for (auto Part : Parts)
      Found = Found ? Found : (Own.*Part)();
    return Found;
  };
  switch (What) {
  case Question::Use:
    return First({&I::use});
  case Question::Fill:
    return First({&I::use, &I::hostSide});
  case Question::Include:
    return First({&I::include});
  case Question::Write:
    return First({&I::use, &I::hostSide, &I::include, &I::distant});
  case Question::Redeclare:
    return First({&I::redeclare});
  case Question::Define:
    return First({&I::define});
  }
  llvm_unreachable("each question has a case");
}

std::optional<Gap> Linked::unseen(unsigned Unit, const Signature &Kernel,
                                  const KernelParameter &Parameter) const {
  const UnitSummary &U = Code.Units[Unit];
  if (U.fault())
    return because(displayPath(U.File) + " was not fully analysed");
  for (const Gap &G : U.Gaps)
    if (G.What == Gap::SkippedUse &&
        (G.names(Kernel.Identifier) ||
         (G.names(Parameter.Name) && G.Where.File == Kernel.Where.File &&
          Kernel.Where.Line <= G.Where.Line &&
          G.Where.Line <= Kernel.LastLine)))
      return G;
  return std::nullopt;
}

} // namespace cmem
