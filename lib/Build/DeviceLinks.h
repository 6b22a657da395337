//===- DeviceLinks.h - The units that each link of a build tree takes -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a tree's link steps and its units, and gives the device links, with
/// their inputs in nvlink's order. An input that may hold device code and is no
/// unit becomes a gap of its link. Assumes that nothing has been built.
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

/// Gives \p Link a gap for each object or library in \p Command that may hold
/// device code.
void addNamedInputs(DeviceLink &Link, const Flags &Command);

} // namespace cmem

#endif // CMEM_LIB_BUILD_DEVICELINKS_H
