//===- KernelTemplates.cpp - Kernels that have no instance ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// NVRTC instantiates a kernel when the program asks for it by name, so a file
/// of kernels may hold templates alone. Their reads cannot be analysed.
///
//===----------------------------------------------------------------------===//

#include "Frontend/ParsedUnit.h"
#include "cmem/Support/Wording.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cmem {

std::vector<Gap> findUninstantiatedKernels(ParsedUnit &Unit) {
  auto NamesConstant = [&](const ValueDecl *D) {
    return llvm::any_of(Unit.Graph[D].Uses, [&](const Use &U) {
      return U.IsEvaluated && Unit.isConstant(U.Target);
    });
  };
  // A call that depends on a template's arguments may be of any of these.
  bool AnyHelperReads =
      llvm::any_of(llvm::concat<const ValueDecl *const>(
                       Unit.Graph.definitions(), Unit.Graph.patterns()),
                   [&](auto *D) {
                     return !isKernel(D) && isOnDevice(D) && NamesConstant(D);
                   });

  std::vector<Gap> Gaps;
  const SourceManager &Sources = Unit.Where.sources();
  for (const ValueDecl *D : Unit.Graph.patterns()) {
    const FunctionTemplateDecl *Template =
        cast<FunctionDecl>(D)->getDescribedFunctionTemplate();
    if (!isKernel(D) || !Template || !Unit.Graph[D].D ||
        !Sources.isInMainFile(Unit.Graph[D].D->getLocation()) ||
        llvm::any_of(Template->specializations(), [](const FunctionDecl *F) {
          return F->isTemplateInstantiation() && F->hasBody();
        }))
      continue;
    if (llvm::none_of(Unit.Graph.deviceClosure(D), [&](auto *Part) {
          return NamesConstant(Part) ||
                 (AnyHelperReads && Unit.Graph[Part].CallsIndirectly);
        }))
      continue;
    Location Where = Unit.Where.locate(Unit.Graph[D].D->getLocation());
    std::string Name = Unit.nameOf(D);
    Gaps.push_back({Gap::Uninstantiated, Where,
                    "the reads of kernel template " + quote(Name) + " at " +
                        displayLine(Where) + ", which nothing instantiates",
                    Name});
  }
  return Gaps;
}

} // namespace cmem
