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

struct Upload {
  unsigned Unit;
  const HostUse *Use;
};

} // namespace

static std::optional<Reader> readerOf(const Linked &Link,
                                      ArrayRef<Copy> Aliases) {
  std::optional<Reader> Found;
  for (const Copy &C : Aliases) {
    for (const EntryPoint &Entry : Link.Code.pass(C.In).Entries) {
      const DeviceUse *Use = Entry.use(C.Var->Symbol);
      if (Use && Link.isStarted({C.In, &Entry}))
        return Reader{&Entry, Use, true};
      // A header's static kernel is in every unit, and runs in few of them.
      if (Use && !Found && Entry.IsKernel && Entry.Link == Linkage::Strong)
        Found = {&Entry, Use, false};
    }
  }
  return Found;
}

static bool isFilled(const Linked &Link, const Copy &C) {
  const Variable &V = *C.Var;
  // checkSymbolCall has the better message for an upload by a string.
  return !V.isUsers() || V.Form.hasFixedValue() || V.OnDevice.MayBeWritten ||
         Link.Code.Units[C.In.Unit].Mode.Standalone ||
         llvm::any_of(Link.hostUses(C), std::mem_fn(&HostUse::mayFill)) ||
         llvm::any_of(Link.hostOf(C.In.Unit).Calls,
                      [&](const SymbolCall *Call) {
                        return Call->Given == SymbolCall::String &&
                               Call->Symbol == V.Identifier;
                      });
}

/// The uploads to the namesakes of \p C in the other units of its program. With
/// \p OnlyTwins, to those that one line of source declares.
static std::vector<Upload> uploadsToOthers(const Linked &Link, const Copy &C,
                                           bool OnlyTwins) {
  std::vector<Upload> Found;
  for (const Copy &Other : Link.named(C.Var->Symbol))
    if (Other.In.Unit != C.In.Unit &&
        (Other.Var->Where == C.Var->Where || !C.Var->Form.IsDefinition ||
         !Other.Var->Form.IsDefinition ||
         (Link.Code.Build.KnowsRdc && !OnlyTwins)))
      for (const HostUse *Use : Link.hostUses(Other))
        if ((Use->What == HostUse::Upload ||
             (Use->What == HostUse::DeviceAddress && !OnlyTwins)) &&
            Link.Files.areLikelyToMeet(C.In.Unit, Other.In.Unit))
          Found.push_back({Other.In.Unit, Use});
  return Found;
}

static std::string cure(const Codebase &Code, const Copy &C, bool HasUpload) {
  if (!HasUpload && C.Var->Form.IsDefinition)
    return "give it an initialiser, or upload it with cudaMemcpyToSymbol "
           "before the launch";
  if (Code.Units[C.In.Unit].Mode.Relocatable)
    return "declare it 'extern __constant__' in a header, without static, and "
           "define it in one translation unit: this build links device code";
  return "without -rdc=true each translation unit has its own copy, even of an "
         "extern variable: upload it in each one that reads it, or build with "
         "-rdc=true and define it once";
}

/// The host linker keeps one body of an inline function, and that body names
/// the copy of one unit.
static void checkInlineSetter(CheckContext &Context, const Copy &C,
                              const Reader &By) {
  const Linked &Link = Context.Link;
  auto Own =
      llvm::filter_to_vector(Link.hostUses(C), std::mem_fn(&HostUse::mayFill));
  std::vector<Upload> Others = uploadsToOthers(Link, C, /*OnlyTwins=*/true);
  if (Own.empty() || Link.isShareable(C) ||
      !llvm::all_of(Own, [&](const HostUse *Use) {
        return !Use->InlineFunction.empty() &&
               llvm::any_of(Others, [&](const Upload &Other) {
                 return Other.Use->InlineFunction == Use->InlineFunction;
               });
      }))
    return;
  const Variable &V = *C.Var;
  Finding &F = Context.report(
      Severity::Warning, V.Where, C.In.Unit, &V,
      "each translation unit has its own " + quote(V.Name) +
          ", and an inline function that uploads it may fill only one of them");
  F.Notes.push_back({Own.front()->Where,
                     "unless each call is inlined, the linker keeps one "
                     "translation unit's body of this function"});
  F.Kernels.push_back({By.Entry->Name});
  F.Advice.push_back({Own.front()->Where, "make the function static"});
}

