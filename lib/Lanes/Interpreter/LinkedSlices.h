//===- LinkedSlices.h - Linked slices, ready to run -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes the slices of one unit, or of one device link. Gives them as one
/// verified module, with the analyses that runs share and the way back from a
/// debug location to the user's file. The parts must outlive it.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_LANES_INTERPRETER_LINKEDSLICES_H
#define CMEM_LIB_LANES_INTERPRETER_LINKEDSLICES_H

#include "ControlFlow.h"
#include "Lanes/Domain/Objects.h"
#include "cmem/Lanes/Reads.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/IR/Module.h"

namespace cmem::lanes {

/// What all runs over one module share.
class LinkedSlices {
public:
  static Expected<std::unique_ptr<LinkedSlices>>
  link(ArrayRef<ProgramPart> Parts, llvm::LLVMContext &Context);
  LinkedSlices(std::unique_ptr<llvm::Module> Linked,
               ArrayRef<ProgramPart> Parts);

  const llvm::Module &module() const { return *Code; }
  Objects &objects() { return Table; }
  ControlFlow &flowOf(const llvm::Function &F);

  /// The index of the part that a marked variable or function comes from.
  static unsigned partOf(const llvm::GlobalObject &Marked);

  /// The functions that \p Call can reach if its pointer is unknown.
  SmallVector<const llvm::Function *>
  possibleCallees(const llvm::CallBase &Call) const;
  /// \p Root and all that it can call.
  std::vector<const llvm::Function *>
  reachableFrom(const llvm::Function &Root) const;

  /// The innermost frame of \p Where that is the user's code.
  const llvm::DILocation *userFrame(const llvm::DILocation *Where);
  Location locate(const llvm::DILocation *UserFrame);
  /// The innermost assignment whose value contains \p Where.
  const Assignment *assignmentAround(const Location &Where) const;

private:
  const std::string *pathOf(const llvm::DILocation &Where);

  std::unique_ptr<llvm::Module> Code;
  ArrayRef<ProgramPart> Parts;
  Objects Table;
  std::vector<const llvm::Function *> AddressTaken;
  llvm::StringMap<std::string> UserFiles;
  llvm::DenseMap<const llvm::Metadata *, const std::string *> Paths;
  llvm::DenseMap<const llvm::Function *, std::unique_ptr<ControlFlow>> Flows;
};

} // namespace cmem::lanes

#endif // CMEM_LIB_LANES_INTERPRETER_LINKEDSLICES_H
