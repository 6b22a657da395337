//===- Describe.cpp - From a module to a device pass ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Describe.h"
#include "cmem/Lanes/Slice.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace cmem::modules {

bool isKernel(const Function &F) {
  return !F.isDeclaration() && F.getCallingConv() == CallingConv::PTX_Kernel;
}

Gap undefinedCall(const std::string &File, StringRef Callee) {
  return {Gap::LinkInput,
          {File},
          displayPath(File) + " calls " + quote(Callee) +
              ", which no named file defines",
          Callee.str()};
}

static std::string nameOf(const Function &F) {
  return F.getSubprogram() && !F.getSubprogram()->getName().empty()
             ? F.getSubprogram()->getName().str()
             : StringRef(demangle(F.getName())).split('(').first.str();
}

std::string LoadedModule::pathOf(const DIFile &Source) const {
  auto [Known, IsNew] = KnownPaths.try_emplace(&Source);
  if (IsNew)
    Known->second = FindPath(Source);
  return Known->second;
}

std::optional<Location> LoadedModule::locate(const DIFile *In, unsigned Line,
                                             unsigned Column) const {
  std::string Path = In && Line ? pathOf(*In) : "";
  if (Path.empty())
    return std::nullopt;
  return Location{Path, Line, std::max(Column, 1U)};
}

Location LoadedModule::placeOf(const Function &F) const {
  const DISubprogram *Own = F.getSubprogram();
  return locate(Own ? Own->getFile() : nullptr, Own ? Own->getLine() : 0)
      .value_or(Location{File});
}

static std::optional<Location> placeOf(const LoadedModule &P,
                                       const Instruction &I) {
  for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt())
    if (auto Where = P.locate(At->getFile(), At->getLine(), At->getColumn()))
      return Where;
  return std::nullopt;
}

static void describeType(const DIType *T, DeclaredForm &Form) {
  while (T && T->getName().empty()) {
    const auto *Composite = dyn_cast<DICompositeType>(T);
    const auto *Derived = dyn_cast<DIDerivedType>(T);
    T = Composite ? Composite->getBaseType()
        : Derived ? Derived->getBaseType()
                  : nullptr;
  }
  Form.ElementType = T ? T->getName() : "T";
}

static const Instruction *firstUseOf(const Constant &C) {
  const Instruction *First = nullptr;
  for (const User *Each : C.users()) {
    const auto *I = isa<ConstantExpr>(Each) ? firstUseOf(*cast<Constant>(Each))
                                            : dyn_cast<Instruction>(Each);
    auto LineOf = [](const Instruction *At) {
      return At->getDebugLoc() ? At->getDebugLoc().getLine() : UINT_MAX;
    };
    if (I && (!First || LineOf(I) < LineOf(First)))
      First = I;
  }
  return First;
}

Variable &LoadedModule::add(GlobalVariable &Global) {
  const DataLayout &Layout = M.getDataLayout();
  Type *T = Global.getValueType();
  Variable V{demangle(Global.getName()), "", Global.getName().str(), {File}};
  const Instruction *Use = firstUseOf(Global);
  if (Use)
    V.Where =
        modules::placeOf(*this, *Use).value_or(placeOf(*Use->getFunction()));
  SmallVector<DIGlobalVariableExpression *, 1> Debug;
  Global.getDebugInfo(Debug);
  const DIGlobalVariable *Declared =
      Debug.empty() ? nullptr : Debug[0]->getVariable();
  if (Declared && !Declared->getName().empty()) {
    V.Name = Declared->getName();
    V.Where =
        locate(Declared->getFile(), Declared->getLine()).value_or(V.Where);
  } else if (Use && Input == InputKind::Numba) {
    // Numba gives each the same name, which is not the user's.
    std::string Stem = nameOf(*Use->getFunction()) + ".array";
    V.Name =
        Stem + utostr(1 + count_if(Variables, [&](const auto &Other) {
                        return StringRef(Other.second.Name).starts_with(Stem);
                      }));
  }
  describeType(Declared ? Declared->getType() : nullptr, V.Form);
  V.Identifier = V.Name;
  V.Input = Input;
  V.Bytes = T->isSized() ? Layout.getTypeAllocSize(T).getFixedValue() : 0;
  V.Alignment =
      T->isSized()
          ? Layout.getValueOrABITypeAlignment(Global.getAlign(), T).value()
          : 1;
  // No other unit of the run can name it.
  V.Link = Linkage::Local;
  V.InBank = Global.isDeclaration()     ? Presence::Absent
             : Global.hasLocalLinkage() ? Presence::IfRead
                                        : Presence::Present;
  V.Form.Dimensions = T->isArrayTy();
  V.Form.IsInitialized = true;
  V.Form.IsConst = Global.isConstant();
  V.OnDevice.IsNamed = Global.hasLocalLinkage() || !Global.use_empty();
  return Variables[&Global] = std::move(V);
}

