//===- Writes.cpp - Stores to constants in device code --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Follows a constant's address through local pointers, references, parameters
/// and `this`. A pointer that is ever given another value is not followed.
///
//===----------------------------------------------------------------------===//

#include "AccessPath.h"
#include "Conditions.h"
#include "Frontend/ParsedUnit.h"
#include "Holders.h"

using namespace clang;

namespace cmem {

constexpr unsigned MaxHops = 6;

static void collectThis(const Stmt *S, SmallVector<const Expr *> &Into) {
  if (const auto *This = dyn_cast_or_null<CXXThisExpr>(S))
    Into.push_back(This);
  else if (S && !isa<LambdaExpr>(S))
    for (const Stmt *Child : S->children())
      collectThis(Child, Into);
}

static bool writesFirstArgument(ParsedUnit &Unit, const FunctionDecl *F) {
  StringRef Name = F->getIdentifier() ? F->getName() : "";
  return !Unit.Where.isUsers(F->getLocation()) &&
         (Name.starts_with("atomic") || Name == "memcpy" || Name == "memset");
}

namespace {
/// A function that the address has come into.
struct Visited {
  const ValueDecl *Code;
  /// The call that passed it in, if one did, and the function of that call.
  const CallExpr *Call = nullptr;
  const Visited *Caller = nullptr;
};
} // namespace

static const Expr *findStore(ParsedUnit &Unit, const Expr *Mention, Handle Held,
                             const Visited &In, unsigned Hops);

/// Whether the constants that the call passes keep \p Mention from running.
static bool isSkippedByArguments(ParsedUnit &Unit, const Expr *Mention,
                                 const Visited &In) {
  const auto *F = dyn_cast_or_null<FunctionDecl>(Unit.Graph[In.Code].D);
  if (!F || !In.Call || In.Call->getNumArgs() != F->getNumParams() ||
      llvm::any_of(Unit.Graph.withParents(In.Code).Mentions, [&](auto *E) {
        return isa<ParmVarDecl>(namedBy(E)) &&
               E->getType()->isIntegralOrEnumerationType() &&
               accessPathOf(E, {}, Unit.Graph, Unit.AST).What !=
                   AccessPath::Load;
      }))
    return false;
  return isInDeadBranch(Mention, Unit.Graph, Unit.AST, [&](const Expr *Test) {
    APValue Value;
    return !Test->isValueDependent() &&
                   Test->EvaluateWithSubstitution(
                       Value, Unit.AST, F,
                       {In.Call->getArgs(), In.Call->getNumArgs()}) &&
                   Value.isInt()
               ? Value.getInt().tryExtValue()
               : std::nullopt;
  });
}

/// Follows an address that \p In returns.
static const Expr *findStoreInCallers(ParsedUnit &Unit, Handle Held,
                                      const Visited &In, unsigned Hops) {
  if (In.Call)
    return findStore(Unit, In.Call, Held, *In.Caller, Hops + 1);
  for (const ValueDecl *D : Unit.Graph.definitions())
    for (const CallExpr *Call : Unit.Graph[D].Calls)
      if (isOnDevice(D) && !isOnHost(D) &&
          declaresSameEntity(Call->getDirectCallee(), In.Code)) {
        Unit.Graph.withParents(D);
        if (const Expr *Store = findStore(Unit, Call, Held, {D}, Hops + 1))
          return Store;
      }
  return nullptr;
}

/// Null if none was found.
static const Expr *findStore(ParsedUnit &Unit, const Expr *Mention, Handle Held,
                             const Visited &In, unsigned Hops) {
  const ValueDecl *Within = In.Code;
  Unit.Graph.focusOn(Within);
  AccessPath F = accessPathOf(Mention, Held, Unit.Graph, Unit.AST);
  if (F.What == AccessPath::Load || Hops == MaxHops ||
      isInDeadBranch(Mention, Unit.Graph, Unit.AST) ||
      isSkippedByArguments(Unit, Mention, In))
    return nullptr;
  if (F.What == AccessPath::Store)
    return F.Last;
  if (isa_and_nonnull<ReturnStmt>(F.User))
    return findStoreInCallers(Unit, F.Held, In, Hops);
  for (const Expr *Pointer : holderOf(F, Within, Unit.Graph, Unit.AST).Pointers)
    if (const Expr *Store =
            findStore(Unit, Pointer, {Handle::PointerObject}, In, Hops + 1))
      return Store;
  const auto *Call = dyn_cast_or_null<CallExpr>(F.User);
  const auto *Member = dyn_cast_or_null<MemberExpr>(F.User);
  if (F.What == AccessPath::Argument || Member)
    Within = Member ? dyn_cast<CXXMethodDecl>(namedBy(Member))
                    : Call->getDirectCallee();
  else if (F.What != AccessPath::Bound)
    return nullptr;
  if (!Within)
    return nullptr;
  if (F.What == AccessPath::Argument && !F.Index &&
      F.Held.What == Handle::Pointer &&
      writesFirstArgument(Unit, cast<FunctionDecl>(Within)))
    return F.Last;
  Unit.need(Within);
  const Definition &Code = Unit.Graph.withParents(Within);
  if (!Code.D)
    return nullptr;

  SmallVector<const Expr *> Names;
  if (!F.Receiver) {
    if (Member || (isa<CXXOperatorCallExpr>(Call) && !F.Index))
      collectThis(Code.D->getBody(), Names);
    F.Held.What = Handle::Pointer;
  } else if (F.Receiver->hasLocalStorage()) {
    llvm::copy_if(Code.Mentions, std::back_inserter(Names),
                  [&](const Expr *E) { return namedBy(E) == F.Receiver; });
    if (F.Held.What == Handle::Pointer)
      F.Held.What = Handle::PointerObject;
  }
  if (F.Held.What == Handle::PointerObject &&
      llvm::any_of(Code.Assignments, [&](const auto &Assignment) {
        return Assignment.first == F.Receiver &&
               Assignment.second != F.Receiver->getInit() &&
               Assignment.second->getType()->isPointerType();
      }))
    return nullptr;
  if (Member)
    Call = dyn_cast_or_null<CallExpr>(Unit.Graph.parentOf(Member));
  Visited Callee{Within, Call, &In};
  for (const Expr *Name : Names)
    if (const Expr *Store =
            findStore(Unit, Name, F.Held,
                      F.What == AccessPath::Bound ? In : Callee, Hops + 1))
      return Unit.Where.isUsers(Store->getExprLoc()) ? Store : F.Last;
  return nullptr;
}

std::vector<std::pair<const ValueDecl *, DeviceWrite>>
findDeviceWrites(ParsedUnit &Unit) {
  std::vector<std::pair<const ValueDecl *, DeviceWrite>> Writes;
  if (Unit.Constants.empty())
    return Writes;
  // A function for both sides may be meant for the host.
  SmallVector<const ValueDecl *> Roots(Unit.Kernels.getArrayRef());
  llvm::copy_if(Unit.Graph.definitions(), std::back_inserter(Roots),
                [&](auto *D) {
                  return isa<FunctionDecl>(D) && isOnDevice(D) && !isOnHost(D);
                });
  for (const ValueDecl *D : Unit.Graph.closure(Roots, [](const Use &U) {
         return U.IsEvaluated && isOnDevice(U.Target);
       }))
    for (const Use &U : Unit.Graph[D].Uses)
      if (U.IsEvaluated && Unit.isConstant(U.Target) && isa<FunctionDecl>(D) &&
          Unit.Where.isUsers(U.Mention->getExprLoc()))
        if (const Expr *Store = findStore(Unit, U.Mention, {}, {D}, 0))
          Writes.push_back({U.Target,
                            {Unit.Where.locate(U.Mention->getBeginLoc()),
                             Unit.Where.locate(Store->getBeginLoc())}});
  return Writes;
}

} // namespace cmem
