//===- Summarize.h - A unit summary from an AST -----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The front end, for whoever has parsed a unit: this tool or clang-tidy.
///
///   AST -> UseGraph -> Variables, EntryPoints -> Lowering -> a slice of IR
///                   -> Launches, HostUses
///   errors and tokens -> Completeness
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_SUMMARIZE_H
#define CMEM_FRONTEND_SUMMARIZE_H

#include "cmem/Model/Unit.h"
#include "clang/Basic/SourceLocation.h"
#include "llvm/ADT/StringSet.h"
#include <functional>

namespace clang {
class ASTContext;
class Diagnostic;
class FunctionDecl;
class IdentifierInfo;
class Preprocessor;
class Token;
} // namespace clang

namespace cmem {

/// A variable may have its qualifier only under `__CUDA_ARCH__`.
struct DeviceSymbols {
  llvm::StringSet<> Constants, Others;
};

/// What a parse leaves out of its AST.
struct SourceWatch {
  struct Name {
    const clang::IdentifierInfo *Identifier;
    clang::SourceLocation Loc;
  };
  struct Problem {
    unsigned ID;
    clang::SourceLocation Loc;
    std::string Message;
  };

  /// Starts to record. \p OnToken sees every token that the parser gets.
  void attach(clang::Preprocessor &Target,
              std::function<void(const clang::Token &)> OnToken = nullptr);

  /// Must see each error.
  void onError(const clang::Diagnostic &Info);

  clang::Preprocessor *PP = nullptr;
  /// Each inclusion of a user's file.
  std::vector<clang::FileID> UserFiles;
  /// The identifiers that were parsed, after macro expansion.
  std::vector<Name> Names;
  std::vector<Problem> Errors;
  /// Code that parses, and that a missing header may change. No size rests on
  /// it.
  std::vector<Problem> Doubts;
  /// If set, whether the parse left out a function's body to save time.
  std::function<bool(const clang::FunctionDecl *)> IsPutOff;
  /// If set, whether a place is in a library's header that a plain -I names.
  std::function<bool(clang::SourceLocation)> IsOutside;
  /// On the host's side: what the device's side found.
  DeviceSymbols OnDevice;
};

/// What one parse finds.
struct SideContents {
  /// Without targets. Nothing if this is the host's side.
  std::optional<DevicePass> Device;
  HostSide Host;
  std::vector<Gap> Gaps;
  /// See UnitContents::Wanted.
  std::vector<std::string> Wanted;
  /// The identifiers of its constants, and of whatever else a fix may change.
  std::vector<std::string> Constants;
  DeviceSymbols Symbols;
  /// Bodies that were put off and are needed. If any, all else is void.
  std::vector<const clang::FunctionDecl *> Lacking;
};

SideContents summarize(clang::ASTContext &AST, const SourceWatch &Watch,
                       const BuildMode &Mode, bool Parameters);

} // namespace cmem

#endif // CMEM_FRONTEND_SUMMARIZE_H
