//===- Manifest.h - The files that a result was made from -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_MODEL_MANIFEST_H
#define CMEM_MODEL_MANIFEST_H

#include "cmem/Support/LLVM.h"

namespace cmem {

/// Kept as text, since a warm run checks a hundred thousand lines.
class Manifest {
public:
  struct Line {
    /// Empty if the file was sought and absent.
    StringRef Digest;
    /// As it was sought, and with symbolic links resolved if that differs.
    StringRef Path, RealPath;
    /// Of the toolkit or the platform, and so the machine's own.
    bool IsMachines = false;

    explicit Line(StringRef Text) {
      IsMachines = Text.front() == 'm';
      std::tie(Digest, Text) = Text.drop_front().split(' ');
      std::tie(Path, RealPath) = Text.split('\t');
    }
  };

  Manifest() = default;
  explicit Manifest(std::string Text) : Text(std::move(Text)) {}

  void add(StringRef Digest, StringRef Path, StringRef RealPath,
           bool IsMachines) {
    Text += ((IsMachines ? "m" : "p") + Digest + " " + Path + "\t" +
             (RealPath == Path ? "" : RealPath) + "\n")
                .str();
  }

  /// Whether \p Holds for the text of each Line in \p Text.
  static bool all(StringRef Text, function_ref<bool(StringRef)> Holds) {
    return Text.empty() ||
           llvm::all_of(llvm::split(Text.drop_back(), '\n'), Holds);
  }

  std::string Text;
};

} // namespace cmem

#endif // CMEM_MODEL_MANIFEST_H
