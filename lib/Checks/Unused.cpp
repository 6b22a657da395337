//===- Unused.cpp - cmem-unused -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"
#include <set>

namespace cmem {

/// Whether anything but a read in device code needs \p C.
static bool isHeld(CheckContext &Context, const Copy &C) {
  return C.Var->OnDevice.IsHeldByGlobal || C.Var->Hazards.NeedsConstantSpace ||
         !C.Var->isUsers() ||
         llvm::any_of(Context.Code.pass(C.In).Variables,
                      [&](const Variable &Holder) {
                        return llvm::is_contained(Holder.PointsTo,
                                                  C.Var->Symbol);
                      }) ||
         llvm::any_of(Context.Link.hostUses(C), [](const HostUse *Use) {
           return llvm::is_contained({HostUse::DeviceAddress, HostUse::Escape,
                                      HostUse::KernelArgument},
                                     Use->What);
         });
}

/// The bank that gains most, and how much, with the padding that goes too.
static std::pair<const Bank *, uint64_t> roomFreed(const Banks &Laid,
                                                   const Variable &V) {
  std::pair<const Bank *, uint64_t> Best = {nullptr, 0};
  auto IsIt = [&](const Slot &S) {
    return S.Var->Where == V.Where && S.Var->Name == V.Name;
  };
  for (const Bank *B : Laid.real()) {
    if (llvm::none_of(B->First.Slots, IsIt))
      continue;
    std::vector<Slot> Rest = B->First.Slots;
    llvm::erase_if(Rest, IsIt);
    uint64_t Freed = B->First.Bytes - placeInOrder(std::move(Rest)).Bytes;
    if (!Best.first || Freed > Best.second)
      Best = {B, Freed};
  }
  return Best;
}

/// From here on, a header's tables are worth a word in a unit that reads none.
constexpr uint64_t LargeTableBytes = 4096;

/// \p Read are the variables that some unit reads.
static void reportCarriers(CheckContext &Context,
                           const std::set<Location> &Read) {
  struct Carried {
    const Variable *Largest = nullptr;
    uint64_t Bytes = 0;
    bool MayBeRead = false;
  };
  std::map<Location, std::pair<Carried, std::vector<unsigned>>> ByTable;
  for (const Bank &B : Context.Laid.OfUnits) {
    const UnitSummary &U = Context.Code.Units[B.Units.front()];
    std::map<StringRef, Carried> ByHeader;
    for (const Slot &S : B.First.Slots) {
      const Variable &V = *S.Var;
      if (V.Where.File == U.File || !V.isUsers())
        continue;
      Carried &Own = ByHeader[V.Where.File];
      // Under -rdc, a unit may hold a definition for others to read.
      Own.MayBeRead |=
          isHeld(Context, {S.In, &V}) ||
          llvm::any_of(U.Passes,
                       [&](const DevicePass &Pass) {
                         return llvm::any_of(Pass.Entries,
                                             [&](const EntryPoint &Entry) {
                                               return Entry.use(V.Symbol);
                                             });
                       }) ||
          Context.Link.unseen({S.In, &V}, Question::Use) ||
          (U.Mode.Relocatable && V.Link != Linkage::Local);
      if (!S.IsCertain || !Read.count(V.Where))
        continue;
      Own.Bytes += V.Bytes;
      if (!Own.Largest || V.Bytes > Own.Largest->Bytes)
        Own.Largest = &V;
    }
    for (const Carried &Own : llvm::make_second_range(ByHeader))
      if (!Own.MayBeRead && Own.Bytes >= LargeTableBytes)
        ByTable.try_emplace(Own.Largest->Where, Own, std::vector<unsigned>())
            .first->second.second.push_back(B.Units.front());
  }
  for (const auto &[Own, Units] : llvm::make_second_range(ByTable)) {
    auto Names = llvm::map_to_vector(
        Units, [&](unsigned Unit) { return Context.unitName(Unit); });
    Names.erase(llvm::unique(Names), Names.end());
    const Variable &V = *Own.Largest;
    Context
        .report(Severity::Remark, V.Where, Units, &V,
                listed(Names) +
                    (Names.size() > 1 ? " each carry " : " carries ") +
                    counted(Own.Bytes, "byte") +
                    " of this header's constants, such as " + quote(V.Name) +
                    (Names.size() > 1 ? ", and read none" : ", and reads none"))
        .Advice.push_back({V.Where, "put them in a header of their own, which "
                                    "only their readers include"});
  }
}

static void reportSmall(CheckContext &Context, unsigned Unit,
                        ArrayRef<const Variable *> Variables) {
  uint64_t Bytes = 0;
  std::vector<std::string> Names;
  for (const Variable *V : Variables) {
    Bytes += V->Bytes;
    Names.push_back(quote(V->Name));
  }
  Context.report(
      Severity::Remark, Variables.front()->Where, Unit, Variables.front(),
      "no device code reads " + listed(Names, /*Most=*/12) + ", of " +
          counted(Bytes, "byte") + (Names.size() > 1 ? " together" : ""));
}

void checkUnused(CheckContext &Context) {
  const Linked &Link = Context.Link;
  std::set<Location> Read;
  std::map<unsigned, std::vector<const Variable *>> Small;
  for (ArrayRef<Copy> Group : llvm::make_second_range(Link.byDefinition())) {
    if (llvm::any_of(Group, [&](const Copy &C) {
          return llvm::any_of(Link.aliasesOf(C), [&](const Copy &Alias) {
            return Alias.Var->OnDevice.IsNamed || isHeld(Context, Alias);
          });
        })) {
      Read.insert(Group.front().Var->Where);
      continue;
    }
    const Variable &V = *Group.front().Var;
    // A header's declaration stands for a definition that speaks for itself.
    if (!V.Form.IsDefinition &&
        llvm::any_of(Link.named(V.Symbol), [&](const Copy &C) {
          return C.Var->Form.IsDefinition &&
                 Link.Files.mayMeet(Group.front().In.Unit, C.In.Unit);
        }))
      continue;
    auto [In, Freed] = roomFreed(Context.Laid, V);
    if (!In)
      continue;

    llvm::SetVector<unsigned> Units;
    std::optional<Gap> Unseen;
    for (const Copy &C : Group) {
      Units.insert(C.In.Unit);
      Unseen = Unseen ? Unseen : Link.unseen(C, Question::Use);
      Unseen = Unseen ? Unseen : Link.unseen(C, Question::Include);
    }
    const HostUse *Upload = nullptr;
    for (const Copy &C : Group)
      for (const HostUse *Use : Link.hostUses(C))
        if (Use->What == HostUse::Upload && !Upload)
          Upload = Use;
    const CheckOptions &Options = Context.Options[Units.front()];
    bool IsHidden = Upload && !V.OnDevice.Namesake.File.empty();
    bool Matters =
        Freed >= Options.MinUnusedBytes || IsHidden ||
        (Freed && 100 * In->First.Bytes >= Options.WarnPercent * Options.Limit);
    if (Unseen && Matters)
      Context.doubt(Units.getArrayRef(), V, "is ever read", *Unseen);
    if (!Unseen && !Matters)
      Small[Units.front()].push_back(&V);
    if (Unseen || !Matters)
      continue;
    Finding &F = Context.report(
        Severity::Warning, V.Where, Units.getArrayRef(), &V,
        "no device code reads " + quote(V.Name) + "; removing it frees " +
            counted(Freed, "byte") + " in the bank of " +
            bankName(*In, Context.Code) +
            (Freed ? "" : ", where padding would take its place"));
    if (Upload)
      F.Notes.push_back(
          {Upload->Where, "it is uploaded here, which is no use of it"});
    if (IsHidden)
      F.Notes.push_back({V.OnDevice.Namesake, "this local hides it"});
  }
  for (const auto &[Unit, Variables] : Small)
    reportSmall(Context, Unit, Variables);
  reportCarriers(Context, Read);
}

} // namespace cmem
