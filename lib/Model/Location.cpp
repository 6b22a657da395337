//===- Location.cpp - A place in a source file ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Model/Location.h"
#include "cmem/Support/Files.h"

namespace cmem {

std::string displayLine(const Location &Where) {
  return displayPath(Where.File) +
         (Where.Line ? ":" + llvm::utostr(Where.Line) : "");
}

} // namespace cmem
