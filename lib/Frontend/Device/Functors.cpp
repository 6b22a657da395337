//===- Functors.cpp - Objects that a framework keeps in a constant --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Kokkos and its kin copy a large functor into a constant buffer of their own,
/// and cast that to its type. The user knows the member that is read, not the
/// buffer.
///
//===----------------------------------------------------------------------===//

#include "Frontend/ParsedUnit.h"

using namespace clang;

namespace cmem {

/// The constant that \p Kernel casts to a class from one of its template's
/// arguments, if any.
static const ValueDecl *bufferOf(ParsedUnit &Unit, const ValueDecl *Kernel) {
  if (!cast<FunctionDecl>(Kernel)->isTemplateInstantiation())
    return nullptr;
  for (const Use &U : Unit.Graph[Kernel].Uses) {
    if (!Unit.isConstant(U.Target) ||
        U.Target->getType()->getBaseElementTypeUnsafe()->isRecordType())
      continue;
    for (const Stmt *S = Unit.Graph.parentOf(U.Mention);
         isa_and_nonnull<CastExpr, ParenExpr, UnaryOperator>(S);
         S = Unit.Graph.parentOf(S)) {
      const auto *Cast = dyn_cast<ExplicitCastExpr>(S);
      QualType To =
          Cast ? Cast->getTypeAsWritten()->getPointeeType() : QualType();
      if (!To.isNull() && To->isRecordType() &&
          To->getAs<SubstTemplateTypeParmType>())
        return U.Target;
    }
  }
  return nullptr;
}

/// The subscript of which \p Mention, or a part of it, is the array.
static const Expr *subscriptOf(const UseGraph &Graph, const Expr *Mention) {
  const Stmt *Part = Mention, *User = Graph.parentOf(Part);
  while (isa_and_nonnull<ImplicitCastExpr, ParenExpr, MemberExpr>(User)) {
    // A pointer leads out of the object.
    if (const auto *Load = dyn_cast<ImplicitCastExpr>(User);
        Load && Load->getCastKind() == CK_LValueToRValue)
      return nullptr;
    User = Graph.parentOf(Part = User);
  }
  if (const auto *Plain = dyn_cast_or_null<ArraySubscriptExpr>(User))
    return Plain->getBase() == Part ? Plain : nullptr;
  const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(User);
  return Call && Call->getOperator() == OO_Subscript && Call->getArg(0) == Part
             ? Call
             : nullptr;
}

std::vector<MemberRead> findMemberReads(ParsedUnit &Unit,
                                        const DeclSet &Roots) {
  std::vector<MemberRead> Reads;
  llvm::DenseSet<std::pair<const ValueDecl *, SourceLocation>> Listed;
  for (const ValueDecl *Root : Roots) {
    const ValueDecl *Buffer = bufferOf(Unit, Root);
    for (const ValueDecl *D :
         Buffer ? Unit.Graph.deviceClosure(Root) : DeclSet()) {
      if (!Unit.Where.isUsers(D->getLocation()))
        continue;
      for (const Expr *E : Unit.Graph.withParents(D).Mentions) {
        const auto *Member = dyn_cast<MemberExpr>(E);
        bool IsOwn =
            Member ? isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts())
                   : cast<DeclRefExpr>(E)->refersToEnclosingVariableOrCapture();
        const Expr *Subscript = IsOwn ? subscriptOf(Unit.Graph, E) : nullptr;
        if (Subscript && Listed.insert({Buffer, E->getExprLoc()}).second)
          Reads.push_back({Unit.symbolOf(Buffer),
                           {namedBy(E)->getNameAsString(),
                            Unit.Where.locate(Subscript->getBeginLoc()),
                            Unit.Where.locate(Subscript->getEndLoc())},
                           Unit.Where.locate(namedBy(E)->getLocation())});
      }
    }
  }
  return Reads;
}

} // namespace cmem
