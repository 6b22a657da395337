//===- EntryPoints.cpp - Kernels, and the constants that they reach -------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AccessPath.h"
#include "Conditions.h"
#include "Frontend/ParsedUnit.h"
#include "cmem/Model/Record.h"
#include "clang/AST/Attr.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetOperations.h"
#include <map>
#include <set>

using namespace clang;

namespace cmem {

static uint64_t bytesCovered(std::vector<const DeviceAccess *> Accesses) {
  llvm::sort(Accesses, [](auto *A, auto *B) { return A->Begin < B->Begin; });
  uint64_t Bytes = 0, End = 0;
  for (const DeviceAccess *Access : Accesses) {
    End = std::max(End, Access->Begin);
    Bytes += std::max(End, Access->End) - End;
    End = std::max(End, Access->End);
  }
  return Bytes;
}

using ParameterTest = std::tuple<unsigned, int64_t, bool>;

/// The tests of a parameter against a number that must hold for \p Mention to
/// run: the parameter, the number, and whether they must differ.
static std::set<ParameterTest>
testsOf(ParsedUnit &Unit, const FunctionDecl *Kernel, const Expr *Mention) {
  std::set<ParameterTest> Tests;
  const Definition &Code = Unit.Graph.withParents(Kernel->getCanonicalDecl());
  for (auto [Test, Holds] :
       isKernel(Kernel) && llvm::is_contained(Code.Mentions, Mention)
           ? conditionsOf(Mention, Unit.Graph)
           : SmallVector<Condition>()) {
    const auto *Compare = dyn_cast<BinaryOperator>(Test);
    std::optional<int64_t> Number = 0;
    if (Compare && Compare->isEqualityOp()) {
      Holds = Holds == (Compare->getOpcode() == BO_NE);
      Number = constantOf(Compare->getRHS(), Unit.AST);
      Test = Compare->getLHS()->IgnoreParenImpCasts();
    }
    const auto *P =
        isa<DeclRefExpr>(Test) ? dyn_cast<ParmVarDecl>(namedBy(Test)) : nullptr;
    if (Number && P && P->getDeclContext() == Kernel &&
        llvm::all_of(Code.Mentions, [&](const Expr *Each) {
          return namedBy(Each) != P ||
                 accessPathOf(Each, {}, Unit.Graph, Unit.AST).What ==
                     AccessPath::Load;
        }))
      Tests.insert({P->getFunctionScopeIndex(), *Number, Holds});
  }
  return Tests;
}

/// Says which bytes the live \p Accesses read, and for which arguments.
static void narrowUse(ParsedUnit &Unit, const FunctionDecl *Kernel,
                      ArrayRef<const DeviceAccess *> Accesses, DeviceUse &Use) {
  std::tie(Use.Begin, Use.End) = std::pair(UINT32_MAX, 0);
  std::set<ParameterTest> Common =
      testsOf(Unit, Kernel, Accesses.front()->Mention);
  for (const DeviceAccess *Each : Accesses) {
    Use.Begin = std::min(Use.Begin, Each->Begin);
    Use.End = std::max<uint64_t>(Use.End, Each->End ? Each->End : UINT32_MAX);
    if (!Common.empty())
      llvm::set_intersect(Common, testsOf(Unit, Kernel, Each->Mention));
  }
  if (!Common.empty())
    std::tie(Use.Parameter, Use.Value, Use.IsUnless) = *Common.begin();
}

/// The word that another unit must spell to define or call \p F.
static std::string spelledName(const ValueDecl *F) {
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(F))
    F = nullptr;
  return F && F->getIdentifier() ? F->getName().str() : UnnamedFunction.str();
}

static bool takesPointerUninlined(ParsedUnit &Unit, const ValueDecl *D) {
  const auto *F = dyn_cast_or_null<FunctionDecl>(Unit.Graph[D].D);
  return F && !isKernel(F) && F->hasAttr<NoInlineAttr>() &&
         Unit.Where.isUsers(F->getLocation()) &&
         llvm::any_of(F->parameters(), [](const ParmVarDecl *P) {
           return P->getType()->isPointerOrReferenceType();
         });
}

