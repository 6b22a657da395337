//===- ParsedUnit.h - One AST, and the steps that read it -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_PARSEDUNIT_H
#define CMEM_LIB_FRONTEND_PARSEDUNIT_H

#include "Frontend/Device/UseGraph.h"
#include "cmem/Frontend/Summarize.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/AST/Mangle.h"

namespace cmem {

struct ParsedUnit {
  ParsedUnit(clang::ASTContext &AST, const SourceWatch &Watch,
             const BuildMode &Mode);

  /// The same on both sides and in every unit.
  std::string symbolOf(const clang::ValueDecl *D);
  std::string nameOf(const clang::NamedDecl *D) const;
  Linkage linkageOf(const clang::ValueDecl *D) const;
  bool isConstant(const clang::ValueDecl *D) const {
    return Constants.contains(D);
  }
  /// Whether \p D is a strong function that other units can call on the device.
  bool isExported(const clang::ValueDecl *D) const;

  clang::ASTContext &AST;
  const SourceWatch &Watch;
  BuildMode Mode;
  Places Where;
  UseGraph Graph;
  /// The variables that can be in the bank.
  DeclSet Constants;
  /// All that the unit defines, the instantiations of libraries' included.
  DeclSet Kernels;
  /// What the host can run.
  DeclSet HostCode;

private:
  std::unique_ptr<clang::MangleContext> Mangler;
};

/// A read that device code makes, or may make through a pointer.
struct DeviceAccess {
  const clang::ValueDecl *Variable;
  clang::SourceLocation Loc;
  uint64_t Begin, End;
  bool IsLoad, IsFixed;
};

/// Those of one function, without its callees.
std::vector<DeviceAccess> accessesOf(ParsedUnit &Unit,
                                     const clang::ValueDecl *D);

/// The constants in the order of an unsorted bank. A specialisation that no
/// compiled code names is left out.
DeclSet orderVariables(ParsedUnit &Unit);

std::vector<Variable> describeVariables(ParsedUnit &Unit);

struct EntryPoints {
  std::vector<EntryPoint> Points;
  /// The roots of the slice.
  DeclSet Sliced;
  std::vector<std::string> Wanted;
};
EntryPoints findEntryPoints(ParsedUnit &Unit, bool Parameters);

Expected<Slice> lowerToSlice(ParsedUnit &Unit, const DeclSet &Roots,
                             bool Parameters);

void findLaunches(ParsedUnit &Unit, HostSide &Into);
void findHostUses(ParsedUnit &Unit, HostSide &Into);

/// Why the errors may have hidden something, if they may.
std::optional<std::string> findHarmfulError(ParsedUnit &Unit);

std::vector<UnseenName> findUnseenNames(ParsedUnit &Unit);

/// How the mangler and the code generator know \p D.
clang::GlobalDecl globalOf(const clang::ValueDecl *D);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PARSEDUNIT_H
