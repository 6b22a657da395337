//===- CudaApi.h - The functions of CUDA's APIs that matter here ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// One table, for the scan, the survey and the steps that read host code. A
/// function is known by its exact name; whoever has an AST also checks that a
/// system header declares it.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_HOST_CUDAAPI_H
#define CMEM_LIB_FRONTEND_HOST_CUDAAPI_H

#include "cmem/Support/LLVM.h"

namespace clang {
class CallExpr;
class Expr;
} // namespace clang

namespace cmem {

struct CudaFunction {
  enum Kind : uint8_t {
    Upload,
    Download,
    SymbolAddress,
    SymbolSize,
    /// Finds a variable by a string.
    Lookup,
    /// Takes the kernel, the grid and the block.
    Launch,
    /// Takes a cudaLaunchConfig_t, the kernel, and its arguments or an array.
    ConfiguredLaunch,
    ConfiguredLaunchByArray,
    /// Takes a cudaKernelNodeParams last.
    KernelNode,
  };

  StringRef Name;
  Kind What;

  bool takesSymbol() const { return What <= SymbolSize; }
  bool launches() const { return What >= Launch; }
};

ArrayRef<CudaFunction> allCudaFunctions();

/// Without the version, or the suffix for the per-thread default stream, that a
/// macro has added.
StringRef plainCudaName(StringRef Name);

/// The runtime names its parameters alike in all its functions. Null if
/// \p Call has none of this name.
const clang::Expr *argumentNamed(const clang::CallExpr *Call, StringRef Name);

/// Null for any other name.
const CudaFunction *findCudaFunction(StringRef Name);
const CudaFunction *findCudaFunction(const clang::CallExpr *Call);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_HOST_CUDAAPI_H
