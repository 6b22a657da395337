//===- Signatures.cpp - What each kernel takes by value -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AccessPath.h"
#include "ParameterLayout.h"
#include "cmem/Lanes/Slice.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cmem {

static const FunctionDecl *definitionOf(ParsedUnit &Unit, const ValueDecl *D) {
  return cast<FunctionDecl>(Unit.Graph[D].D);
}

/// The user's nearest place: for a library's kernel, a class that it takes.
static SourceLocation placeOf(ParsedUnit &Unit, const ParmVarDecl *P) {
  if (Unit.Where.isUsers(P->getLocation()))
    return P->getLocation();
  const CXXRecordDecl *Class = usersClassIn(Unit, P->getType());
  return Class ? Class->getLocation() : SourceLocation();
}

/// Whether \p P is large enough for its use to matter, and the user can act.
static bool isExamined(ParsedUnit &Unit, const ParmVarDecl *P) {
  return P->getType()->isRecordType() &&
         sizeOf(P->getType(), Unit.AST) >= LeastCopiedBytes &&
         placeOf(Unit, P).isValid();
}

/// Whether each use of \p P loads a scalar at a fixed offset.
static bool isOnlyLoaded(ParsedUnit &Unit, const ValueDecl *Kernel,
                         const ParmVarDecl *P) {
  return llvm::all_of(
      Unit.Graph.withParents(Kernel).Mentions, [&](const Expr *Mention) {
        if (!isa<DeclRefExpr>(Mention) || namedBy(Mention) != P)
          return true;
        AccessPath Path = accessPathOf(Mention, {}, Unit.Graph, Unit.AST);
        return Path.What == AccessPath::Ignored ||
               (Path.What == AccessPath::Load && Path.Held.Offset &&
                Path.Last->getType()->isScalarType());
      });
}

void chooseKernels(ParsedUnit &Unit) {
  for (const ValueDecl *D : Unit.Kernels) {
    const FunctionDecl *F = definitionOf(Unit, D);
    if (Unit.Where.isUsers(F->getLocation()) ||
        llvm::any_of(F->parameters(), [&](const ParmVarDecl *P) {
          return placeOf(Unit, P).isValid();
        }))
      Unit.ListedKernels.insert(D);
    if (llvm::any_of(F->parameters(), [&](const ParmVarDecl *P) {
          return isExamined(Unit, P) && !isOnlyLoaded(Unit, D, P);
        }))
      Unit.ExaminedKernels.insert(D);
  }
}

static bool hasMutableState(QualType T) {
  const CXXRecordDecl *Class = T->getAsCXXRecordDecl();
  return Class->hasMutableFields() || !Class->hasTrivialDestructor();
}

/// Why `const __grid_constant__` might not compile, or might mean otherwise.
static StringRef refuseGridConstant(ParsedUnit &Unit, const FunctionDecl *F,
                                    const ParmVarDecl *P,
                                    const ParameterUse &Use) {
  if (!Unit.Where.isUsers(F->getLocation()))
    return "the kernel is a library's";
  if (Use.IsWritten)
    return "the kernel writes to it";
  if (hasMutableState(P->getType()))
    return "it has a mutable member or a destructor";
  if (const FunctionTemplateDecl *Template = F->getPrimaryTemplate()) {
    if (Template->getTemplatedDecl()->getNumParams() != F->getNumParams() ||
        llvm::any_of(Template->getTemplatedDecl()->parameters(),
                     std::mem_fn(&ParmVarDecl::isParameterPack)))
      return "the kernel has a parameter pack";
    if (llvm::any_of(Template->specializations(), [](const FunctionDecl *Each) {
          return isTemplateExplicitInstantiationOrSpecialization(
              Each->getTemplateSpecializationKind());
        }))
      return "the kernel is instantiated or specialised explicitly";
  }
  if (!P->getType().isConstQualified() &&
      (F->isTemplateInstantiation() || !canBeConst(Unit, F, P)))
    return "it might not compile as const";
  return "";
}

