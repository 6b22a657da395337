//===- Calls.h - Calls of host code as steps --------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_FLOW_CALLS_H
#define CMEM_LIB_FRONTEND_FLOW_CALLS_H

#include "Terms.h"

namespace cmem::flow {

class Calls {
public:
  Calls(ParsedUnit &Unit, Terms &Values) : Unit(Unit), Values(Values) {}

  void addCall(const clang::CallExpr *Call, std::vector<Step> &Into);
  /// Runs a constructor or a destructor on the object at \p Self.
  void addSpecial(const clang::CXXMethodDecl *F, const Term &Self,
                  ArrayRef<const clang::Expr *> Arguments,
                  std::vector<Step> &Into);

  /// Whether running \p F can queue work, wait, lock or start a thread.
  bool mayOrder(const clang::FunctionDecl *F);
  /// Whether \p F is one that the unit gives a graph, if anything calls it.
  bool isFollowed(const clang::FunctionDecl *F);

private:
  bool launchesReader(const clang::FunctionDecl *F);
  struct Site {
    const clang::FunctionDecl *Callee;
    Term Result, Self;
    ArrayRef<const clang::Expr *> Arguments;
  };

  bool isStock(const clang::FunctionDecl *F) const;
  void add(const Site &S, std::vector<Step> &Into);
  bool addThreading(const Site &S, std::vector<Step> &Into);
  bool addSpawn(ArrayRef<const clang::Expr *> Arguments,
                std::vector<Step> &Into);
  void addTouches(const Site &S, std::vector<Step> &Into);

  ParsedUnit &Unit;
  Terms &Values;
  llvm::DenseMap<const clang::Decl *, bool> Orders;
  llvm::DenseMap<const clang::FunctionDecl *, bool> Launchers;
};

/// The steps of a launch or of a call of CUDA's runtime.
void addRuntimeCall(const clang::CallExpr *Call, const Location &Where,
                    Terms &Values, std::vector<Step> &Into);

} // namespace cmem::flow

#endif // CMEM_LIB_FRONTEND_FLOW_CALLS_H
