//===- Recipes.h - Each cure as code for one table --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a table, and gives code that compiles in place of its declaration.
/// Each recipe defines `upload_NAME`, a kernel `read_NAME` that shows the read,
/// and `launch_NAME`.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_REPORT_RECIPES_H
#define CMEM_LIB_REPORT_RECIPES_H

#include "cmem/Model/Variable.h"

namespace cmem {

struct Recipe {
  StringRef Title;
  /// Empty if the table's type does not allow it; Obstacle then says why.
  std::string Code, Obstacle;
};

std::vector<Recipe> recipesFor(const Variable &V);

} // namespace cmem

#endif // CMEM_LIB_REPORT_RECIPES_H
