//===- CudaApi.h - The functions of CUDA's APIs that matter here ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// One table, for the scan, the survey, the steps that read host code and the
/// flow graphs. A
/// function is known by its exact name; whoever has an AST also checks that a
/// system header declares it.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_HOST_CUDAAPI_H
#define CMEM_LIB_FRONTEND_HOST_CUDAAPI_H

#include "cmem/Model/Flow.h"

namespace clang {
class CallExpr;
class Expr;
} // namespace clang

namespace cmem {

struct CudaFunction {
  enum Kind : uint8_t {
    /// It takes neither a symbol nor a kernel.
    Other,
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

  /// A step that a call stands for. Each letter is one of its arguments:
  ///
  ///   0-9  that argument of the call     s  its stream, or else 0
  ///   *    what argument 0 points to     c  the stream of its launch config
  ///   +    argument 0, offset by 3       k  its cudaMemcpyKind
  ///   ?    an unknown value              A-I  the numbers 0 to 8
  struct Effect {
    Step::Kind What;
    const char *Arguments;
  };

  /// The name. In the table: several, or globs, separated by spaces.
  StringRef Name;
  Kind What;
  /// With none, it neither waits nor queues work.
  Effect Effects[2];

  bool takesSymbol() const {
    return llvm::is_contained({Upload, Download, SymbolAddress, SymbolSize},
                              What);
  }
  bool launches() const {
    return llvm::is_contained(
        {Launch, ConfiguredLaunch, ConfiguredLaunchByArray, KernelNode}, What);
  }
};

/// The table. A row of any kind but Other has one name.
ArrayRef<CudaFunction> allCudaFunctions();

/// The runtime names its parameters alike in all its functions. Null if
/// \p Call has none of this name.
const clang::Expr *argumentNamed(const clang::CallExpr *Call, StringRef Name);

/// The first row that has \p Name. With none, the function may do anything.
const CudaFunction *findRow(StringRef Name);

/// Null unless it takes a symbol or a kernel, or finds a variable by name.
const CudaFunction *findCudaFunction(StringRef Name);
const CudaFunction *findCudaFunction(const clang::CallExpr *Call);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_HOST_CUDAAPI_H
