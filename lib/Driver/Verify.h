//===- Verify.h - Computed banks beside built ones --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_DRIVER_VERIFY_H
#define CMEM_LIB_DRIVER_VERIFY_H

#include "cmem/Report/Report.h"

namespace cmem {

struct Verification {
  /// For each bank that differs, or could not be compared.
  std::vector<Gap> Gaps;
  unsigned Agreeing = 0;
};

/// \p Objects has, by unit, the file that the build makes of it.
Verification verifyBanks(const Report &R, ArrayRef<std::string> Objects);

} // namespace cmem

#endif // CMEM_LIB_DRIVER_VERIFY_H
