//===- SessionImpl.h - What scanning and parsing share ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_PARSE_SESSIONIMPL_H
#define CMEM_LIB_FRONTEND_PARSE_SESSIONIMPL_H

#include "FileSystems.h"
#include "cmem/Frontend/Session.h"
#include "clang/DependencyScanning/DependencyScanningFilesystem.h"
#include "clang/Frontend/CompilerInstance.h"

namespace cmem {

/// What a file's text holds, whichever parts of it are compiled.
struct TextFacts {
  bool HasConstant = false;
  bool HasKernel = false, HasLaunch = false, HasPaste = false;
  bool TestsArchitecture = false, TestsSide = false;
  /// The architecture can matter outside the preprocessor's conditions.
  bool ComputesWithArchitecture = false;
  bool NamesPoisson = false, HasErrorDirective = false;
  std::string Path;
};

/// Whether a forced include is one that every unit gets.
bool isPrelude(StringRef Include);

class Session::Impl {
public:
  Impl();

  /// A compiler for \p U's device side, or with a null \p For its host side.
  Expected<std::unique_ptr<clang::CompilerInstance>>
  createCompiler(const Unit &U, const Target *For,
                 clang::DiagnosticConsumer &Diagnostics);

  llvm::IntrusiveRefCntPtr<DialectFileSystem> Dialect;
  clang::dependencies::DependencyScanningFilesystemSharedCache SharedFiles;
  llvm::IntrusiveRefCntPtr<
      clang::dependencies::DependencyScanningWorkerFilesystem>
      Cached;
  llvm::IntrusiveRefCntPtr<RecordingFileSystem> Recorded;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files;
  /// By the path as Clang spells it.
  llvm::StringMap<TextFacts> Texts;

private:
  /// Running Clang's driver takes as long as scanning a unit.
  llvm::StringMap<std::shared_ptr<clang::CompilerInvocation>> Invocations;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PARSE_SESSIONIMPL_H