/// \p Group is all that one line defines.
static void checkGroup(CheckContext &Context, ArrayRef<Copy> Group) {
  const Linked &Link = Context.Link;
  const Codebase &Code = Context.Code;
  llvm::SetVector<unsigned> Units;
  std::vector<Note> Notes;
  std::vector<KernelShare> Readers;
  const Copy *First = nullptr;
  for (const Copy &C : Group) {
    if (!C.Var->Form.IsDefinition && Link.isShareable(C) &&
        !Code.Units[C.In.Unit].Mode.Relocatable && readerOf(Link, C) &&
        !isFilled(Link, C)) {
      Finding &F = Context.report(
          Severity::Remark, C.Var->Where, C.In.Unit, C.Var,
          "-rdc=true, without which kernels read zeros from the extern " +
              quote(C.Var->Name));
      F.Undecided = Gap::AssumedRdc;
    }
    // The definition speaks for a declaration, and a missing one for itself.
    if (Units.contains(C.In.Unit) ||
        (!C.Var->Form.IsDefinition && Link.isShareable(C)))
      continue;
    std::vector<Copy> Aliases = Link.aliasesOf(C);
    std::optional<Reader> By = readerOf(Link, Aliases);
    if (!By)
      continue;
    if (llvm::any_of(Aliases,
                     [&](const Copy &A) { return isFilled(Link, A); })) {
      checkInlineSetter(Context, C, *By);
      continue;
    }
    // An initial value may be all that is meant, and a loader may fill what has
    // C linkage. An upload to another copy shows that neither is so.
    bool NeedsProof = llvm::any_of(Aliases, [](const Copy &A) {
      return A.Var->Form.IsInitialized || A.Var->Form.IsExternC;
    });
    bool HasHost = By->IsLaunched || llvm::any_of(Aliases, [&](const Copy &A) {
                     return Code.Units[A.In.Unit].Host.HasCode;
                   });
    if (uploadsToOthers(Link, C, NeedsProof).empty() &&
        (NeedsProof || !HasHost))
      continue;
    for (const Copy &A : Aliases)
      for (const EntryPoint &Entry : Code.pass(A.In).Entries)
        if (Entry.use(A.Var->Symbol))
          Readers.push_back({Entry.Name});
    if (std::optional<Gap> Unseen = Link.unseen(C, Question::Fill)) {
      Context.doubt(C.In.Unit, *C.Var, "is ever filled", *Unseen);
      continue;
    }
    First = First ? First : &C;
    Units.insert(C.In.Unit);
    Notes.push_back(
        {By->Use->Where, (By->Entry->IsKernel ? "kernel " : "function ") +
                             quote(By->Entry->Name) + " reads it here"});
    for (const HostUse *Use : Link.hostUses(C))
      if (Use->What == HostUse::Write || Use->What == HostUse::CopyArgument)
        Notes.push_back({Use->Where, "this reaches a stand-in in host memory, "
                                     "not the device's variable"});
  }
  if (!First)
    return;

  const Variable &V = *First->Var;
  std::vector<Upload> Others =
      uploadsToOthers(Link, *First, /*OnlyTwins=*/V.Form.IsInitialized);
  auto Names = llvm::map_to_vector(
      Units, [&](unsigned Unit) { return Context.unitName(Unit); });
  Finding &F = Context.report(
      Severity::Warning, V.Where, Units.getArrayRef(), &V,
      !Others.empty() || !V.Form.IsDefinition
          ? "nothing fills the copy of " + quote(V.Name) + " in " +
                listed(Names) + ", so kernels there read " +
                (V.Form.IsInitialized && !V.Form.IsAllZero ? "its initial value"
                                                           : "zeros")
          : "nothing initialises or uploads " + quote(V.Name) +
                ", so kernels read zeros");
  F.Notes = std::move(Notes);
  F.Kernels = std::move(Readers);
  if (!Others.empty())
    F.Notes.push_back(
        {Others.front().Use->Where, "this fills another copy, the one in " +
                                        Context.unitName(Others.front().Unit)});
  F.Advice.push_back({V.Where, cure(Code, *First, !Others.empty())});
}

void checkUnfilled(CheckContext &Context) {
  for (const auto &[Key, Group] : Context.Link.symbols())
    checkGroup(Context, Group);
}

} // namespace cmem
