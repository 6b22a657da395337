//===- Slice.h - The IR that feeds constant reads -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LANES_SLICE_H
#define CMEM_LANES_SLICE_H

#include "cmem/Support/LLVM.h"
#include "cmem/Support/Location.h"
#include <vector>

namespace llvm {
class DILocation;
class Module;
} // namespace llvm

namespace cmem {

/// String attributes by which a front end describes a module.
namespace marks {
/// On a variable in the constant bank. The value is its symbol.
inline constexpr StringRef Variable = "cmem-variable";
/// On a function that can start to run with no caller in the module: a kernel,
/// or a function that another unit can call. The value is its symbol.
inline constexpr StringRef Root = "cmem-root";
} // namespace marks

/// A file of the user's, as debug locations spell it.
struct SliceFile {
  std::string Spelling;
  std::string Path;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("spelling", Spelling);
    Field("path", Path);
  }
};

/// The source range of a value that is given to a named variable.
struct Assignment {
  std::string Name;
  Location Begin, End;

  bool contains(const Location &Where) const {
    return !(Where < Begin) && !(End < Where);
  }

  template <class Visitor> void fields(Visitor &&Field) {
    Field("name", Name);
    Field("begin", Begin);
    Field("end", End);
  }
};

struct Slice {
  /// In base 64. Empty if the unit has nothing to analyse.
  std::string Bitcode;
  std::vector<SliceFile> Files;
  std::vector<Assignment> Assignments;

  template <class Visitor> void fields(Visitor &&Field) {
    Field("bitcode", Bitcode);
    Field("files", Files);
    Field("assignments", Assignments);
  }
};

struct SliceOptions {
  /// Keep reads of by-value kernel parameters too.
  bool Parameters = false;
  /// Other units can define the functions that this one declares.
  bool Relocatable = false;
};

/// Cuts \p M down to the reads of marked variables, the values that their
/// addresses come from and the branches that decide who runs them.
void sliceModule(llvm::Module &M, const SliceOptions &Options);

/// What Slice::Bitcode holds.
std::string encodeBitcode(const llvm::Module &M);

/// What SliceFile::Spelling holds.
std::string fileSpelling(const llvm::DILocation &Where);

} // namespace cmem

#endif // CMEM_LANES_SLICE_H
