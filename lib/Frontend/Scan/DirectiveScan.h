//===- DirectiveScan.h - One run of the preprocessor ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_SCAN_DIRECTIVESCAN_H
#define CMEM_LIB_FRONTEND_SCAN_DIRECTIVESCAN_H

#include "Frontend/Parse/SessionImpl.h"
#include "llvm/ADT/MapVector.h"

namespace cmem {

struct DirectiveScan {
  /// By name, with the system's flag and the text.
  llvm::MapVector<std::string, std::pair<bool, StringRef>,
                  llvm::StringMap<unsigned>>
      Files;
  /// The outcome of each condition in the user's files.
  std::string Decisions;
  std::string Failure;
  std::string MissingHeader, Includer;
  bool MissingIsAngled = false;
};

/// Runs only the directives. The texts in the result belong to the session's
/// cache of files.
DirectiveScan scanDirectives(Session::Impl &Shared, const Unit &U,
                             const Target *For);

/// Examines each file once in a session.
const TextFacts &factsOf(Session::Impl &Shared, StringRef Name, StringRef Text,
                         bool IsSystem);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_SCAN_DIRECTIVESCAN_H
