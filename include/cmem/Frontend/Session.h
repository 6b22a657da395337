//===- Session.h - Scanning and parsing units -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_SESSION_H
#define CMEM_FRONTEND_SESSION_H

#include "cmem/Build/Project.h"
#include "cmem/Summary/Summary.h"

namespace cmem {

/// What the preprocessor alone can tell of a unit.
struct ScanResult {
  /// All that there is to say if the unit is not parsed.
  UnitSummary Outline;
  /// It can have constants that the outline lacks.
  bool NeedsParse = false;
  /// The host sees other code than the last pass of the outline.
  bool HostDiffers = false;
  bool HasKernels = false;
  /// It launches, and pastes tokens, so it can use a name that it never spells.
  bool PastesNames = false;
  /// The flags that find the headers that were missing.
  std::vector<std::string> InferredFlags;
  /// The size of all that it includes: a guess at the time to parse it.
  uint64_t Weight = 0;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("outline", Outline);
    Field("needsParse", NeedsParse);
    Field("hostDiffers", HostDiffers);
    Field("hasKernels", HasKernels);
    Field("pastesNames", PastesNames);
    Field("inferredFlags", InferredFlags);
    Field("weight", Weight);
  }
};

struct ParseOptions {
  /// Analyse reads of by-value kernel parameters too.
  bool Parameters = false;
  /// Where Session::precompile may have left the toolkit's headers.
  std::string PreludeDirectory;
};

/// Keeps files and command lines between the units of one process.
class Session {
public:
  Session();
  ~Session();

  ScanResult scan(const Unit &U, ArrayRef<std::string> InferenceFiles);
  /// \p U must have the flags that the scan inferred.
  UnitSummary parse(const Unit &U, const ScanResult &Scan,
                    const ParseOptions &Options);

  /// Units with the same key can share precompiled headers. A null \p For
  /// stands for the host side.
  static std::string preludeKey(const Unit &U, const Target *For);
  void precompile(const Unit &U, const Target *For, StringRef Directory);

  /// Changes with the C++ library and the system's include paths.
  std::string toolchainKey(const Unit &U);

  /// The files that were read since the last call, and with an empty digest the
  /// paths that were tried in vain, one "DIGEST PATH" per line.
  std::string takeManifest();

  class Impl;

private:
  std::unique_ptr<Impl> Self;
};

} // namespace cmem

#endif // CMEM_FRONTEND_SESSION_H
