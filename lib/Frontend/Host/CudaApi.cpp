//===- CudaApi.cpp - The functions of CUDA's APIs that matter here --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CudaApi.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/SourceManager.h"

namespace cmem {

ArrayRef<CudaFunction> allCudaFunctions() {
  using F = CudaFunction;
  static constexpr F Functions[] = {
      {"cudaMemcpyToSymbol", F::Upload},
      {"cudaMemcpyToSymbolAsync", F::Upload},
      {"cudaGraphAddMemcpyNodeToSymbol", F::Upload},
      {"cudaGraphMemcpyNodeSetParamsToSymbol", F::Upload},
      {"cudaGraphExecMemcpyNodeSetParamsToSymbol", F::Upload},
      {"cudaMemcpyFromSymbol", F::Download},
      {"cudaMemcpyFromSymbolAsync", F::Download},
      {"cudaGraphAddMemcpyNodeFromSymbol", F::Download},
      {"cudaGraphMemcpyNodeSetParamsFromSymbol", F::Download},
      {"cudaGraphExecMemcpyNodeSetParamsFromSymbol", F::Download},
      {"cudaGetSymbolAddress", F::SymbolAddress},
      {"cudaGetSymbolSize", F::SymbolSize},
      {"cuModuleGetGlobal", F::Lookup},
      {"cuLibraryGetGlobal", F::Lookup},
      {"cudaLibraryGetGlobal", F::Lookup},
      {"cudaLaunchKernel", F::Launch},
      {"cudaLaunchCooperativeKernel", F::Launch},
      {"cudaLaunchKernelEx", F::ConfiguredLaunch},
      {"cudaLaunchKernelExC", F::ConfiguredLaunchByArray},
      {"cudaGraphAddKernelNode", F::KernelNode},
      {"cudaGraphKernelNodeSetParams", F::KernelNode},
      {"cudaGraphExecKernelNodeSetParams", F::KernelNode},
  };
  return Functions;
}

StringRef plainCudaName(StringRef Name) {
  for (StringRef Suffix : {"_ptsz", "_ptds", "_v2"})
    Name.consume_back(Suffix);
  return Name;
}

const clang::Expr *argumentNamed(const clang::CallExpr *Call, StringRef Name) {
  for (auto [Parameter, Argument] :
       llvm::zip(Call->getDirectCallee()->parameters(), Call->arguments()))
    if (Parameter->getName() == Name)
      return Argument;
  return nullptr;
}

const CudaFunction *findCudaFunction(StringRef Name) {
  Name = plainCudaName(Name);
  const CudaFunction *Found =
      llvm::find_if(allCudaFunctions(),
                    [&](const CudaFunction &F) { return F.Name == Name; });
  return Found == allCudaFunctions().end() ? nullptr : Found;
}

const CudaFunction *findCudaFunction(const clang::CallExpr *Call) {
  const clang::FunctionDecl *F = Call->getDirectCallee();
  if (!F || !F->getIdentifier() || !F->getName().starts_with("cu") ||
      !F->getDeclContext()->getRedeclContext()->isTranslationUnit() ||
      !F->getASTContext().getSourceManager().isInSystemHeader(F->getLocation()))
    return nullptr;
  return findCudaFunction(F->getName());
}

} // namespace cmem
