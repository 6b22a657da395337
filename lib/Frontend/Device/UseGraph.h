//===- UseGraph.h - Which definition names which ----------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Takes a parsed unit, and gives for each function and variable what it names
/// and calls, on either side. It works on a tree with errors, and marks the
/// definitions that have them. It must not outlive the tree.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_DEVICE_USEGRAPH_H
#define CMEM_LIB_FRONTEND_DEVICE_USEGRAPH_H

#include "Frontend/Places.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/ADT/SetVector.h"

namespace cmem {

bool isKernel(const clang::Decl *D);
/// Whether \p D is a function or a variable that exists on that side. A kernel
/// runs on the device.
bool isOnDevice(const clang::Decl *D);
bool isOnHost(const clang::Decl *D);

/// Whether \p D is a part of the C++ library.
bool isStandard(const clang::Decl *D);

struct Use {
  /// A function, or a variable with static storage. Canonical.
  const clang::ValueDecl *Target;
  /// Null for an implicit call, such as a destructor's.
  const clang::Expr *Mention;
  bool IsEvaluated;
};

/// A function's body or a variable's initialiser.
struct Definition {
  /// Null if the unit has only a declaration.
  const clang::ValueDecl *D = nullptr;
  /// In source order.
  std::vector<Use> Uses;
  /// Every name of a variable, a field or a function.
  std::vector<const clang::Expr *> Mentions;
  std::vector<const clang::CallExpr *> Calls;
  std::vector<const clang::CXXConstructExpr *> Constructions;
  std::vector<const clang::GCCAsmStmt *> Assembly;
  std::vector<std::pair<const clang::NamedDecl *, const clang::Expr *>>
      Assignments;
  /// Statics, lambdas and local classes.
  std::vector<const clang::Decl *> Nested;
  /// Each statement that another definition has too, with its parent here. A
  /// template shares what does not depend on its arguments.
  std::vector<std::pair<const clang::Stmt *, const clang::Stmt *>> Shared;
  bool CallsIndirectly = false;
  bool HasErrors = false;
};

using DeclSet = llvm::SetVector<const clang::ValueDecl *>;

/// The user's definitions are found at once; a library's are read on demand.
class UseGraph {
public:
  /// A library's function that holds one of \p Qualifiers counts as the user's.
  UseGraph(clang::ASTContext &AST, Places &Where,
           ArrayRef<clang::SourceLocation> Qualifiers);

  const Definition &operator[](const clang::ValueDecl *D);

  /// Functions and variables, instantiations included, and of system headers
  /// those that any unit emits. Canonical.
  const DeclSet &definitions() const { return Definitions; }
  /// The user's functions that are templates, or are inside one.
  const DeclSet &patterns() const { return Patterns; }
  /// Every variable with static storage, defined or not.
  const DeclSet &variables() const { return Variables; }
  /// Template declarations and namespace blocks.
  ArrayRef<const clang::Decl *> landmarks() const { return Landmarks; }

  /// \p Roots and all that they use, as far as \p Follow accepts.
  DeclSet closure(ArrayRef<const clang::ValueDecl *> Roots,
                  function_ref<bool(const Use &)> Follow);
  /// What can run, or be read, on the device once \p Root runs.
  DeclSet deviceClosure(const clang::ValueDecl *Root);
  /// The device functions that a call through a pointer can reach.
  const DeclSet &indirectTargets();

  /// As operator[], and parentOf then knows all that is inside \p D.
  const Definition &withParents(const clang::ValueDecl *D);
  /// Known at first only on the way up from a Use, to save memory. That of a
  /// shared statement is in the definition that was looked up last.
  const clang::Stmt *parentOf(const clang::Stmt *S) const {
    return Parents.lookup(S).first;
  }
  /// Frees their memory; parentOf must not be called again.
  void forgetParents() {
    Parents = decltype(Parents)();
    Ancestors = decltype(Ancestors)();
  }
  enum class Ancestor : uint8_t { Conditional, Dead, Declaring };
  /// The nearest statement from \p S upwards that \p Matches, or null. The
  /// answers are kept under \p Kind, since generated code nests thousands deep.
  const clang::Stmt *
  findUpwards(const clang::Stmt *S, Ancestor Kind,
              function_ref<bool(const clang::Stmt *)> Matches) const;
  void focusOn(const clang::ValueDecl *D) { (*this)[D]; }
  bool isCallee(const clang::Expr *Mention) const;

private:
  bool holdsQualifier(const clang::Decl *D) const;
  void walk(const clang::Decl *D);
  void walkFunction(const clang::FunctionDecl *F);
  void walkVariable(const clang::VarDecl *V);
  void collect(const clang::Stmt *S, const clang::Stmt *Parent,
               bool IsEvaluated, Definition &Into);
  void collectFunction(const clang::FunctionDecl *F, Definition &Into);
  void collectDefinition(const clang::ValueDecl *D, Definition &Into);

  clang::ASTContext &AST;
  Places &Where;
  ArrayRef<clang::SourceLocation> Qualifiers;
  DeclSet Definitions, Patterns, Variables;
  std::vector<const clang::Decl *> Landmarks;
  std::optional<DeclSet> IndirectTargets;
  llvm::DenseSet<const clang::Decl *> Walked;
  llvm::DenseMap<const clang::ValueDecl *, std::unique_ptr<Definition>> Nodes;
  /// With the first definition that has the statement, until a second does.
  llvm::DenseMap<const clang::Stmt *,
                 std::pair<const clang::Stmt *, Definition *>>
      Parents;
  /// For findUpwards, until a parent changes.
  mutable llvm::DenseMap<std::pair<const clang::Stmt *, Ancestor>,
                         const clang::Stmt *>
      Ancestors;
  Definition *Collecting = nullptr;
  llvm::DenseSet<const Definition *> HaveParents;
  bool KeepsAllParents = false;
};

/// What a DeclRefExpr or a MemberExpr names.
const clang::ValueDecl *namedBy(const clang::Expr *Mention);

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_DEVICE_USEGRAPH_H
