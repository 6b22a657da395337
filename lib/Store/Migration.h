//===- Migration.h - Summaries of earlier versions --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the content of a summary of version 1, and gives that of version 2, as
/// JSON. What version 1 did not record is left to the fields' defaults.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_STORE_MIGRATION_H
#define CMEM_LIB_STORE_MIGRATION_H

#include "llvm/Support/JSON.h"

namespace cmem {

void migrateFromVersion1(llvm::json::Value &Content);

} // namespace cmem

#endif // CMEM_LIB_STORE_MIGRATION_H
