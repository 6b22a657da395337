//===- DirectiveScan.h - One run of the preprocessor ------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a unit and a side, and gives what its tokens hold. In the toolkit's
/// and the platform's headers it runs only the directives, which makes it a
/// fiftieth of a parse. All other code is expanded in full, so no macro hides
/// anything.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_SCAN_DIRECTIVESCAN_H
#define CMEM_LIB_FRONTEND_SCAN_DIRECTIVESCAN_H

#include "ExternalNames.h"
#include "Frontend/Parse/SessionImpl.h"
#include "cmem/Frontend/SkippedCode.h"

namespace cmem {

/// What the runs over one unit find together.
struct UnitTokens {
  ScannedFiles Files;
  SkippedCode Skipped;
  /// Attributes, however they were spelled.
  bool HasConstant = false, HasKernel = false, HasDeviceCode = false;
  bool NamesPoisson = false, LooksUp = false;
  /// A variable that is named by a string may be another unit's.
  bool NamesSymbolByString = false;
  /// The user's files name a function that takes a symbol.
  bool UserUsesSymbol = false;
  /// The `__device__` variables, and whether one is not self-contained.
  llvm::StringSet<> DeviceVariables;
  bool HasVariableToCheck = false;
  llvm::StringSet<> Imports, Exports;
  /// See ScanResult.
  bool LaunchesOnDevice = false;
  llvm::StringSet<> DeviceImports;
  /// The user's code names what CUDA 12 dropped, or declares it.
  bool UsesCuda11 = false, DeclaresTexture = false, UsesCxx20 = false;
  /// OpenCV's `PtrStep` and its kin.
  bool UsesViews = false, DeclaresViews = false;
  /// One for each word that only a missing macro explains.
  std::vector<Gap> Strays;
};

struct DirectiveScan {
  /// Digests of the expanded tokens: those that can bear on launches and
  /// uploads, and for a device all of them.
  std::string HostCode, AllCode;
  std::vector<SharedHeader> Shareable;
  std::optional<Gap> Failure;
  /// The header that it failed for, if any.
  std::string MissingHeader;
  /// One for each that it went on without.
  std::vector<Gap> Skipped;
};

/// Ends at a missing header for which \p CanFind holds, given its includer.
using FindFunction = function_ref<bool(StringRef Spelling, StringRef Includer)>;
DirectiveScan scanDirectives(Session::Impl &Shared, const Unit &U,
                             const Target *For, UnitTokens &Into,
                             FindFunction CanFind = nullptr);

bool mayTestTarget(StringRef Text);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_SCAN_DIRECTIVESCAN_H
