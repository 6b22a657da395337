//===- Impact.h - Which tables are worth a change ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the findings about divergent reads, each with the reads that it stands
/// for, and gives each its variable's impact and a note that says why. A read
/// with no cost makes its variable's impact at least medium.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_CHECKS_IMPACT_H
#define CMEM_LIB_CHECKS_IMPACT_H

#include "cmem/Model/Codebase.h"
#include "cmem/Model/Finding.h"

namespace cmem {

void rateImpact(const Codebase &Code, llvm::MutableArrayRef<Finding> Findings,
                ArrayRef<std::vector<const Read *>> ReadsOf);

} // namespace cmem

#endif // CMEM_LIB_CHECKS_IMPACT_H
