//===- Session.h - Scanning and parsing units -------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_SESSION_H
#define CMEM_FRONTEND_SESSION_H

#include "cmem/Build/Project.h"
#include "cmem/Model/Manifest.h"
#include "cmem/Model/Record.h"

namespace cmem {

/// Precompiled headers: those that every unit gets, and then Headers.
struct Prelude {
  /// See Session::preludeKey.
  std::string Key;
  std::vector<std::string> Headers;
  std::string Bytes;
};

/// The largest that a unit with \p Key can use. Null if there is none.
const Prelude *findPrelude(ArrayRef<Prelude> Preludes, StringRef Key,
                           ArrayRef<SharedHeader> Shareable);

struct ParseOptions {
  /// Get the facts for the checks of kernel parameters too.
  bool Parameters = false;
  /// Leave out the work that cannot change the result.
  bool TakesShortcuts = true;
  ArrayRef<Prelude> Preludes;
};

/// Keeps files and command lines between the units of one process.
class Session {
public:
  Session();
  ~Session();

  ScanResult scan(const Unit &U, const HeaderFinder &Headers);
  /// \p U must have the flags that the scan inferred.
  UnitContents parse(const Unit &U, const ScanResult &Scan,
                     const ParseOptions &Options);

  /// Units with the same key can share precompiled headers. A null \p For
  /// stands for the host side.
  static std::string preludeKey(const Unit &U, const Target *For);
  /// Empty if they cannot be shared.
  std::string precompile(const Unit &U, const Target *For,
                         ArrayRef<std::string> Headers);

  /// The `#define` of each macro that the end of \p U sees for its newest
  /// target.
  Expected<std::vector<std::string>> listMacros(const Unit &U);

  /// Changes with the C++ library and the system's include paths.
  std::string toolchainKey(const Unit &U);

  /// The files that were read since the last call, and the paths that were
  /// tried in vain.
  Manifest takeManifest();

  class Impl;

private:
  std::unique_ptr<Impl> Self;
};

} // namespace cmem

#endif // CMEM_FRONTEND_SESSION_H
