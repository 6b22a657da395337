//===- Apply.h - Making the edits -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_FIX_APPLY_H
#define CMEM_FIX_APPLY_H

#include "cmem/Model/Codebase.h"
#include "cmem/Model/Finding.h"

namespace cmem {

/// Changes all the files or none. Returns a sentence on what it did.
Expected<std::string> applyFixes(ArrayRef<Finding> Findings,
                                 const Codebase &Code);

/// In the YAML that clang-apply-replacements reads.
Error exportFixes(ArrayRef<Finding> Findings, const Codebase &Code,
                  StringRef Path);

} // namespace cmem

#endif // CMEM_FIX_APPLY_H
