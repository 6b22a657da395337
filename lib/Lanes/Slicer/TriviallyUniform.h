//===- TriviallyUniform.h - Values that no branch can divide ----*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a module whose locals are in registers. Gives the uses whose lanes
/// agree whatever the launch. It errs towards "no", which only leaves more for
/// the interpreter.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_SLICER_TRIVIALLYUNIFORM_H
#define CMEM_LIB_LANES_SLICER_TRIVIALLYUNIFORM_H

#include "llvm/ADT/DenseSet.h"

namespace llvm {
class Module;
class Use;
class Value;
} // namespace llvm

namespace cmem::lanes {

/// The values that are made only of literals, kernel arguments, block numbers
/// and the counters of enclosing loops. The lanes agree on them whichever lanes
/// run, so the slicer need not keep the code that decides who runs.
class TriviallyUniform {
public:
  explicit TriviallyUniform(llvm::Module &M);
  bool contains(const llvm::Use &U) const;

private:
  llvm::DenseSet<const llvm::Value *> Others;
  /// Lanes leave a loop in different iterations.
  llvm::DenseSet<const llvm::Use *> AfterLoop;
};

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_SLICER_TRIVIALLYUNIFORM_H
