//===- Coverage.h - Source that should have been analysed, and was not ----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the files that the user expects a run to cover, and gives a gap for
/// each that has device code and that no unit reads.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LINK_SURVEY_COVERAGE_H
#define CMEM_LIB_LINK_SURVEY_COVERAGE_H

#include "cmem/Model/Codebase.h"
#include "llvm/ADT/StringSet.h"

namespace cmem {

/// \p Files are canonical, and none is a source of a unit. Returns the `.cu`
/// files among them.
std::vector<std::string> addUncoveredFiles(BuildDescription &Build,
                                           ArrayRef<std::string> Files);

} // namespace cmem

#endif // CMEM_LIB_LINK_SURVEY_COVERAGE_H
