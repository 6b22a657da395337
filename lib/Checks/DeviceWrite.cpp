//===- DeviceWrite.cpp - cmem-device-write --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"

namespace cmem {

void checkDeviceWrite(CheckContext &Context) {
  for (ArrayRef<Copy> Group :
       llvm::make_second_range(Context.Link.byDefinition())) {
    for (const Copy &C : Group) {
      for (const DeviceWrite &Write : C.Var->OnDevice.Writes) {
        Finding &F = Context.report(
            Severity::Warning, Write.Where, C.In.Unit, C.Var,
            "device code stores to the constant " + quote(C.Var->Name) +
                "; optimised, the kernel traps or the store is lost");
        if (Write.Store != Write.Where)
          F.Notes.push_back({Write.Store, "the store is here"});
        F.Advice.push_back(
            {C.Var->Where, "declare it __device__ if kernels are to change it, "
                           "or work on a local copy; the store takes effect "
                           "only under -G"});
      }
    }
  }
}

} // namespace cmem
