//===- OptionsFiles.h - Arguments that are kept in files ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BUILD_OPTIONSFILES_H
#define CMEM_LIB_BUILD_OPTIONSFILES_H

#include "cmem/Support/LLVM.h"
#include <vector>

namespace cmem {

/// Splits one of nvcc's comma lists. Quotes and a backslash protect a comma.
std::vector<std::string> splitList(StringRef List);

/// Replaces `@FILE`, `--options-file FILE,...` and `-optf` by their contents.
Expected<std::vector<std::string>>
expandOptionsFiles(ArrayRef<std::string> Arguments, StringRef Directory);

} // namespace cmem

#endif // CMEM_LIB_BUILD_OPTIONSFILES_H
