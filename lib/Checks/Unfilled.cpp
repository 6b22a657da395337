//===- Unfilled.cpp - cmem-unfilled ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"

namespace cmem {

namespace {

struct Reader {
  const EntryPoint *Entry;
  const DeviceUse *Use;
  bool IsLaunched;
};

class UnfilledCheck {
public:
  explicit UnfilledCheck(CheckContext &Context);
  void check(ArrayRef<Copy> Group);

private:
  std::optional<Reader> readerOf(ArrayRef<Copy> Aliases) const;
  bool mayBeFilled(const Copy &C);
  std::optional<std::pair<unsigned, const HostUse *>>
  uploadToOther(const Copy &C) const;
  std::string cure(const Copy &C, bool HasUpload) const;

  CheckContext &Context;
  const Codebase &Code;
  /// Symbols that any unit launches or calls outside itself.
  llvm::StringSet<> Started;
};

} // namespace

UnfilledCheck::UnfilledCheck(CheckContext &Context)
    : Context(Context), Code(Context.Code) {
  for (const UnitSummary &U : Code.Units) {
    Started.insert_range(U.Host.ExternalKernels);
    for (const DevicePass &Pass : U.Passes)
      for (const EntryPoint &Entry : Pass.Entries)
        Started.insert_range(Entry.Calls);
  }
}

std::optional<Reader> UnfilledCheck::readerOf(ArrayRef<Copy> Aliases) const {
  std::optional<Reader> Found;
  for (const Copy &C : Aliases) {
    for (const EntryPoint &Entry : Code.pass(C.In).Entries) {
      auto Use = llvm::find_if(Entry.Uses, [&](const DeviceUse &U) {
        return U.Symbol == C.Var->Symbol;
      });
      if (Use == Entry.Uses.end())
        continue;
      if (llvm::any_of(
              Code.Units[C.In.Unit].Host.Launches,
              [&](const Launch &L) { return L.Kernel == Entry.Symbol; }) ||
          (Entry.Link == Linkage::Strong && Started.contains(Entry.Symbol)))
        return Reader{&Entry, &*Use, true};
      // A header's static kernel is in every unit, and runs in few of them.
      if (!Found && Entry.IsKernel && Entry.Link == Linkage::Strong)
        Found = {&Entry, &*Use, false};
    }
  }
  return Found;
}

static bool fills(const HostUse *Use) {
  return llvm::is_contained(
      {HostUse::Upload, HostUse::DeviceAddress, HostUse::Escape}, Use->What);
}

bool UnfilledCheck::mayBeFilled(const Copy &C) {
  const UnitSummary &U = Code.Units[C.In.Unit];
  const Variable &V = *C.Var;
  // checkSymbolCall has the better message for an upload by a string.
  return V.Form.IsInitialized || V.Form.IsExternC || !V.isUsers() ||
         U.Mode.Standalone ||
         llvm::any_of(Context.Variables.hostUses(C), fills) ||
         llvm::any_of(U.Host.Calls, [&](const SymbolCall &Call) {
           return Call.Given == SymbolCall::String &&
                  Call.Symbol == V.Identifier;
         });
}

std::optional<std::pair<unsigned, const HostUse *>>
UnfilledCheck::uploadToOther(const Copy &C) const {
  for (const Copy &Other : Context.Variables.named(C.Var->Symbol))
    // Unrelated programs in one tree use the same names.
    if (Other.Var->Where == C.Var->Where || !C.Var->Form.IsDefinition ||
        !Other.Var->Form.IsDefinition || Code.Build.KnowsRdc)
      for (const HostUse *Use : Context.Variables.hostUses(Other))
        if (Use->What == HostUse::Upload || Use->What == HostUse::DeviceAddress)
          return std::pair(Other.In.Unit, Use);
  return std::nullopt;
}

std::string UnfilledCheck::cure(const Copy &C, bool HasUpload) const {
  if (!HasUpload && C.Var->Form.IsDefinition)
    return "give it an initialiser, or upload it with cudaMemcpyToSymbol "
           "before the launch";
  if (Code.Units[C.In.Unit].Mode.Relocatable)
    return "declare it 'extern __constant__' in a header, without static, and "
           "define it in one unit: this build links device code";
  return "without -rdc=true each unit has its own copy, even of an extern "
         "variable: upload it in each unit that reads it, or build with "
         "-rdc=true and define it once";
}

void UnfilledCheck::check(ArrayRef<Copy> Group) {
  llvm::SetVector<unsigned> Units;
  std::vector<Note> Notes;
  std::vector<KernelShare> Readers;
  const Copy *First = nullptr;
  for (const Copy &C : Group) {
    // The definition speaks for a declaration, and a missing one for itself.
    if (Units.contains(C.In.Unit) ||
        (!C.Var->Form.IsDefinition && Context.Variables.isShareable(C)))
      continue;
    std::vector<Copy> Aliases = Context.Variables.aliasesOf(C);
    std::optional<Reader> By = readerOf(Aliases);
    if (!By ||
        llvm::any_of(Aliases, [&](const Copy &A) { return mayBeFilled(A); }))
      continue;
    bool HasHost = By->IsLaunched || uploadToOther(C) ||
                   llvm::any_of(Aliases, [&](const Copy &A) {
                     return Code.Units[A.In.Unit].Host.HasCode;
                   });
    if (!HasHost)
      continue;
    const Gap *Unseen = Context.Variables.unseenUse(C);
    for (const Copy &A : Aliases) {
      if (!Unseen)
        Unseen = findGap(Code.Units[A.In.Unit].Gaps, Gap::HostSide);
      for (const EntryPoint &Entry : Code.pass(A.In).Entries)
        if (llvm::any_of(Entry.Uses, [&](const DeviceUse &U) {
              return U.Symbol == A.Var->Symbol;
            }))
          Readers.push_back({Entry.Name});
    }
    if (Unseen) {
      Context.doubt(C.In.Unit, *C.Var, "is ever filled", *Unseen);
      continue;
    }
    First = First ? First : &C;
    Units.insert(C.In.Unit);
    Notes.push_back(
        {By->Use->Where, (By->Entry->IsKernel ? "kernel " : "function ") +
                             quote(By->Entry->Name) + " reads it here"});
    for (const HostUse *Use : Context.Variables.hostUses(C))
      if (Use->What == HostUse::Write || Use->What == HostUse::CopyArgument)
        Notes.push_back({Use->Where, "this reaches a stand-in in host memory, "
                                     "not the device's variable"});
  }
  if (!First)
    return;

  const Variable &V = *First->Var;
  auto Upload = uploadToOther(*First);
  std::vector<std::string> Names;
  for (unsigned Unit : Units)
    Names.push_back(Context.unitName(Unit));
  Finding &F = Context.report(
      Severity::Warning, V.Where, Units.getArrayRef(), &V,
      Upload || !V.Form.IsDefinition
          ? "nothing fills the copy of " + quote(V.Name) + " in " +
                listed(Names) + ", so kernels there read zeros"
          : "nothing initialises or uploads " + quote(V.Name) +
                ", so kernels read zeros");
  F.Notes = std::move(Notes);
  F.Kernels = std::move(Readers);
  if (Upload)
    F.Notes.push_back(
        {Upload->second->Where, "this fills another copy, the one in " +
                                    Context.unitName(Upload->first)});
  F.Advice.push_back({V.Where, cure(*First, Upload.has_value())});
}

void checkUnfilled(CheckContext &Context) {
  UnfilledCheck Check(Context);
  for (ArrayRef<Copy> Group :
       llvm::make_second_range(Context.Variables.byDefinition()))
    Check.check(Group);
}

} // namespace cmem
