//===- GapList.h - The gaps that a report names -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the gaps of the build, the units, the banks and the checks, and gives
/// the Report one list, which alone decides exit status 2.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_DRIVER_GAPLIST_H
#define CMEM_LIB_DRIVER_GAPLIST_H

#include "cmem/Report/Report.h"

namespace cmem {

/// Also takes what the checks could not decide out of the findings.
void collectGaps(Report &R);

/// Says which fail the run, once the baseline has marked those that it knows.
void decideGaps(Report &R, bool AllowsIncomplete);

} // namespace cmem

#endif // CMEM_LIB_DRIVER_GAPLIST_H
