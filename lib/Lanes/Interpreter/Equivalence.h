//===- Equivalence.h - Kernels that need only one analysis ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the functions of one module, and gives each the number of its class.
/// Two are in one class if they, and all that they call, have the same
/// instructions at the same places in the source, as a template's
/// instantiations often do once sliced. Whole descriptions are compared, never
/// hashes alone.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_INTERPRETER_EQUIVALENCE_H
#define CMEM_LIB_LANES_INTERPRETER_EQUIVALENCE_H

#include "llvm/ADT/DenseMap.h"
#include <map>
#include <vector>

namespace llvm {
class Function;
} // namespace llvm

namespace cmem::lanes {

class FunctionClasses {
public:
  unsigned of(const llvm::Function &F);

private:
  llvm::DenseMap<const llvm::Function *, unsigned> Known;
  std::map<std::vector<uintptr_t>, unsigned> Classes;
  unsigned Count = 0;
};

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_INTERPRETER_EQUIVALENCE_H
