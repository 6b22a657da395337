//===- ParameterCopy.cpp - cmem-parameter-copy ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"
#include <map>
#include <set>

namespace cmem {
namespace {

/// One parameter in one pass, and in one instantiation of its kernel.
struct Instance {
  unsigned Unit;
  const DevicePass *Pass;
  const Signature *Kernel;
  const KernelParameter *Own;

  /// Those for which nvcc makes the copy.
  std::vector<std::string> targets() const;
};

} // namespace

std::vector<std::string> Instance::targets() const {
  constexpr unsigned Ampere = 80, Hopper = 90, SelectingToolkit = 13020;
  std::vector<std::string> Names;
  for (const Target &For : Pass->Targets)
    if (Own->Copy &&
        (Own->Copy->On == StackCopy::AllTargets ||
         (For.Arch <= Hopper &&
          (Own->Copy->On == StackCopy::UpToHopper ||
           (For.Arch >= Ampere && Pass->Toolkit < SelectingToolkit)))))
      Names.push_back(For.name());
  return Names;
}

static std::string explain(const StackCopy &Copy) {
  std::string Callee = Copy.Callee.empty()
                           ? "a call through a pointer"
                           : quote(Copy.Callee) + ", which is not inlined";
  switch (Copy.Why) {
  case StackCopy::Written:
    return "the kernel writes to it and indexes it at run time";
  case StackCopy::CopyWritten:
    return "a local that holds it is written and indexed at run time";
  case StackCopy::Call:
    return "its address reaches " + Callee;
  case StackCopy::CallByValue:
    return "it is passed by value to " + Callee + " and indexes it";
  case StackCopy::Address:
    return "its address is stored or computed with";
  case StackCopy::Returned:
    return "a local that is indexed at run time is built from its members";
  case StackCopy::Copied:
    return "Clang keeps a local copy of it that is indexed at run time";
  }
  llvm_unreachable("each reason has a case");
}

static void addCauses(Finding &F, const StackCopy &Copy) {
  auto Say = [&](const Location &Where, const Twine &Message) {
    if (!Where.File.empty())
      F.Notes.push_back({Where, Message.str()});
  };
  if (Copy.Why == StackCopy::Written || Copy.Why == StackCopy::CopyWritten)
    Say(Copy.Where,
        (Copy.Member.empty() ? "it" : Copy.Member) + " is written here");
  else if (Copy.Why == StackCopy::Returned || Copy.Why == StackCopy::Copied)
    Say(Copy.Where, "it is copied here");
  else
    Say(Copy.Where, Copy.Why == StackCopy::Address ? "the address is used here"
                                                   : "the call is here");
  Say(Copy.Indexed, "this index is not known at compile time");
}

/// Why the fix must leave the parameter that \p All are instances of.
static std::string refuseFix(const Linked &Link, ArrayRef<Instance> All) {
  constexpr unsigned FirstArch = 70, FirstToolkit = 11070;
  for (const Instance &Each : All) {
    if (!Each.Own->Refusal.empty())
      return Each.Own->Refusal;
    if (Each.Pass->Toolkit < FirstToolkit)
      return "it needs CUDA 11.7";
  }
  const Signature &Kernel = *All.front().Kernel;
  const KernelParameter &Own = *All.front().Own;
  for (unsigned Unit = 0; Unit < Link.Code.Units.size(); ++Unit) {
    const UnitSummary &U = Link.Code.Units[Unit];
    if (llvm::none_of(Own.Declarations, [&](const ParameterDeclaration &D) {
          return U.includes(D.Begin.File);
        }))
      continue;
    if (std::optional<Gap> Unseen = Link.unseen(Unit, Kernel, Own))
      return Unseen->Message;
    for (const DevicePass &Pass : U.Passes)
      if (Pass.Targets.front().Arch < FirstArch)
        return "it needs sm_70, and " + displayPath(U.File) + " is built for " +
               Pass.Targets.front().name();
  }
  return "";
}

static void addCure(Finding &F, const Linked &Link, const Instance &Lead,
                    ArrayRef<Instance> All) {
  auto Say = [&](const Twine &Message) {
    F.Notes.push_back({F.Where, Message.str()});
  };
  const StackCopy &Copy = *Lead.Own->Copy;
  if (Copy.Why == StackCopy::CallByValue)
    return Say("take it by const reference there, and declare the parameter "
               "'const __grid_constant__'; or let the call be inlined");
  if (Copy.Why == StackCopy::Returned || Copy.Why == StackCopy::Copied)
    return Say("refer to the parameter in place of the copy");
  if (Copy.Why == StackCopy::CopyWritten)
    return Say("refer to the parameter in place of the copy, and use a local "
               "for just the part that is written");
  if (Lead.Own->IsWritten)
    return Say("leave the parameter as it is, and use a local for just the "
               "part that is written");
  if (!Lead.Kernel->IsUsers)
    return Say(
        "the kernel is a library's: let the call be inlined, or keep the "
        "large members in global memory");
  Say("declare it 'const __grid_constant__', and nvcc reads it in place");
  F.Rewrite = {Fix::GridConstant,
               "declare " + quote(F.Subject) + " const __grid_constant__"};
  F.Rewrite.Refusal = refuseFix(Link, All);
  if (!F.Rewrite.Refusal.empty())
    return Say("--fix leaves it: " + F.Rewrite.Refusal);
  F.IsFixable = true;
  std::map<Location, bool> Places;
  for (const Instance &Each : All)
    for (const ParameterDeclaration &D : Each.Own->Declarations)
      Places[D.Begin] = D.IsConst;
  for (const auto &[Where, IsConst] : Places)
    F.Rewrite.Edits.push_back(
        {Where, 0,
         IsConst ? "__grid_constant__ " : "const __grid_constant__ "});
}

static void checkParameter(CheckContext &Context, ArrayRef<Instance> All) {
  auto IsLarge = [&](const Instance &Each) {
    return Each.Own->Bytes >= Context.Options[Each.Unit].MinCopiedBytes;
  };
  for (const Instance &Each : All) {
    if (!Each.Own->IsUndecided || !IsLarge(Each))
      continue;
    Finding &F =
        Context.report(Severity::Remark, Each.Own->Where, Each.Unit, nullptr,
                       "whether " + quote(Each.Kernel->Name) +
                           " copies parameter " + quote(Each.Own->Name) +
                           ": the analysis reached a limit on its work");
    F.Subject = Each.Own->Name;
    F.Undecided = Gap::UndecidedFinding;
  }
  auto Copied = llvm::filter_to_vector(All, [&](const Instance &Each) {
    return IsLarge(Each) && !Each.targets().empty();
  });
  if (Copied.empty())
    return;
  const Instance &Lead = *llvm::max_element(
      Copied, [](auto &A, auto &B) { return A.Own->Bytes < B.Own->Bytes; });
  llvm::SetVector<unsigned> Units;
  std::set<std::string> Kernels, Targets;
  for (const Instance &Each : Copied) {
    Units.insert(Each.Unit);
    Kernels.insert(Each.Kernel->Name);
    llvm::copy(Each.targets(), std::inserter(Targets, Targets.end()));
  }

  const StackCopy &Copy = *Lead.Own->Copy;
  Finding &F = Context.report(
      Severity::Warning, Lead.Own->Where, Units.getArrayRef(), nullptr,
      "every thread of " + quote(Lead.Kernel->Name) + " copies the " +
          counted(Lead.Own->Bytes, "byte") + " of parameter " +
          quote(Lead.Own->Name) + " to its stack, because " + explain(Copy));
  F.Subject = Lead.Own->Name;
  F.Function = Lead.Kernel->Identifier;
  for (const std::string &Name : Kernels)
    F.Kernels.push_back({Name});
  addCauses(F, Copy);
  if (Kernels.size() > 1)
    F.Notes.push_back({F.Where, "it is copied in " +
                                    counted(Kernels.size(), "instantiation")});
  if (Context.Code.targetsOf(Units.getArrayRef()).size() > Targets.size())
    F.Notes.push_back(
        {F.Where, "nvcc makes this copy for " +
                      listed(std::vector(Targets.begin(), Targets.end()))});
  addCure(F, Context.Link, Lead, All);
}

void checkParameterCopy(CheckContext &Context) {
  // Passes, instantiations and units share one finding for a parameter.
  std::map<std::pair<Location, StringRef>, std::vector<Instance>> ByPlace;
  for (auto [Unit, U] : llvm::enumerate(Context.Code.Units))
    for (const DevicePass &Pass : U.Passes)
      for (const Signature &Kernel : Pass.Signatures)
        for (const KernelParameter &Own : Kernel.Parameters)
          ByPlace[{Own.Where, Own.Name}].push_back(
              {unsigned(Unit), &Pass, &Kernel, &Own});
  for (ArrayRef<Instance> All : llvm::make_second_range(ByPlace))
    checkParameter(Context, All);
}

} // namespace cmem
