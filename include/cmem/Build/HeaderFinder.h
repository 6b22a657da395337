//===- HeaderFinder.h - Headers that the flags do not find ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// With no compile commands, a header is looked for in the checkout, and then
/// as code that was written on Windows or for an older toolkit may mean it.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_HEADERFINDER_H
#define CMEM_BUILD_HEADERFINDER_H

#include "cmem/Model/Record.h"

namespace cmem {

class HeaderFinder {
public:
  HeaderFinder() = default;
  explicit HeaderFinder(std::vector<std::string> Roots)
      : Roots(std::move(Roots)) {}

  bool isOff() const { return Roots.empty(); }
  HeaderSearch find(StringRef Spelling, StringRef Includer, StringRef UnitFile,
                    StringRef ToolkitRoot) const;

private:
  std::optional<StringRef> nearest(StringRef Ending, bool IgnoresCase,
                                   StringRef Includer,
                                   StringRef UnitFile) const;

  std::vector<std::string> Roots;
  /// All that lies below them, once a header is sought.
  mutable std::optional<std::vector<std::string>> Files;
};

/// What the user can do about a header that is nowhere.
std::string cureForHeader(StringRef Spelling);

} // namespace cmem

#endif // CMEM_BUILD_HEADERFINDER_H
