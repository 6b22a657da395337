//===- Program.h - The host functions of all units, joined ------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_RACES_PROGRAM_H
#define CMEM_LIB_RACES_PROGRAM_H

#include "cmem/Races/Hazards.h"
#include "llvm/ADT/DenseSet.h"
#include <map>

namespace cmem::races {

struct Function {
  const HostFunction *Graph = nullptr;
  /// C and C++ files are numbered after the units.
  unsigned Unit = 0;
};

struct Kernel {
  std::string Name;
  /// Each constant that it may read, and whether it may read all of it.
  std::vector<std::pair<const Variable *, bool>> Reads;
};

class Program {
public:
  Program(const Codebase &Code, ConstantFinder FindConstant);

  /// Has no graph if the function was not seen, or if two programs define it.
  Function function(unsigned Unit, StringRef Symbol) const;
  const Kernel &kernel(unsigned Unit, StringRef Symbol);
  /// Those that no function calls, and whose uploads can race.
  std::vector<Function> roots() const;
  /// Whether no root but \p Root, and nothing that was not followed, can fill
  /// \p V.
  bool isFilledOnlyBy(const Function &Root, const Variable &V) const;

  const Codebase &Code;
  ConstantFinder FindConstant;

private:
  using Reach = llvm::DenseSet<const Variable *>;
  void findUploads(const Function &From,
                   llvm::DenseSet<const HostFunction *> &Seen,
                   Reach &Into) const;

  llvm::StringMap<std::vector<Function>> Functions;
  std::vector<std::pair<Function, Reach>> Roots;
  /// The roots that lead to a stream or a thread.
  llvm::DenseSet<const HostFunction *> Concurrent;
  Reach FilledUnseen;
  std::map<std::pair<unsigned, std::string>, Kernel> Kernels;
};

} // namespace cmem::races

#endif // CMEM_LIB_RACES_PROGRAM_H
