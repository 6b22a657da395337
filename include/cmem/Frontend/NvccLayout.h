//===- NvccLayout.h - Types as nvcc lays them out ---------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Changes the classes that Clang has parsed, so that `sizeof` gives what it
/// does with nvcc 13.0. nvcc differs in these:
///
///   - `long double` has the host's 16 bytes, also on the device;
///   - a class that is no aggregate lends its tail padding, even if all its
///     constructors are defaulted;
///   - a typedef's alignment survives as a template's argument;
///   - an array's typedef loses its alignment inside another array;
///   - a member's own alignment beats `#pragma pack`;
///   - `ms_struct` has no effect.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_NVCCLAYOUT_H
#define CMEM_FRONTEND_NVCCLAYOUT_H

#include "llvm/ADT/DenseMap.h"

namespace clang {
class ASTContext;
class CXXRecordDecl;
class Decl;
class QualType;
class TagDecl;
class TargetInfo;
class TemplateSpecializationType;
} // namespace clang

namespace cmem {

class NvccLayout {
public:
  /// Must come before any size is asked for.
  explicit NvccLayout(const clang::TargetInfo &Target);

  /// Must see each class as its definition ends.
  void adjust(clang::TagDecl &D);

  /// \p T, without the alignment of any typedef that names its rows.
  static clang::QualType withPlainRows(clang::QualType T,
                                       const clang::ASTContext &AST);

private:
  void findSpellings(clang::ASTContext &AST);
  unsigned alignmentFromArgument(clang::QualType T);

  /// How each specialisation was first written.
  llvm::DenseMap<const clang::Decl *, const clang::TemplateSpecializationType *>
      Spellings;
  size_t TypesSeen = 0;
};

} // namespace cmem

#endif // CMEM_FRONTEND_NVCCLAYOUT_H