static void planFix(ParsedUnit &Unit, const FunctionDecl *F,
                    const ParameterUse &Use, KernelParameter &Into) {
  Into.Refusal = refuseGridConstant(Unit, F, F->getParamDecl(Use.Index), Use);
  if (!Into.Refusal.empty())
    return;
  const FunctionDecl *Pattern = F->getTemplateInstantiationPattern();
  for (const FunctionDecl *Each : (Pattern ? Pattern : F)->redecls()) {
    const ParmVarDecl *P = Each->getParamDecl(Use.Index);
    SourceLocation Begin = P->getBeginLoc();
    if (P->isImplicit() || !Begin.isFileID() || Unit.isOutside(Begin))
      Into.Refusal = "a macro or a library's header declares it";
    else if (Pattern && !P->getType().isConstQualified())
      Into.Refusal = "it might not compile as const";
    Into.Declarations.push_back(
        {Unit.Where.locate(Begin), P->getType().isConstQualified()});
  }
}

static KernelParameter describe(ParsedUnit &Unit, const FunctionDecl *F,
                                const ParameterUse &Use) {
  const ParmVarDecl *P = F->getParamDecl(Use.Index);
  KernelParameter Own{P->getNameAsString(), Unit.Where.locate(placeOf(Unit, P)),
                      layOutParameter(P->getType(), Unit.AST).Bytes};
  Own.IsUndecided = Use.IsUndecided;
  Own.IsWritten = Use.IsWritten;
  if (!Use.IsUndecided)
    Own.Copy = Use.Copy;
  if (Own.Copy)
    Own.Copy->Member = describeMemberAt(Unit, P->getType(), Use.WrittenOffset);
  for (const auto &[Where, Offset] : Use.Reads) {
    Note Read{Where, describeMemberAt(Unit, P->getType(), Offset)};
    if (llvm::none_of(Own.Reads, [&](const Note &Known) {
          return Known.Where == Read.Where && Known.Message == Read.Message;
        }))
      Own.Reads.push_back(std::move(Read));
  }
  planFix(Unit, F, Use, Own);
  if (Own.Copy && !Use.IsCopiedItself)
    Own.Refusal = "it is a local copy of it that needs an address";
  return Own;
}

static void measure(ParsedUnit &Unit, const FunctionDecl *F, Signature &Into) {
  for (const ParmVarDecl *P : F->parameters()) {
    TypeLayout Own = layOutParameter(P->getType(), Unit.AST);
    Into.Padding += llvm::alignTo(Into.Bytes, Own.Alignment) - Into.Bytes;
    Into.Bytes = llvm::alignTo(Into.Bytes, Own.Alignment) + Own.Bytes;
  }
  if (Into.Bytes <= SmallParameterBytes)
    return;
  for (const ParmVarDecl *P : F->parameters())
    addParts(Unit, P, Into.Largest);
  llvm::stable_sort(Into.Largest,
                    [](auto &A, auto &B) { return A.Bytes > B.Bytes; });
  constexpr size_t MostParts = 3;
  Into.Largest.resize(std::min(Into.Largest.size(), MostParts));
  // One that is under a twentieth is no way out.
  while (Into.Largest.size() > 1 && 20 * Into.Largest.back().Bytes < Into.Bytes)
    Into.Largest.pop_back();
}

std::vector<Signature> describeKernels(ParsedUnit &Unit,
                                       ArrayRef<ParameterUse> Uses) {
  llvm::StringMap<SmallVector<const ParameterUse *, 1>> ByKernel;
  for (const ParameterUse &Use : Uses)
    ByKernel[Use.Kernel].push_back(&Use);
  std::vector<Signature> All;
  for (const ValueDecl *D : Unit.ListedKernels) {
    const FunctionDecl *F = definitionOf(Unit, D);
    Signature &Own = All.emplace_back(
        Signature{Unit.nameOf(F), F->getNameAsString(), Unit.symbolOf(F),
                  Unit.Where.locate(F->getLocation()),
                  Unit.Where.locate(F->getEndLoc()).Line,
                  Unit.Where.isUsers(F->getLocation())});
    uint64_t Most = 0;
    for (const ParmVarDecl *P : F->parameters())
      if (uint64_t Bytes = sizeOf(P->getType(), Unit.AST);
          !Own.IsUsers && Bytes > Most && placeOf(Unit, P).isValid())
        std::tie(Most, Own.Where) =
            std::pair(Bytes, Unit.Where.locate(placeOf(Unit, P)));
    measure(Unit, F, Own);
    for (const ParameterUse *Use : ByKernel.lookup(Own.Symbol))
      if (Use->Index < F->getNumParams() &&
          isExamined(Unit, F->getParamDecl(Use->Index)))
        Own.Parameters.push_back(describe(Unit, F, *Use));
  }
  return All;
}

} // namespace cmem
