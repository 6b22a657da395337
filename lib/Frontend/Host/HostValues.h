//===- HostValues.h - Numbers that host code is sure to compute -----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Works backwards from an expression, on demand: through constructors, calls,
/// arguments and the assignments that reach it. It gives each value that the
/// expression can have, so the members of one dim3 stay together.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_HOST_HOSTVALUES_H
#define CMEM_LIB_FRONTEND_HOST_HOSTVALUES_H

#include "Frontend/Device/AccessPath.h"
#include "Frontend/ParsedUnit.h"
#include "KnownValue.h"
#include "clang/Analysis/CFG.h"
#include <deque>
#include <map>

namespace cmem {

class HostValues {
public:
  using Candidates = known::Candidates;

  /// A function, and the call that runs it if that is known.
  struct Frame {
    const clang::ValueDecl *Function;
    ArrayRef<const clang::Expr *> Arguments;
    const Frame *Caller = nullptr;
    /// Of a method: what the caller calls it on.
    const clang::Expr *Object = nullptr;
  };

  /// Unless \p IsOpen, other files are taken to name only what a header
  /// declares.
  explicit HostValues(ParsedUnit &Unit, bool IsOpen = false)
      : Unit(Unit), AST(Unit.AST), IsOpen(IsOpen) {}

  /// The names for which that was assumed since the last call.
  std::vector<std::string> takeAssumed() { return std::exchange(Assumed, {}); }

  /// What \p Call gives its callee's parameters.
  static ArrayRef<const clang::Expr *> argumentsOf(const clang::CallExpr *Call);
  /// One frame for each way in which \p Function is called.
  SmallVector<const Frame *> framesOf(const clang::ValueDecl *Function);
  /// A pointer or a reference has the value of what it refers to.
  Candidates evaluate(const clang::Expr *E, const Frame &In);

private:
  struct Mention {
    const clang::Expr *E;
    const clang::ValueDecl *Within;
  };
  using Writes = llvm::DenseMap<const clang::Stmt *, AccessPath>;

  /// Past this, a value is unknown.
  static constexpr unsigned MaxSteps = 2000;

  static const clang::Expr *objectOf(const clang::CallExpr *Call);
  using FramesByFunction =
      llvm::DenseMap<const clang::ValueDecl *, SmallVector<const Frame *>>;
  SmallVector<const Frame *> framesOf(const clang::ValueDecl *Function,
                                      unsigned Depth, FramesByFunction &Known);
  /// Those of a constructor are the expressions that run it.
  ArrayRef<Mention> mentionsOf(const clang::ValueDecl *D);
  bool isShared(const clang::ValueDecl *D);
  bool hasUnseenCallers(const clang::FunctionDecl *F);
  Candidates compute(const clang::Expr *E, const Frame &In);
  Candidates evaluateCall(const clang::CallExpr *Call, const Frame &In);
  Candidates construct(const clang::CXXConstructExpr *Construct,
                       const Frame &In);
  Candidates initialValue(const clang::VarDecl *V, const Frame &In);
  /// The value just before \p At, or at the function's end if that is null.
  Candidates variableAt(const clang::VarDecl *V, const clang::Stmt *At,
                        const Frame &In);
  Candidates afterWrite(const clang::VarDecl *V, const AccessPath &Write,
                        const Frame &In);
  /// What the construction of the object that \p In runs on gave \p Field.
  std::optional<Candidates> ownField(const clang::FieldDecl *Field,
                                     const Frame &In);
  const clang::Expr *constructionOf(const clang::Expr *Object);
  Candidates anyValueOf(const clang::ValueDecl *D);
  bool onlyReads(const clang::CXXConstructExpr *Construct,
                 const clang::Expr *Argument);
  std::optional<Writes> writesOf(const clang::ValueDecl *D);

  ParsedUnit &Unit;
  clang::ASTContext &AST;
  bool IsOpen;
  std::vector<std::string> Assumed;
  /// The user's functions that a library's templates call.
  std::optional<DeclSet> CalledBack;
  std::deque<Frame> Frames;
  std::optional<llvm::DenseMap<const clang::ValueDecl *, std::vector<Mention>>>
      Mentions;
  std::map<const clang::ValueDecl *, std::unique_ptr<clang::CFG>> Graphs;
  SmallVector<std::pair<const clang::Stmt *, const Frame *>> Open;
  unsigned Steps = 0;
};

} // namespace cmem

#endif // CMEM_LIB_FRONTEND_HOST_HOSTVALUES_H
