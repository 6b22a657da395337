//===- SessionImpl.h - What scanning and parsing share ----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a unit and a side, and gives a Clang that is set up to read it. Files
/// are read once in a process and assumed not to change during a run; each path
/// that is tried is recorded, for the cache and for summaries.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_PARSE_SESSIONIMPL_H
#define CMEM_LIB_FRONTEND_PARSE_SESSIONIMPL_H

#include "FileSystems.h"
#include "Frontend/IncludeStack.h"
#include "cmem/Frontend/Session.h"
#include "clang/DependencyScanning/DependencyScanningFilesystem.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/ADT/MapVector.h"

namespace cmem {

/// What can be told of a file without preprocessing it.
struct TextTraits {
  /// It has a word of CUDA's, so even among the platform's headers it matters.
  bool SpeaksCuda = false;
  bool DeclaresConstant = false;
  /// It names a macro that may differ between targets, or between sides.
  bool MayTestTarget = false;
  bool Launches = false;
};

struct ScannedFile {
  Origin From = Origin::User;
  bool IsExpanded = false;
  /// It is outside the project, and ends before anything of interest begins.
  bool IsAside = false;
  /// Belongs to the session's cache of files.
  StringRef Text;
  TextTraits Traits;
};

/// By name, as Clang spells it.
using ScannedFiles =
    llvm::MapVector<std::string, ScannedFile, llvm::StringMap<unsigned>>;

/// The macros of the headers that every unit gets, which are half of a scan.
struct ScanPrelude {
  unsigned Scans = 0;
  /// Empty if each scan must read the headers.
  Prelude Macros;
  /// What reading them would have recorded.
  ScannedFiles Files;
  llvm::StringSet<> Opened, Missing;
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
  /// To be called once a compiler for \p U has its preprocessor.
  static IncludeStack &prepare(clang::Preprocessor &PP, const Unit &U);
  /// A compiler that reads what every unit gets, and then \p Headers. Null if
  /// Clang refuses the flags.
  std::unique_ptr<clang::CompilerInstance>
  createPrecompiler(const Unit &U, const Target *For,
                    ArrayRef<std::string> Headers,
                    clang::DiagnosticConsumer &Diagnostics);
  /// \p Made must outlive the session.
  void usePrelude(clang::CompilerInstance &Compiler, const Prelude &Made);
  const std::string &realPathOf(StringRef Name);

  llvm::IntrusiveRefCntPtr<DialectFileSystem> Dialect;
  clang::dependencies::DependencyScanningFilesystemSharedCache SharedFiles;
  llvm::IntrusiveRefCntPtr<
      clang::dependencies::DependencyScanningWorkerFilesystem>
      Cached;
  llvm::IntrusiveRefCntPtr<llvm::vfs::InMemoryFileSystem> Builtin;
  llvm::IntrusiveRefCntPtr<RecordingFileSystem> Files;
  /// By the path as Clang spells it, and a newline if it is the toolkit's.
  llvm::StringMap<TextTraits> Texts;
  /// That of the compiler that was made last.
  std::shared_ptr<clang::CompilerInvocation> Latest;

  /// By Session::preludeKey.
  llvm::StringMap<ScanPrelude> ScanPreludes;

private:
  /// Makes a file that includes \p Headers, and returns its path.
  std::string mountSource(ArrayRef<std::string> Headers);

  /// Running Clang's driver takes as long as scanning a unit.
  llvm::StringMap<std::shared_ptr<clang::CompilerInvocation>> Invocations;
  llvm::StringMap<std::string> RealPaths;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PARSE_SESSIONIMPL_H
