//===- HostProgram.h - The host functions of all units, joined --*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_RACES_HOSTPROGRAM_H
#define CMEM_LIB_RACES_HOSTPROGRAM_H

#include "cmem/Races/Hazards.h"
#include "llvm/ADT/DenseSet.h"
#include <map>

namespace cmem::races {

using Function = HostFunctionRef;

struct Kernel {
  std::string Name;
  /// Each constant that it may read, and whether it may read all of it.
  std::vector<std::pair<const Variable *, bool>> Reads;
};

class HostProgram {
public:
  explicit HostProgram(const Linked &Link);

  /// Null if \p File means no constant by \p Symbol.
  const Variable *table(unsigned File, StringRef Symbol) const {
    std::optional<Copy> Found = Link.table(File, Symbol);
    return Found ? Found->Var : nullptr;
  }
  const Kernel &kernel(unsigned File, StringRef Symbol);
  /// Those that no function calls, and whose uploads can race.
  std::vector<Function> roots() const;
  /// Whether no root but \p Root, and nothing that was not followed, can fill
  /// \p V.
  bool isFilledOnlyBy(const Function &Root, const Variable &V) const;

  const Linked &Link;

private:
  using Reach = llvm::DenseSet<const Variable *>;
  void findUploads(const Function &From,
                   llvm::DenseSet<const HostFunction *> &Seen,
                   Reach &Into) const;

  std::vector<std::pair<Function, Reach>> Roots;
  /// The roots that lead to a stream or a thread.
  llvm::DenseSet<const HostFunction *> Concurrent;
  Reach FilledUnseen;
  std::map<std::pair<unsigned, std::string>, Kernel> Kernels;
};

} // namespace cmem::races

#endif // CMEM_LIB_RACES_HOSTPROGRAM_H
