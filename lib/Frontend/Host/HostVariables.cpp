//===- HostVariables.cpp - The writes and calls that reach a variable -----===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostValues.h"

using namespace clang;
using namespace cmem::known;

namespace cmem {

// Past either, a parameter is unknown.
constexpr size_t MaxFrames = 32;
constexpr unsigned MaxCallerDepth = 3;

ArrayRef<HostValues::Mention> HostValues::mentionsOf(const ValueDecl *D) {
  if (!Mentions) {
    Mentions.emplace();
    for (const ValueDecl *Within : Unit.Graph.definitions())
      for (const Expr *E : Unit.Graph[Within].Mentions)
        (*Mentions)[namedBy(E)].push_back({E, Within});
  }
  auto Found = Mentions->find(cast<ValueDecl>(D->getCanonicalDecl()));
  return Found == Mentions->end() ? ArrayRef<Mention>()
                                  : ArrayRef(Found->second);
}

/// Whether other files may use \p D.
bool HostValues::isShared(const ValueDecl *D) {
  if (!D->isExternallyVisible())
    return false;
  if (llvm::any_of(D->redecls(), [&](auto *Each) {
        return !AST.getSourceManager().isInMainFile(Each->getLocation());
      }))
    return true;
  // Another file can have the class only by repeating it.
  if (D->isCXXClassMember() && (!isa<CXXMethodDecl>(D) || !D->getIdentifier()))
    return false;
  if (IsOpen || !D->getIdentifier())
    return true;
  if (!llvm::is_contained(Assumed, D->getName()))
    Assumed.push_back(D->getName().str());
  return false;
}

bool HostValues::hasUnseenCallers(const FunctionDecl *F) {
  if (!CalledBack) {
    CalledBack.emplace();
    for (const ValueDecl *D : Unit.HostCode)
      if (!Unit.Graph.definitions().contains(D))
        for (const Use &U : Unit.Graph[D].Uses)
          CalledBack->insert(U.Target);
  }
  const auto *Method = dyn_cast<CXXMethodDecl>(F);
  // Other languages call what has a C name.
  if (CalledBack->contains(F) || (Method && Method->isVirtual()) ||
      F->isExternC())
    return true;
  // Each unit has its own copy of an inline function, and reports its own
  // calls.
  return (Unit.linkageOf(F) == Linkage::Strong ||
          F->getTemplateSpecializationKind() ==
              TSK_ExplicitInstantiationDefinition) &&
         isShared(F);
}

ArrayRef<const Expr *> HostValues::argumentsOf(const CallExpr *Call) {
  return ArrayRef(Call->getArgs(), Call->getNumArgs())
      .drop_front(isa<CXXOperatorCallExpr>(Call) &&
                  isa_and_nonnull<CXXMethodDecl>(Call->getDirectCallee()));
}

SmallVector<const HostValues::Frame *>
HostValues::framesOf(const ValueDecl *Function, unsigned Depth) {
  SmallVector<const Frame *> Result;
  const Frame *Unbound = &Frames.emplace_back(Frame{Function});
  const auto *F = dyn_cast<FunctionDecl>(Function);
  if (!F || F->param_empty() || Depth == MaxCallerDepth)
    return {Unbound};
  bool HasOtherCallers = hasUnseenCallers(F);
  for (const Mention &M : mentionsOf(F)) {
    if (!Unit.Graph.isCallee(M.E)) {
      HasOtherCallers = true;
      continue;
    }
    const Stmt *Call = M.E;
    while (!isa<CallExpr>(Call))
      Call = Unit.Graph.parentOf(Call);
    for (const Frame *Caller : framesOf(M.Within, Depth + 1))
      Result.push_back(&Frames.emplace_back(
          Frame{Function, argumentsOf(cast<CallExpr>(Call)), Caller}));
    if (Result.size() > MaxFrames)
      return {Unbound};
  }
  if (HasOtherCallers || Result.empty())
    Result.push_back(Unbound);
  return Result;
}

/// Nothing if \p D can change in a way that is not followed.
std::optional<HostValues::Writes> HostValues::writesOf(const ValueDecl *D) {
  Writes Result;
  if (D->getType().getNonReferenceType().isConstant(AST))
    return Result;
  for (const Mention &M : mentionsOf(D)) {
    Unit.Graph.withParents(M.Within);
    AccessPath F = accessPathOf(M.E, {}, Unit.Graph, AST);
    QualType Last = F.Last->getType();
    if (F.Held.What == Handle::Pointer)
      Last = Last->getPointeeType();
    bool IsLoadOfPointer = F.What == AccessPath::Load &&
                           Last->isPointerType() &&
                           !Last->isFunctionPointerType() &&
                           !Last->getPointeeType().isConstant(AST) &&
                           D->getType()->isPointerType();
    if (IsLoadOfPointer)
      return std::nullopt;
    if (F.What == AccessPath::Load || F.What == AccessPath::Ignored ||
        (!Last.isNull() && Last.isConstant(AST)))
      continue;
    bool IsFollowed = F.What == AccessPath::Store ||
                      (F.What == AccessPath::Argument && F.Receiver &&
                       F.Receiver->getType()->isReferenceType());
    // A lambda that captures by reference can write at any time.
    if (!IsFollowed || !F.Held.Offset ||
        (isa<DeclRefExpr>(M.E) &&
         cast<DeclRefExpr>(M.E)->refersToEnclosingVariableOrCapture()) ||
        !Result.try_emplace(F.User, F).second)
      return std::nullopt;
  }
  return Result;
}

Candidates HostValues::initialValue(const VarDecl *V, const Frame &In) {
  const auto *Parameter = dyn_cast<ParmVarDecl>(V);
  if (!Parameter)
    return V->hasInit() ? evaluate(V->getInit(), In) : unknown();
  unsigned Index = Parameter->getFunctionScopeIndex();
  return In.Caller && Index < In.Arguments.size()
             ? evaluate(In.Arguments[Index], *In.Caller)
             : unknown();
}

Candidates HostValues::afterWrite(const VarDecl *V, const AccessPath &Write,
                                  const Frame &In) {
  int64_t Offset = Write.Held.Offset.value_or(0);
  int64_t Bytes = sizeOf(Write.Last->getType(), AST);
  bool IsWhole =
      uint64_t(Bytes) == sizeOf(V->getType().getNonReferenceType(), AST);
  auto Before = [&] { return variableAt(V, Write.User, In); };
  Candidates Written = unknown();
  if (Write.What == AccessPath::Argument) {
    const auto *Callee = cast<FunctionDecl>(Write.Receiver->getDeclContext());
    if (Unit.Graph.definitions().contains(Callee->getCanonicalDecl()))
      Written = variableAt(Write.Receiver, nullptr,
                           {Callee->getCanonicalDecl(),
                            argumentsOf(cast<CallExpr>(Write.User)), &In});
  } else if (const auto *Update =
                 dyn_cast<CompoundAssignOperator>(Write.User)) {
    Written = arithmetic(
        Update->getOpForCompoundAssignment(Update->getOpcode()),
        partOf(Before(), Offset, Bytes), evaluate(Update->getRHS(), In));
  } else if (const auto *Assign = dyn_cast<BinaryOperator>(Write.User)) {
    Written = evaluate(Assign->getRHS(), In);
  } else if (const auto *Assign = dyn_cast<CXXOperatorCallExpr>(Write.User)) {
    Written = evaluate(Assign->getArg(1), In);
  }
  return IsWhole ? Written : withPart(Before(), Offset, Bytes, Written);
}

Candidates HostValues::variableAt(const VarDecl *V, const Stmt *At,
                                  const Frame &In) {
  std::optional<Writes> Changes = writesOf(V);
  const auto *Owner = dyn_cast<FunctionDecl>(V->getDeclContext());
  if (!Changes || !Owner || ++Steps > MaxSteps)
    return unknown();
  if (Owner->getCanonicalDecl() != In.Function) {
    const Frame *Outer = In.Caller;
    while (Outer && Outer->Function != Owner->getCanonicalDecl())
      Outer = Outer->Caller;
    return Changes->empty()
               ? initialValue(V,
                              Outer ? *Outer : Frame{Owner->getCanonicalDecl()})
               : unknown();
  }
  if (Changes->empty())
    return initialValue(V, In);

  std::unique_ptr<CFG> &Flow = Graphs[In.Function];
  if (!Flow)
    Flow = CFG::buildCFG(Owner, Owner->getBody(), &AST,
                         CFG::BuildOptions().setAllAlwaysAdd());
  if (!Flow || llvm::is_contained(Open, std::pair(At, &In)))
    return unknown();
  auto StatementOf = [](const CFGElement &Element) -> const Stmt * {
    std::optional<CFGStmt> S = Element.getAs<CFGStmt>();
    return S ? S->getStmt() : nullptr;
  };
  // Blocks, each with the number of its elements that come before the use.
  SmallVector<std::pair<const CFGBlock *, size_t>> Pending;
  for (const CFGBlock *Block : *Flow)
    for (auto [Index, Element] : llvm::enumerate(*Block))
      if (At && StatementOf(Element) == At)
        Pending.emplace_back(Block, Index);
  if (!At)
    Pending.emplace_back(&Flow->getExit(), 0);

  Open.emplace_back(At, &In);
  Candidates Result;
  llvm::DenseSet<const CFGBlock *> Seen;
  while (!Pending.empty()) {
    auto [Block, Count] = Pending.pop_back_val();
    std::optional<Candidates> Found;
    for (; Count && !Found; --Count) {
      const Stmt *S = StatementOf((*Block)[Count - 1]);
      const auto *Declare = dyn_cast_or_null<DeclStmt>(S);
      if (auto Write = Changes->find(S); Write != Changes->end())
        Found = afterWrite(V, Write->second, In);
      else if (Declare && llvm::is_contained(Declare->decls(), V))
        Found = V->hasInit() ? initialValue(V, In) : Candidates();
    }
    if (Found || Block == &Flow->getEntry())
      add(Result, Found ? *Found : initialValue(V, In));
    else
      for (const CFGBlock *Before : Block->preds())
        if (Before && Seen.insert(Before).second)
          Pending.emplace_back(Before, Before->size());
  }
  Open.pop_back();
  return Result.empty() ? unknown() : Result;
}

/// Of a global or a field: whatever it is ever given.
Candidates HostValues::anyValueOf(const ValueDecl *D) {
  std::optional<Writes> Changes = writesOf(D);
  if (!Changes || !Changes->empty() ||
      (!D->getType().isConstant(AST) && isShared(D)))
    return unknown();
  if (const auto *V = dyn_cast<VarDecl>(D))
    return V->getAnyInitializer() ? evaluate(V->getAnyInitializer(), {D})
                                  : unknown();

  const auto *Record = dyn_cast<CXXRecordDecl>(D->getDeclContext());
  if (!Record || Record->isAggregate())
    return unknown();
  Candidates Result;
  for (const CXXConstructorDecl *Declared : Record->ctors()) {
    if (Declared->isCopyOrMoveConstructor() && Declared->isDefaulted())
      continue;
    const auto *Defined =
        cast_or_null<CXXConstructorDecl>(Declared->getDefinition());
    Candidates Given = unknown();
    if (Defined)
      for (const CXXCtorInitializer *Init : Defined->inits())
        if (Init->getMember() == D)
          Given = evaluate(Init->getInit(), {Declared->getCanonicalDecl()});
    add(Result, Given);
  }
  return Result.empty() ? unknown() : Result;
}

} // namespace cmem
