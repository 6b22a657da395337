//===- Copies.h - Which declarations are one variable -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A definition in a header is a variable of each unit that includes it, and a
/// declaration in another unit is the same variable only under -rdc.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_CHECKS_COPIES_H
#define CMEM_CHECKS_COPIES_H

#include "cmem/Frontend/Mentions.h"
#include "cmem/Model/Codebase.h"
#include <map>

namespace cmem {

/// A variable as one pass of one unit declares it.
struct Copy {
  PassRef In;
  const Variable *Var;
};

class Copies {
public:
  explicit Copies(const Codebase &Code);

  /// All that one line of source defines under one name, by place.
  using ByDefinition =
      std::map<std::pair<Location, StringRef>, std::vector<Copy>>;
  const ByDefinition &byDefinition() const { return Defined; }
  ArrayRef<Copy> named(StringRef Symbol) const;

  /// The declarations that are, or may be, the same memory as \p C, with \p C.
  std::vector<Copy> aliasesOf(const Copy &C) const;
  /// The one of those that defines it, or else \p C.
  Copy definitionOf(const Copy &C) const;
  std::vector<const HostUse *> hostUses(const Copy &C) const;

  /// Whether other units can name the memory of \p C.
  bool isShareable(const Copy &C) const;
  /// Whether code that was not analysed may use the memory of \p C.
  bool mayBeUsedUnseen(const Copy &C);
  /// Whether a file that was not fully analysed may include the definition.
  bool mayBeIncludedUnseen(const Copy &C);
  /// Whether the driver API may look the variable up by its name.
  bool mayBeLookedUp(const Variable &V);

  Mentions Text;

private:
  bool mayShareLink(unsigned A, unsigned B) const;
  bool isNamedInAny(ArrayRef<std::string> Files, const Variable &V);

  const Codebase &Code;
  ByDefinition Defined;
  llvm::StringMap<std::vector<Copy>> BySymbol;
  std::vector<SmallVector<unsigned, 1>> LinksOf;
  /// Empty if none of them calls cuModuleGetGlobal or its kin.
  std::optional<std::vector<std::string>> ProgramFiles;
};

} // namespace cmem

#endif // CMEM_CHECKS_COPIES_H
