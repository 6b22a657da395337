//===- Flags.h - What a compile command means here --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_BUILD_FLAGS_H
#define CMEM_BUILD_FLAGS_H

#include "cmem/Model/Target.h"
#include <string>
#include <vector>

namespace cmem {

/// Predefined macros whose values were guessed.
struct MacroDoubt {
  /// What is not known, to follow "depends on".
  std::string Unknown;
  /// Code that tests the macros has one of these.
  std::vector<std::string> Words;
  /// The flags that give the two ends of what is possible.
  std::vector<std::string> Least, Most;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("unknown", Unknown);
    Field("words", Words);
    Field("least", Least);
    Field("most", Most);
  }
};

struct Flags {
  /// What affects parsing, in Clang's spelling, with absolute paths.
  std::vector<std::string> Parser;
  /// By rising architecture. Empty if the command names none.
  std::vector<Target> Targets;
  /// "native", "all" or "all-major", which only a toolkit can resolve.
  std::string TargetSet;
  BuildMode Mode;
  /// The command says whether device code is relocatable.
  bool SettlesRdc = false;
  /// The argument of -x.
  std::string Language;
  bool OnlyPreprocesses = false;
  /// Whatever the compiler is called, it has flags that only CUDA takes.
  bool ImpliesCuda = false;
  bool IsDeviceLink = false;
  /// It says to stop before the link; or to link a library.
  bool OnlyCompiles = false, MakesLibrary = false;
  std::string CudaPath, HostCompiler;
  /// The flags that were not understood, and could change a result.
  std::vector<std::string> Dropped;
  std::vector<MacroDoubt> Doubts;
  std::string Output;
  std::vector<std::string> Inputs;
  /// -L, made absolute, and -l.
  std::vector<std::string> LibraryPath, Libraries;
  /// The files that held a part of the command.
  std::vector<std::string> OptionsFiles;

  /// The include directories in Parser.
  std::vector<std::string> searchPath() const;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("parser", Parser);
    Field("targets", Targets);
    Field("mode", Mode);
    Field("dropped", Dropped);
    Field("doubts", Doubts);
  }
};

/// Splits a command line, or an options file, as a shell would. Runs nothing.
std::vector<std::string> splitCommand(StringRef Text);

/// Reads flags in nvcc's or Clang's spelling, and the options files that they
/// name. \p Arguments do not include the compiler.
Expected<Flags> parseFlags(ArrayRef<std::string> Arguments, StringRef Directory,
                           Compiler Rules);

} // namespace cmem

#endif // CMEM_BUILD_FLAGS_H
