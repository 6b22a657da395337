//===- DeviceLinks.h - The units that each link of a build tree takes -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a tree's link steps and its units, and gives the device links, with
/// their inputs in nvlink's order. A prebuilt input becomes units, and any
/// other that may hold device code a gap of its link. The tree need not be
/// built.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BUILD_DEVICELINKS_H
#define CMEM_LIB_BUILD_DEVICELINKS_H

#include "cmem/Build/LinkSteps.h"
#include "cmem/Build/Project.h"

namespace cmem {

/// Adds to \p Into the links of its units. \p Excluded are those that the user
/// left out.
void addDeviceLinks(Project &Into, ArrayRef<Unit> Excluded,
                    ArrayRef<LinkStep> Steps);

/// Adds to \p Into its programs and libraries.
void addHostLinks(Project &Into, ArrayRef<Unit> Excluded,
                  ArrayRef<LinkStep> Steps);

/// Adds to \p Link the objects and libraries that \p Command names.
void addNamedInputs(Project &Into, DeviceLink &Link, const Flags &Command);

Unit builtUnit(UnitSummary Contents);

} // namespace cmem

#endif // CMEM_LIB_BUILD_DEVICELINKS_H
