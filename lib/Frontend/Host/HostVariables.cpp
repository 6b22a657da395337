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
constexpr unsigned MaxCallerDepth = 12;

ArrayRef<HostValues::Mention> HostValues::mentionsOf(const ValueDecl *D) {
  if (!Mentions) {
    Mentions.emplace();
    for (const ValueDecl *Within : Unit.Followed) {
      for (const Expr *E : Unit.Graph[Within].Mentions)
        (*Mentions)[namedBy(E)].push_back({E, Within});
      for (const CXXConstructExpr *E : Unit.Graph[Within].Constructions)
        (*Mentions)[E->getConstructor()->getCanonicalDecl()].push_back(
            {E, Within});
    }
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
      if (!Unit.Followed.contains(D) ||
          (isa<CXXConstructorDecl>(D) &&
           cast<CXXConstructorDecl>(D)->isInheritingConstructor()))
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

const Expr *HostValues::objectOf(const CallExpr *Call) {
  if (const auto *OfMember = dyn_cast<CXXMemberCallExpr>(Call))
    return OfMember->getImplicitObjectArgument();
  return argumentsOf(Call).size() < Call->getNumArgs() ? Call->getArg(0)
                                                       : nullptr;
}

SmallVector<const HostValues::Frame *>
HostValues::framesOf(const ValueDecl *Function) {
  FramesByFunction Known;
  return framesOf(Function, 0, Known);
}

SmallVector<const HostValues::Frame *>
HostValues::framesOf(const ValueDecl *Function, unsigned Depth,
                     FramesByFunction &Known) {
  if (auto Found = Known.find(Function); Found != Known.end())
    return Found->second;
  // A function that calls itself meets this.
  const Frame *Unbound = &Frames.emplace_back(Frame{Function});
  Known[Function] = {Unbound};
  const auto *F = dyn_cast<FunctionDecl>(Function);
  const auto *Method = dyn_cast<CXXMethodDecl>(Function);
  if (!F || (F->param_empty() && (!Method || Method->isStatic())) ||
      Depth == MaxCallerDepth || mentionsOf(F).size() > MaxFrames)
    return {Unbound};

  // With each caller in all its frames, or if those are too many, in none.
  SmallVector<const Frame *> Deep, Shallow;
  bool HasOtherCallers = hasUnseenCallers(F);
  for (const Mention &M : mentionsOf(F)) {
    Unit.Graph.focusOn(M.Within);
    Frame Own{Function};
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(M.E)) {
      Own.Arguments = {Construct->getArgs(), Construct->getNumArgs()};
    } else if (Unit.Graph.isCallee(M.E)) {
      const Stmt *Call = M.E;
      while (!isa<CallExpr>(Call))
        Call = Unit.Graph.parentOf(Call);
      Own.Arguments = argumentsOf(cast<CallExpr>(Call));
      Own.Object = objectOf(cast<CallExpr>(Call));
    } else {
      HasOtherCallers = true;
      continue;
    }
    for (const Frame *Caller : framesOf(M.Within, Depth + 1, Known)) {
      Own.Caller = Caller;
      Deep.push_back(&Frames.emplace_back(Own));
    }
    Own.Caller = &Frames.emplace_back(Frame{M.Within});
    Shallow.push_back(&Frames.emplace_back(Own));
  }
  SmallVector<const Frame *> &Result = Deep.size() > MaxFrames ? Shallow : Deep;
  if (HasOtherCallers || Result.empty())
    Result.push_back(Unbound);
  return Known[Function] = Result;
}

/// A constructor that forwards its arguments takes them without const.
bool HostValues::onlyReads(const CXXConstructExpr *Construct,
                           const Expr *Argument) {
  const FunctionDecl *F = Construct->getConstructor()->getDefinition();
  size_t Index =
      llvm::find(Construct->arguments(), Argument) - Construct->arg_begin();
  if (!F || !Unit.Followed.contains(F->getCanonicalDecl()) ||
      Index >= F->getNumParams() || !Argument->isGLValue() ||
      llvm::is_contained(
          Open, std::pair<const Stmt *, const Frame *>(Construct, nullptr)))
    return false;
  Open.emplace_back(Construct, nullptr);
  std::optional<Writes> Changes = writesOf(F->getParamDecl(Index));
  Open.pop_back();
  return Changes && Changes->empty();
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
    if (const auto *Construct = dyn_cast_or_null<CXXConstructExpr>(F.User);
        Construct && onlyReads(Construct, F.Last))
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
    if (!isStandard(Callee) &&
        Unit.originOf(Callee->getLocation()) != Origin::Toolkit)
      Unit.need(Callee);
    if (Unit.Followed.contains(Callee->getCanonicalDecl()))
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

/// Null unless \p Object is a temporary, or a local on which the unit calls
/// only methods that it can see.
const Expr *HostValues::constructionOf(const Expr *Object) {
  Object = Object->IgnoreParenImpCasts()->IgnoreImplicit();
  if (const auto *Name = dyn_cast<DeclRefExpr>(Object)) {
    const auto *V = dyn_cast<VarDecl>(Name->getDecl());
    if (!V || !V->hasLocalStorage() || isa<ParmVarDecl>(V) || !V->hasInit() ||
        V->getType()->isPointerOrReferenceType() ||
        Name->refersToEnclosingVariableOrCapture())
      return nullptr;
    for (const Mention &M : mentionsOf(V)) {
      Unit.Graph.withParents(M.Within);
      const Stmt *User = Unit.Graph.parentOf(M.E);
      while (isa_and_nonnull<ImplicitCastExpr>(User))
        User = Unit.Graph.parentOf(User);
      const ValueDecl *Used = nullptr;
      if (const auto *Member = dyn_cast_or_null<MemberExpr>(User))
        Used = namedBy(Member);
      else if (const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(User);
               Call && Call->getOperator() == OO_Call &&
               Call->getDirectCallee())
        Used = Call->getDirectCallee()->getCanonicalDecl();
      if (!Used || (isa<FunctionDecl>(Used) && !Unit.Followed.contains(Used)))
        return nullptr;
    }
    Object = V->getInit()->IgnoreImplicit();
  }
  while (const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(Object))
    Object = Cast->getSubExpr()->IgnoreImplicit();
  return Object;
}

std::optional<Candidates> HostValues::ownField(const FieldDecl *Field,
                                               const Frame &In) {
  std::optional<Writes> Changes = writesOf(Field);
  if (!Changes || !Changes->empty())
    return std::nullopt;
  const Frame *At = &In;
  while (At->Object && isa<CXXThisExpr>(At->Object->IgnoreParenImpCasts()))
    At = At->Caller;
  Frame Making = *At;
  if (const Expr *Made = At->Object ? constructionOf(At->Object) : nullptr) {
    if (const auto *List = dyn_cast<InitListExpr>(Made)) {
      const CXXRecordDecl *Record = List->getType()->getAsCXXRecordDecl();
      if (Record != Field->getParent() || Record->isUnion() ||
          Record->getNumBases() + Field->getFieldIndex() >= List->getNumInits())
        return std::nullopt;
      return evaluate(
          List->getInit(Record->getNumBases() + Field->getFieldIndex()),
          *At->Caller);
    }
    if (const auto *Construct = dyn_cast<CXXConstructExpr>(Made))
      Making = {Construct->getConstructor()->getCanonicalDecl(),
                {Construct->getArgs(), Construct->getNumArgs()},
                At->Caller};
  }
  if (const auto *Constructor =
          dyn_cast_or_null<CXXConstructorDecl>(Unit.Graph[Making.Function].D))
    for (const CXXCtorInitializer *Init : Constructor->inits())
      if (Init->getMember() == Field)
        return evaluate(Init->getInit(), Making);
  return std::nullopt;
}

/// Of a global or a field: whatever it is ever given.
Candidates HostValues::anyValueOf(const ValueDecl *D) {
  std::optional<Writes> Changes = writesOf(D);
  if (!Changes || (!D->getType().isConstant(AST) && isShared(D)))
    return unknown();
  Candidates Result;
  for (const Mention &M :
       Changes->empty() ? ArrayRef<Mention>() : mentionsOf(D)) {
    Unit.Graph.withParents(M.Within);
    const Stmt *User = accessPathOf(M.E, {}, Unit.Graph, AST).User;
    if (!Changes->contains(User))
      continue;
    // Only a plain assignment of the whole does not depend on the one before.
    const auto *Scalar = dyn_cast<BinaryOperator>(User);
    const auto *Object = dyn_cast<CXXOperatorCallExpr>(User);
    const Expr *Given =
        Scalar && Scalar->getOpcode() == BO_Assign && Scalar->getLHS() == M.E
            ? Scalar->getRHS()
        : Object && Object->getOperator() == OO_Equal &&
                Object->getArg(0) == M.E
            ? Object->getArg(1)
            : nullptr;
    if (!Given ||
        llvm::is_contained(
            Open, std::pair<const Stmt *, const Frame *>(User, nullptr)))
      return unknown();
    Open.emplace_back(User, nullptr);
    add(Result, evaluate(Given, {M.Within}));
    Open.pop_back();
  }
  if (const auto *V = dyn_cast<VarDecl>(D)) {
    add(Result, evaluate(V->getAnyInitializer(), {D}));
    return Result;
  }

  const auto *Record = dyn_cast<CXXRecordDecl>(D->getDeclContext());
  if (!Record || Record->isAggregate())
    return unknown();
  for (const CXXConstructorDecl *Declared : Record->ctors()) {
    if (Declared->isCopyOrMoveConstructor() && Declared->isDefaulted())
      continue;
    const auto *Defined =
        cast_or_null<CXXConstructorDecl>(Declared->getDefinition());
    Unit.need(Declared);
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
