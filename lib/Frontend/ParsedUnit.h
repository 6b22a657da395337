//===- ParsedUnit.h - One AST, and the steps that read it -------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes one side of a unit as Clang parsed it, errors and all. Each step below
/// gives plain values, and assumes that the AST outlives it and no more. None
/// may take a declaration to be valid.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_PARSEDUNIT_H
#define CMEM_LIB_FRONTEND_PARSEDUNIT_H

#include "FileOwner.h"
#include "Frontend/Device/UseGraph.h"
#include "cmem/Frontend/Summarize.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/AST/Mangle.h"

namespace cmem {

struct ParameterUse;

struct ParsedUnit {
  ParsedUnit(clang::ASTContext &AST, const SourceWatch &Watch,
             const BuildMode &Mode);

  /// The same on both sides and in every unit.
  std::string symbolOf(const clang::ValueDecl *D);
  std::string nameOf(const clang::NamedDecl *D) const;
  Linkage linkageOf(const clang::ValueDecl *D) const;
  Origin originOf(clang::SourceLocation Loc) const;
  bool isConstant(const clang::ValueDecl *D) const {
    return Constants.contains(D);
  }
  /// Whether uploads to \p D are checked.
  bool isSymbol(const clang::ValueDecl *D) const {
    return Constants.contains(D) || Globals.contains(D);
  }
  /// Whether the runtime knows \p V as a symbol.
  bool isDeviceVariable(const clang::VarDecl *V) const {
    return !isOnHost(V) || SaidOnDeviceOnly.contains(V);
  }
  /// Clang drops `__managed__`, so such a variable looks like the host's.
  bool isManaged(const clang::VarDecl *V);
  bool isOutside(clang::SourceLocation Loc) const {
    return Watch.IsOutside ? Watch.IsOutside(Loc) : !Where.isUsers(Loc);
  }
  /// Whether \p D is a strong function that other units can call on the device.
  bool isExported(const clang::ValueDecl *D) const;

  /// To be called before the lack of \p D's body decides anything.
  void need(const clang::ValueDecl *D);

  clang::ASTContext &AST;
  const SourceWatch &Watch;
  BuildMode Mode;
  Places Where;
  FileOwner Whose;
  /// Where a library's header, not the toolkit's, says `__constant__`.
  std::vector<clang::SourceLocation> LibraryQualifiers;
  UseGraph Graph;
  /// The variables that can be in the bank.
  DeclSet Constants;
  /// The user's `__device__` variables, without the managed ones.
  DeclSet Globals;
  /// Those constants whose size is only what Clang made of an error.
  DeclSet Unsized;
  /// All that the unit defines, the instantiations of libraries' included.
  DeclSet Kernels;
  /// Empty unless parameters are checked: the kernels whose parameters the user
  /// can change, and those of them that do more with one than load its scalars.
  DeclSet ListedKernels, ExaminedKernels;
  /// What the host can run.
  DeclSet HostCode;
  /// The code in which values are followed: the user's, and as much of a
  /// library's as the host can run.
  DeclSet Followed;
  /// See SideContents::Lacking.
  llvm::SetVector<const clang::FunctionDecl *> Lacking;

private:
  std::vector<clang::SourceLocation> findLibraryQualifiers() const;
  void findGlobals();

