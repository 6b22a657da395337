//===- Apply.h - Applies and exports edits ----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_FIX_APPLY_H
#define CMEM_FIX_APPLY_H

#include "cmem/Report/Report.h"

namespace cmem {

/// Changes no file unless all can be changed, and replaces each in one step.
Error applyFixes(const Report &R, raw_ostream &Log);

/// In the YAML that clang-apply-replacements reads.
Error exportFixes(const Report &R, StringRef Path);

} // namespace cmem

#endif // CMEM_FIX_APPLY_H
