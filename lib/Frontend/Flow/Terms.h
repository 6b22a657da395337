//===- Terms.h - Expressions of host code as terms --------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef CMEM_LIB_FRONTEND_FLOW_TERMS_H
#define CMEM_LIB_FRONTEND_FLOW_TERMS_H

#include "Frontend/ParsedUnit.h"

namespace cmem::flow {

inline Term literal(int64_t Number) { return {Term::Literal, Number}; }
inline Term load(Term Address) {
  return {Term::Load, 0, "", {std::move(Address)}};
}
inline Term apply(StringRef Name, std::vector<Term> Parts) {
  return {Term::Apply, 0, Name.str(), std::move(Parts)};
}
Term plus(Term Left, Term Right);

bool isStream(clang::QualType T);

/// Whether \p F is a member of one of the C++ library's \p Classes.
bool isMemberOf(const clang::FunctionDecl *F, ArrayRef<StringRef> Classes);

/// The object that \p Call is on, or null, and its other arguments.
std::pair<const clang::Expr *, ArrayRef<const clang::Expr *>>
splitArguments(const clang::CallExpr *Call);

/// Numbers the variables and the temporaries of a unit's functions.
class Terms {
public:
  explicit Terms(ParsedUnit &Unit) : Unit(Unit), AST(Unit.AST) {}
  void enter(const clang::FunctionDecl *F) { Current = F; }

  /// The value of a scalar, and the address of anything else.
  Term of(const clang::Expr *E, unsigned Depth = 0);
  /// The same, with the load that binding to a reference has left out.
  Term valueOf(const clang::Expr *E);
  Term addressOf(const clang::ValueDecl *D);
  Term self();
  /// Where the result of a call or a construction is kept.
  Term slotOf(const clang::Expr *E);
  Term bytesOf(clang::QualType T) const;
  /// The new value in `++`, `+=` and their kin.
  Term updated(const clang::Expr *Target, StringRef Operator, Term By);
  /// A call that needs no step, since a term says all that it does.
  std::optional<Term> ofPureCall(const clang::CallExpr *Call, unsigned Depth);

  /// The functions that the terms so far name.
  DeclSet Named;

private:
  std::vector<Term> functionsIn(const clang::Expr *Element);
  Term slot(const clang::FunctionDecl *Owner, const void *Key);
  Term scaled(Term Count, clang::QualType Pointer) const;
  Term ofCast(const clang::CastExpr *Cast, unsigned Depth);
  Term ofUnary(const clang::UnaryOperator *Op, unsigned Depth);
  Term ofBinary(const clang::BinaryOperator *Op, unsigned Depth);
  Term ofMember(const clang::MemberExpr *Member, unsigned Depth);

  ParsedUnit &Unit;
  clang::ASTContext &AST;
  const clang::FunctionDecl *Current = nullptr;
  llvm::DenseMap<const void *, unsigned> Slots;
};

} // namespace cmem::flow

#endif // CMEM_LIB_FRONTEND_FLOW_TERMS_H