  std::unique_ptr<clang::MangleContext> Mangler;
  DeclSet SaidOnDeviceOnly;
  SmallVector<clang::SourceLocation> Managed;
};

/// How the mangler and the code generator know \p D.
clang::GlobalDecl globalOf(const clang::ValueDecl *D);

// Device/

/// A read that device code makes, or may make through a pointer.
struct DeviceAccess {
  const clang::ValueDecl *Variable;
  clang::SourceLocation Loc;
  /// The bytes that it can touch.
  uint64_t Begin, End;
  bool IsLoad, IsFixed;
  /// Of the type that is loaded.
  uint64_t Alignment = 1;
  /// It lies under a test that is false at compile time.
  bool IsDead = false;
  const clang::Expr *Mention = nullptr;
};

/// Those of one function, without its callees.
std::vector<DeviceAccess> accessesOf(ParsedUnit &Unit,
                                     const clang::ValueDecl *D);

/// The constants in the order of an unsorted bank. A specialisation that no
/// compiled code names is left out.
DeclSet constantsInOrder(ParsedUnit &Unit);

/// The room that a variable of type \p T takes in the bank.
uint64_t bankSizeOf(ParsedUnit &Unit, clang::QualType T);

/// Those constants, each with its size and what the unit does with it.
std::vector<Variable> describeVariables(ParsedUnit &Unit);

/// The same for ParsedUnit::Globals, with only what the checks of uploads need.
std::vector<Variable> describeGlobals(ParsedUnit &Unit);

/// Each place that must change if \p V's qualifier does.
std::vector<Declaration> describeDeclarations(ParsedUnit &Unit,
                                              const clang::VarDecl *V);

/// Nothing if the use \p U in \p D reads at a fixed offset, or not at all.
std::optional<Mention> describeMention(ParsedUnit &Unit,
                                       const clang::ValueDecl *D, const Use &U);

/// The constants that might not compile, or might change their meaning, with
/// `const`. \p Code is all that can name them.
DeclSet findMutableConstants(ParsedUnit &Unit, const DeclSet &Code);

/// Whether each mention of \p P in \p F would mean the same if it were const.
bool canBeConst(ParsedUnit &Unit, const clang::FunctionDecl *F,
                const clang::ParmVarDecl *P);

/// Sets ParsedUnit::ListedKernels and ParsedUnit::ExaminedKernels.
void chooseKernels(ParsedUnit &Unit);

/// Those of the listed kernels.
std::vector<Signature> describeKernels(ParsedUnit &Unit,
                                       ArrayRef<ParameterUse> Uses);

struct EntryPoints {
  std::vector<EntryPoint> Points;
  /// The roots of the slice.
  DeclSet Sliced;
  /// See UnitContents::Wanted.
  std::vector<std::string> Wanted;
};

/// The kernels and exported functions that reach a constant, or may help to.
EntryPoints findEntryPoints(ParsedUnit &Unit);

/// A gap for each kernel template of the unit's own file that may reach a
/// constant, and that nothing instantiates.
std::vector<Gap> findUninstantiatedKernels(ParsedUnit &Unit);

/// The user's subscripts of members, where one of \p Roots takes a constant for
/// an object of the user's.
std::vector<MemberRead> findMemberReads(ParsedUnit &Unit, const DeclSet &Roots);

/// Each store to a constant, with the constant.
std::vector<std::pair<const clang::ValueDecl *, DeviceWrite>>
findDeviceWrites(ParsedUnit &Unit);

/// Sets the IR that feeds the reads of \p Roots, and their workloads. Adds a
/// gap if there can be none. Returns what the examined kernels do with their
/// parameters.
std::vector<ParameterUse> lowerToSlice(ParsedUnit &Unit, const DeclSet &Roots,
                                       DevicePass &Into,
                                       std::vector<Gap> &Gaps);

/// A gap for each error that may have hidden a constant, a read or a launch,
/// or with \p Parameters a kernel. Sets ParsedUnit::Unsized.
std::vector<Gap> findHarmfulErrors(ParsedUnit &Unit, bool Parameters);

/// Those of \p Errors that may have changed the size or alignment of \p V.
std::vector<const SourceWatch::Problem *>
findErrorsInType(ParsedUnit &Unit, const clang::VarDecl *V,
                 ArrayRef<const SourceWatch::Problem *> Errors);

// Host/

/// Each launch, with as much of its shape as the source settles.
void findLaunches(ParsedUnit &Unit, HostSide &Into);

/// What host code does with each constant, and its calls that take a symbol.
void findHostUses(ParsedUnit &Unit, HostSide &Into);

// Flow/

/// The graphs of the host's functions. \p Into must have its uses.
void findHostFlow(ParsedUnit &Unit, HostSide &Into);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_PARSEDUNIT_H
