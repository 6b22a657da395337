//===- KernelNames.h - One kernel under several spellings -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a kernel's symbol, or its name as a profiler prints it, and gives
/// parts that can be compared. nvcc and Clang mangle local names differently,
/// and profilers spell template arguments in their own way.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_COST_KERNELNAMES_H
#define CMEM_LIB_COST_KERNELNAMES_H

#include "cmem/Support/LLVM.h"

namespace cmem {

struct KernelName {
  explicit KernelName(StringRef Spelling);

  /// How well \p Known fits this name, which may say less. Zero if not at all.
  unsigned fit(const KernelName &Known) const;

  /// "ns::blur<3, true>".
  std::string Display;
  /// "ns::blur", "3,1" and "float*,int".
  std::string Qualified, Arguments, Parameters;
};

} // namespace cmem

#endif // CMEM_LIB_COST_KERNELNAMES_H
