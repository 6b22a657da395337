//===- Slice.h - The IR that feeds constant reads ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LANES_SLICE_H
#define CMEM_LANES_SLICE_H

#include "cmem/Model/DeviceCode.h"
#include "cmem/Support/LLVM.h"
#include <vector>

namespace llvm {
class DILocation;
class Module;
} // namespace llvm

namespace cmem {

/// String attributes by which a front end describes a module.
namespace marks {
/// On a variable in the constant bank. The value is its symbol.
inline constexpr StringRef Variable = "cmem-variable";
/// On a constant global that only stands for an automatic variable.
inline constexpr StringRef Automatic = "cmem-automatic";
/// On a function that can start to run with no caller in the module: a kernel,
/// or a function that another unit can call. The value is its symbol.
inline constexpr StringRef Root = "cmem-root";
/// On a kernel whose by-value parameters are to be examined. The value is its
/// symbol.
inline constexpr StringRef Examined = "cmem-examined";
/// On a root that the device link may inline into another unit's code.
inline constexpr StringRef LinkTimeInlined = "cmem-link-time-inlined";
} // namespace marks

struct SliceOptions {
  /// Keep reads of by-value kernel parameters too.
  bool Parameters = false;
  /// Other units can define the functions that this one declares.
  bool Relocatable = false;
  /// Whose optimiser decides if a parameter is copied.
  Compiler Rules = Compiler::Nvcc;
  /// The 90 of sm_90, if nvcc compiles the source of the module.
  unsigned NvccArch = 0;
};

/// The place of a location, if that is in a file of the user's.
using Locator = function_ref<std::optional<Location>(const llvm::DILocation &)>;

/// What a kernel does with one by-value parameter.
struct ParameterUse {
  /// The kernel's symbol, and the parameter's place in its list.
  std::string Kernel;
  unsigned Index = 0;
  bool IsWritten = false, IsUndecided = false;
  /// Without its member, which lies at WrittenOffset if that is not negative.
  std::optional<StackCopy> Copy;
  int64_t WrittenOffset = -1;
  /// Copy is about the parameter, and not a local that the code copies it to.
  bool IsCopiedItself = false;
  /// Those at run-time offsets, each with the offset of its array.
  std::vector<std::pair<Location, int64_t>> Reads;
};

/// What a module did before it was sliced.
struct SliceFacts {
  std::vector<Workload> Workloads;
  std::vector<ParameterUse> Parameters;
};

/// Cuts \p M down to the reads of marked variables, the values that their
/// addresses come from and the branches that decide who runs them.
SliceFacts sliceModule(llvm::Module &M, const SliceOptions &Options,
                       Locator Locate);

/// What Slice::Bitcode holds.
std::string encodeBitcode(const llvm::Module &M);

/// What SliceFile::Spelling holds.
std::string fileSpelling(const llvm::DILocation &Where);

} // namespace cmem

#endif // CMEM_LANES_SLICE_H
