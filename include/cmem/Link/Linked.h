//===- Linked.h - Which declarations are one variable -----------*- C++ -*-===//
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

#ifndef CMEM_LINK_LINKED_H
#define CMEM_LINK_LINKED_H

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
  /// The gap by which code that was not analysed may use the memory of \p C.
  /// Null if there is none.
  const Gap *unseenUse(const Copy &C) const;
  /// The same for another copy, in a file that includes the definition.
  const Gap *unseenCopy(const Copy &C) const;

private:
  bool mayShareLink(unsigned A, unsigned B) const;

  const Codebase &Code;
  ByDefinition Defined;
  llvm::StringMap<std::vector<Copy>> BySymbol;
  std::vector<SmallVector<unsigned, 1>> LinksOf;
};

} // namespace cmem

#endif // CMEM_LINK_LINKED_H