EntryPoints findEntryPoints(ParsedUnit &Unit) {
  bool Relocatable = Unit.Mode.Relocatable;
  DeclSet Roots = Unit.Kernels;
  for (const ValueDecl *D : Unit.Graph.definitions()) {
    const auto *F = dyn_cast<FunctionDecl>(D);
    if (Relocatable && F && isOnDevice(F) &&
        (Unit.isExported(F) || F->getTemplateSpecializationKind() ==
                                   TSK_ExplicitInstantiationDefinition))
      Roots.insert(D);
  }

  EntryPoints Result;
  std::set<std::string> Wanted;
  std::map<const ValueDecl *, std::vector<DeviceAccess>> Known;
  for (const ValueDecl *Root : Roots) {
    const auto *F = cast<FunctionDecl>(Unit.Graph[Root].D);
    EntryPoint Entry{Unit.nameOf(F),    spelledName(F),
                     Unit.symbolOf(F),  Unit.Where.locate(F->getLocation()),
                     Unit.linkageOf(F), isKernel(F)};
    Entry.IsPublic =
        F->isExternC() || llvm::any_of(F->redecls(), [&](auto *Each) {
          return !Unit.Where.sources().isInMainFile(Each->getLocation());
        });
    llvm::MapVector<const ValueDecl *, std::vector<const DeviceAccess *>>
        Reached;
    bool Indexes = Unit.ExaminedKernels.contains(Root) &&
                   llvm::any_of(F->parameters(), [](const ParmVarDecl *P) {
                     return holdsArray(P->getType());
                   });
    DeclSet Code = Unit.Graph.deviceClosure(Root);
    for (const ValueDecl *D : Code) {
      auto [Accesses, IsNew] = Known.try_emplace(D);
      if (IsNew)
        Accesses->second = accessesOf(Unit, D);
      for (const DeviceAccess &Access : Accesses->second) {
        Reached[Access.Variable].push_back(&Access);
        Indexes |= !Access.IsFixed && Unit.isConstant(Access.Variable);
      }
      // Each caller of such a function decides which loads it gets.
      Indexes |= !Unit.Constants.empty() && takesPointerUninlined(Unit, D);
      if (Relocatable && isa<FunctionDecl>(D) && !Unit.Graph[D].D &&
          !D->isImplicit() &&
          !(Unit.Watch.IsPutOff &&
            Unit.Watch.IsPutOff(cast<FunctionDecl>(D))) &&
          Unit.originOf(D->getLocation()) != Origin::Toolkit &&
          !cast<FunctionDecl>(D)->getBuiltinID()) {
        Entry.Calls.push_back(Unit.symbolOf(D));
        Wanted.insert(spelledName(D));
      }
    }
    for (auto &[D, Accesses] : Reached) {
      const auto *V = cast<VarDecl>(D);
      bool IsFixed = llvm::all_of(Accesses, [](auto *A) { return A->IsFixed; });
      bool IsFolded = V->getType().isConstant(Unit.AST) &&
                      V->getAnyInitializer() && IsFixed;
      Entry.Uses.push_back({Unit.symbolOf(D), bytesCovered(Accesses),
                            Unit.Where.locate(Accesses.front()->Loc), IsFolded,
                            IsFixed, llvm::any_of(Accesses, [](auto *A) {
                              return A->IsLoad && !A->IsFixed && !A->IsDead;
                            })});
      Entry.Uses.back().IsDead =
          llvm::all_of(Accesses, std::mem_fn(&DeviceAccess::IsDead));
      llvm::erase_if(Accesses, std::mem_fn(&DeviceAccess::IsDead));
      if (!Accesses.empty())
        narrowUse(Unit, F, Accesses, Entry.Uses.back());
    }
    // With no table of its own, a function can still compute another's index.
    Entry.IsSliced = Indexes || !Entry.Calls.empty() || !Entry.IsKernel;
    if (Entry.IsSliced) {
      Result.Sliced.insert(Root);
      for (const ValueDecl *D : Code)
        Unit.need(D);
    }
    if (Entry.IsSliced && Entry.Link != Linkage::Local)
      Wanted.insert(Entry.Identifier);
    if (Entry.IsSliced || !Entry.Uses.empty())
      Result.Points.push_back(std::move(Entry));
  }
  Result.Wanted.assign(Wanted.begin(), Wanted.end());
  return Result;
}

} // namespace cmem