/// Each global that \p Root leads to, with an instruction that names it.
static MapVector<Constant *, const Instruction *> reachedFrom(Constant &Root) {
  MapVector<Constant *, const Instruction *> Reached;
  Reached.insert({&Root, nullptr});
  auto Visit = [&](User &U, const Instruction *At) {
    for (Value *Operand : U.operand_values())
      if (isa<Constant>(Operand) && !isa<ConstantData>(Operand))
        Reached.insert({cast<Constant>(Operand), At});
  };
  for (size_t Next = 0; Next < Reached.size(); ++Next) {
    auto [C, At] = Reached.begin()[Next];
    if (auto *F = dyn_cast<Function>(C))
      for (Instruction &I : instructions(F))
        Visit(I, &I);
    else
      Visit(*C, At);
  }
  return Reached;
}

static std::optional<LaunchShape> requiredShapeOf(const Function &Kernel) {
  SmallVector<unsigned, 3> Extents;
  if (const MDNode *Size = Kernel.getMetadata("reqd_work_group_size"))
    for (const MDOperand &Each : Size->operands())
      if (auto *Extent = mdconst::dyn_extract_or_null<ConstantInt>(Each))
        Extents.push_back(Extent->getLimitedValue(UINT16_MAX));
  for (StringRef Each :
       split(Kernel.getFnAttribute("nvvm.reqntid").getValueAsString(), ','))
    if (uint16_t Extent = 0; to_integer(Each, Extent))
      Extents.push_back(Extent);
  if (Extents.empty())
    return std::nullopt;
  Extents.resize(3, 1);
  constexpr uint64_t MaxThreads = 1024;
  if (uint64_t(Extents[0]) * Extents[1] * Extents[2] - 1 >= MaxThreads)
    return std::nullopt;
  return LaunchShape{Extents[0], Extents[1], Extents[2]};
}

void LoadedModule::describe(std::vector<Target> Targets, UnitContents &Into) {
  DevicePass &Pass = Into.Passes.emplace_back(DevicePass{std::move(Targets)});
  DenseSet<const Constant *> Live;
  bool HasKernels = any_of(M, isKernel);
  for (Function &F : M) {
    if (HasKernels ? !isKernel(F) : F.isDeclaration() || F.hasLocalLinkage())
      continue;
    EntryPoint Entry{nameOf(F),  nameOf(F),      F.getName().str(),
                     placeOf(F), Linkage::Local, isKernel(F)};
    for (auto [C, At] : reachedFrom(F)) {
      Live.insert(C);
      if (auto *Found = Variables.find(dyn_cast<GlobalVariable>(C));
          Found != Variables.end())
        Entry.Uses.push_back(
            {Found->second.Symbol, Found->second.Bytes,
             modules::placeOf(*this, *At).value_or(Entry.Where)});
    }
    if (Entry.Uses.empty())
      continue;
    Entry.IsSliced = true;
    F.addFnAttr(marks::Root, Entry.Symbol);
    if (std::optional<LaunchShape> Shape = requiredShapeOf(F)) {
      Shape->Where = Entry.Where;
      Into.Host.Launches.push_back({Entry.Symbol, *Shape});
    }
    Pass.Entries.push_back(std::move(Entry));
  }
  // What a variable that stays points to stays too, as does all in llvm.used.
  for (GlobalVariable &Holder : M.globals())
    if (Holder.hasInitializer() && !Holder.hasLocalLinkage())
      for (auto [C, At] : reachedFrom(*Holder.getInitializer()))
        if (auto *Found = Variables.find(dyn_cast<GlobalVariable>(C));
            Found != Variables.end() && !At && !Found->first->isDeclaration())
          Found->second.InBank = Presence::Present;
  for (auto &[Global, V] : Variables) {
    if (V.InBank != Presence::Present && !Live.contains(Global))
      V.InBank = Presence::Absent;
    Global->addAttribute(marks::Variable, V.Symbol);
    Pass.Variables.push_back(std::move(V));
  }
  Variables.clear();
  if (Pass.Entries.empty())
    return;

  stripNonLineTableDebugInfo(M);
  Pass.Workloads = sliceModule(M, {}, [&](const DILocation &At) {
                     return locate(At.getFile(), At.getLine(), At.getColumn());
                   }).Workloads;
  DenseSet<const DIFile *> Seen;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      for (const DILocation *At = I.getDebugLoc(); At; At = At->getInlinedAt())
        if (At->getFile() && Seen.insert(At->getFile()).second)
          if (std::string Path = pathOf(*At->getFile()); !Path.empty())
            Pass.Code.Files.push_back({fileSpelling(*At), Path});
  Pass.Code.Bitcode = encodeBitcode(M);
}

} // namespace cmem::modules
