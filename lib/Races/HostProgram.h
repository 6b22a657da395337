//===- HostProgram.h - Host functions and kernels, joined -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_RACES_HOSTPROGRAM_H
#define CMEM_LIB_RACES_HOSTPROGRAM_H

#include "cmem/Races/Hazards.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

namespace cmem::races {

using Function = HostFunctionRef;

struct KernelRead {
  const Variable *Var;
  const DeviceUse *Use;
  /// A write of \p Bytes at \p Offset may change it. Zero bytes are unknown.
  bool overlaps(int64_t Offset, int64_t Bytes) const {
    return uint64_t(Offset) < Use->End &&
           (Bytes <= 0 || uint64_t(Offset + Bytes) > Use->Begin);
  }
};

struct Kernel {
  std::string Name;
  std::vector<KernelRead> Reads;
};

class HostProgram {
public:
  /// A function that leads to a symbol, or to a kernel that reads one.
  struct Root {
    Function Start;
    /// The symbols that it names, at any depth.
    llvm::DenseSet<const Variable *> Named{};
    bool IsCalled = false, IsConcurrent = false;
    bool isMain() const { return Start.Graph->Symbol == "main"; }
  };

  explicit HostProgram(const Linked &Link);

  /// Null if \p File means no symbol of the device by \p Symbol.
  const Variable *table(unsigned File, StringRef Symbol) const {
    std::optional<Copy> Found = Link.table(File, Symbol);
    return Found ? Found->Var : nullptr;
  }
  const Kernel &kernel(unsigned File, StringRef Symbol);
  /// Whether a step of \p Block names a symbol or a reader, or leads to one.
  bool matters(const Function &In, const FlowBlock &Block);
  /// Whether no root but \p Start, and nothing that was not followed, can fill
  /// \p V.
  bool isFilledOnlyBy(const Function &Start, const Variable &V) const;

  const Linked &Link;
  std::vector<Root> Roots;

private:
  bool matters(unsigned File, const Term &Global);

  llvm::DenseSet<const HostFunction *> Leading;
  llvm::DenseMap<const FlowBlock *, bool> Matters;
  llvm::DenseSet<const Variable *> FilledUnseen;
  /// Only these can be copied to or from, so the reads of others cannot race.
  llvm::DenseSet<const Variable *> NamedOnHost;
  std::map<std::pair<unsigned, std::string>, Kernel> Kernels;
};

} // namespace cmem::races

#endif // CMEM_LIB_RACES_HOSTPROGRAM_H
