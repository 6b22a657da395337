//===- Observer.h - A unit's record from someone else's parse ---*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// clang-tidy parses one side of a unit, once, with flags of its own. This
/// gives from that parse what the program's scan and parses give, and a gap for
/// what it cannot.
///
//===----------------------------------------------------------------------===//

#ifndef CMEM_FRONTEND_OBSERVER_H
#define CMEM_FRONTEND_OBSERVER_H

#include "cmem/Model/Record.h"
#include <memory>

namespace clang {
class ASTContext;
class Preprocessor;
} // namespace clang

namespace cmem {

class Observer {
public:
  /// \p PP must not have started. \p Rules overrides what the command says.
  Observer(clang::Preprocessor &PP, std::optional<Compiler> Rules);
  ~Observer();

  /// Adds the libraries' headers that were read to \p Inputs.
  UnitRecord finish(clang::ASTContext &AST, bool Parameters,
                    std::vector<SourceFile> &Inputs);

private:
  struct State;
  /// The preprocessor's callbacks may outlive this.
  std::shared_ptr<State> Self;
};

} // namespace cmem

#endif // CMEM_FRONTEND_OBSERVER_H
