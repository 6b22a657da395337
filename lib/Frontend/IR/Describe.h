//===- Describe.h - From a module to a device pass --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_IR_DESCRIBE_H
#define CMEM_LIB_FRONTEND_IR_DESCRIBE_H

#include "cmem/Model/Unit.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Module.h"

namespace llvm {
class DIFile;
} // namespace llvm

namespace cmem::modules {

inline constexpr unsigned ConstantSpace = 4;

bool isKernel(const llvm::Function &F);

Gap undefinedCall(const std::string &File, llvm::StringRef Callee);

/// A program, with what its front end knows beyond the IR.
struct LoadedModule {
  llvm::Module &M;
  InputKind Input;
  /// Stands for a place where there is no debug information.
  std::string File;
  /// Empty unless the file is the user's.
  std::function<std::string(const llvm::DIFile &)> FindPath;
  /// In the order of the bank.
  llvm::MapVector<llvm::GlobalVariable *, Variable> Variables;
  mutable llvm::DenseMap<const llvm::DIFile *, std::string> KnownPaths{};

  /// FindPath, asked once for each file.
  std::string pathOf(const llvm::DIFile &Source) const;
  std::optional<Location> locate(const llvm::DIFile *In, unsigned Line,
                                 unsigned Column = 1) const;
  Location placeOf(const llvm::Function &F) const;

  /// Lists \p Global. One that other modules cannot name takes room only if it
  /// is read at a run-time address. The result is valid until the next call.
  Variable &add(llvm::GlobalVariable &Global);

  /// Gives \p Into a pass for \p Targets, and the launches that kernels
  /// require. This leaves only the slice in the module.
  void describe(std::vector<Target> Targets, UnitContents &Into);
};

} // namespace cmem::modules

#endif // CMEM_LIB_FRONTEND_IR_DESCRIBE_H
