//===- OptionsFiles.h - Arguments that are kept in files --------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a command's arguments, and gives them with options files spliced in.
/// Files are read, never run. One that is missing, circular or too large is an
/// error that names it.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_BUILD_OPTIONSFILES_H
#define CMEM_LIB_BUILD_OPTIONSFILES_H

#include "cmem/Support/LLVM.h"
#include <vector>

namespace cmem {

/// Splits one of nvcc's comma lists. Quotes and a backslash protect a comma.
std::vector<std::string> splitList(StringRef List);

/// Replaces `@FILE`, `--options-file FILE,...` and `-optf` by their contents,
/// and adds those files to \p Read.
Expected<std::vector<std::string>>
expandOptionsFiles(ArrayRef<std::string> Arguments, StringRef Directory,
                   std::vector<std::string> &Read);

} // namespace cmem

#endif // CMEM_LIB_BUILD_OPTIONSFILES_H
