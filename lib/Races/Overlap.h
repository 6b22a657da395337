//===- Overlap.h - Symbols that calls or threads share ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A symbol has one copy for all calls. So it must not hold the data of one
/// call while another can start. Time runs to the right:
///
///   SharedByCalls    call A: upload, launch in a, return    [kernel.......]
///                    call B:                  upload
///   SharedOnDevice   the same, with calls that each choose a device
///   SharedBySetter   launcher: launch in a, return  [kernel.......]
///                    setter:                  upload
///   SharedByObjects  A(): upload   B(): upload   A.run(): launch
///   SharedResult     call A: launch                 download
///                    call B:          launch
///   SharedByThreads  thread A: upload          launch
///                    thread B:         upload
///   LockEndsEarly    thread A: (upload, launch in a)  [kernel.......]
///                    thread B:                   (upload
///
/// This is a data-flow analysis over all paths. Of a value it knows only where
/// it may come from, and it does not tell a pointer from what it points to.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_RACES_OVERLAP_H
#define CMEM_LIB_RACES_OVERLAP_H

#include "HostProgram.h"

namespace cmem::races {

/// For a root in \p Cut, whose walk was cut short, each upload with a reader in
/// another than the default stream is undecided too.
std::vector<Hazard>
findOverlaps(HostProgram &P, const llvm::DenseSet<const HostFunction *> &Cut);

} // namespace cmem::races

#endif // CMEM_LIB_RACES_OVERLAP_H
