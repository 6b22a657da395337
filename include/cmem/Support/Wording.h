//===- Wording.h - Numbers and names in messages --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_SUPPORT_WORDING_H
#define CMEM_SUPPORT_WORDING_H

#include "cmem/Support/LLVM.h"

namespace cmem {

/// "65,536".
std::string grouped(uint64_t Number);

/// Two significant digits: "0.012", "3.5", "24,000".
std::string rounded(double Number);
/// "+4,096" or "-12".
std::string signedChange(int64_t Change);

/// "1 unit", "2,000 units".
std::string counted(uint64_t Number, StringRef Noun);

/// "'name'".
std::string quote(StringRef Name);

/// "a, b, c and 4 more".
std::string listed(ArrayRef<std::string> Items, size_t Most = 3);

} // namespace cmem

#endif // CMEM_SUPPORT_WORDING_H
