//===- HostValues.cpp - Numbers that host code is sure to compute ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostValues.h"

using namespace clang;

namespace cmem {

// Past any of these, a value is unknown.
constexpr size_t MaxOptions = 16, MaxFrames = 32;
constexpr unsigned MaxCallerDepth = 3, MaxSteps = 2000;

using Options = HostValues::Options;
using Value = HostValues::Value;

static Options unknown() { return {Value()}; }
static Options number(int64_t N) { return {Value{{0, N}}}; }

static void add(Options &Into, const Options &More) {
  for (const Value &V : More)
    if (!llvm::is_contained(Into, V))
      Into.push_back(V);
  if (Into.size() > MaxOptions)
    Into = unknown();
}

static Options partOf(const Options &Whole, int64_t Offset, int64_t Bytes) {
  Options Result;
  for (const Value &V : Whole) {
    Value Part;
    for (auto [At, Scalar] : V)
      if (At >= Offset && At < Offset + Bytes)
        Part[At - Offset] = Scalar;
    add(Result, {Part});
  }
  return Result;
}

static Options withPart(const Options &Whole, int64_t Offset, int64_t Bytes,
                        const Options &Parts) {
  Options Result;
  for (Value V : Whole) {
    for (const Value &Part : Parts) {
      V.erase(V.lower_bound(Offset), V.lower_bound(Offset + Bytes));
      for (auto [At, Scalar] : Part)
        V[Offset + At] = Scalar;
      add(Result, {V});
    }
  }
  return Result;
}

std::optional<int64_t> HostValues::numberAt(const Value &V, int64_t Offset) {
  auto Found = V.find(Offset);
  const int64_t *Number =
      Found == V.end() ? nullptr : std::get_if<int64_t>(&Found->second);
  return Number ? std::optional(*Number) : std::nullopt;
}

static Options
combine(const Options &Left, const Options &Right,
        function_ref<std::optional<int64_t>(int64_t, int64_t)> Apply) {
  Options Result;
  for (const Value &L : Left) {
    for (const Value &R : Right) {
      auto A = HostValues::numberAt(L), B = HostValues::numberAt(R);
      std::optional<int64_t> N = A && B ? Apply(*A, *B) : std::nullopt;
      add(Result, N ? number(*N) : unknown());
    }
  }
  return Result;
}

/// Only for numbers on which all integer types agree.
static std::optional<int64_t> apply(BinaryOperatorKind Op, int64_t A,
                                    int64_t B) {
  if (!llvm::isUInt<31>(A) || !llvm::isUInt<31>(B))
    return std::nullopt;
  switch (Op) {
  case BO_Add:
    return A + B;
  case BO_Sub:
    return A - B;
  case BO_Mul:
    return A * B;
  case BO_Div:
  case BO_Rem:
    return B ? std::optional(Op == BO_Div ? A / B : A % B) : std::nullopt;
  case BO_Shl:
  case BO_Shr:
    return B < 31 ? std::optional(Op == BO_Shl ? A << B : A >> B)
                  : std::nullopt;
  case BO_And:
    return A & B;
  case BO_Or:
    return A | B;
  case BO_LT:
  case BO_GE:
    return (A < B) == (Op == BO_LT);
  case BO_GT:
  case BO_LE:
    return (A > B) == (Op == BO_GT);
  case BO_EQ:
  case BO_NE:
    return (A == B) == (Op == BO_EQ);
  default:
    return std::nullopt;
  }
}

Options HostValues::arithmetic(BinaryOperatorKind Op, const Options &Left,
                               const Expr *Right, const Frame &In) {
  return combine(Left, evaluate(Right, In), [&](int64_t A, int64_t B) {
    std::optional<int64_t> N = apply(Op, A, B);
    return N && llvm::isUInt<31>(*N) ? N : std::nullopt;
  });
}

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

/// Whether other units are likely to use \p D: a header declares it.
static bool isShared(const ValueDecl *D) {
  const SourceManager &Sources = D->getASTContext().getSourceManager();
  return D->isExternallyVisible() &&
         llvm::any_of(D->redecls(), [&](auto *Each) {
           return !Sources.isInMainFile(Each->getLocation());
         });
}

static ArrayRef<const Expr *> argumentsOf(const CallExpr *Call) {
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
  // Each unit has its own copy of an inline function, and reports its own
  // calls.
  bool HasOtherCallers = isShared(F) && Unit.linkageOf(F) == Linkage::Strong;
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
    Fate F = fateOf(M.E, {}, Unit.Graph, AST);
    QualType Last = F.Last->getType();
    if (F.Held.What == Handle::Pointer)
      Last = Last->getPointeeType();
    bool IsLoadOfPointer = F.What == Fate::Load && Last->isPointerType() &&
                           !Last->isFunctionPointerType() &&
                           !Last->getPointeeType().isConstant(AST) &&
                           D->getType()->isPointerType();
    if (IsLoadOfPointer)
      return std::nullopt;
    if (F.What == Fate::Load || F.What == Fate::Ignored ||
        (!Last.isNull() && Last.isConstant(AST)))
      continue;
    bool IsFollowed =
        F.What == Fate::Store || (F.What == Fate::Argument && F.Receiver &&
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

Options HostValues::initialValue(const VarDecl *V, const Frame &In) {
  const auto *Parameter = dyn_cast<ParmVarDecl>(V);
  if (!Parameter)
    return V->hasInit() ? evaluate(V->getInit(), In) : unknown();
  unsigned Index = Parameter->getFunctionScopeIndex();
  return In.Caller && Index < In.Arguments.size()
             ? evaluate(In.Arguments[Index], *In.Caller)
             : unknown();
}

Options HostValues::afterWrite(const VarDecl *V, const Fate &Write,
                               const Frame &In) {
  int64_t Offset = Write.Held.Offset.value_or(0);
  int64_t Bytes = sizeOf(Write.Last->getType(), AST);
  bool IsWhole =
      uint64_t(Bytes) == sizeOf(V->getType().getNonReferenceType(), AST);
  auto Before = [&] { return variableAt(V, Write.User, In); };
  Options Written = unknown();
  if (Write.What == Fate::Argument) {
    const auto *Callee = cast<FunctionDecl>(Write.Receiver->getDeclContext());
    if (Unit.Graph.definitions().contains(Callee->getCanonicalDecl()))
      Written = variableAt(Write.Receiver, nullptr,
                           {Callee->getCanonicalDecl(),
                            argumentsOf(cast<CallExpr>(Write.User)), &In});
  } else if (const auto *Update =
                 dyn_cast<CompoundAssignOperator>(Write.User)) {
    Written =
        arithmetic(Update->getOpForCompoundAssignment(Update->getOpcode()),
                   partOf(Before(), Offset, Bytes), Update->getRHS(), In);
  } else if (const auto *Assign = dyn_cast<BinaryOperator>(Write.User)) {
    Written = evaluate(Assign->getRHS(), In);
  } else if (const auto *Assign = dyn_cast<CXXOperatorCallExpr>(Write.User)) {
    Written = evaluate(Assign->getArg(1), In);
  }
  return IsWhole ? Written : withPart(Before(), Offset, Bytes, Written);
}

Options HostValues::variableAt(const VarDecl *V, const Stmt *At,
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
  Options Result;
  llvm::DenseSet<const CFGBlock *> Seen;
  while (!Pending.empty()) {
    auto [Block, Count] = Pending.pop_back_val();
    std::optional<Options> Found;
    for (; Count && !Found; --Count) {
      const Stmt *S = StatementOf((*Block)[Count - 1]);
      const auto *Declare = dyn_cast_or_null<DeclStmt>(S);
      if (auto Write = Changes->find(S); Write != Changes->end())
        Found = afterWrite(V, Write->second, In);
      else if (Declare && llvm::is_contained(Declare->decls(), V))
        Found = V->hasInit() ? initialValue(V, In) : Options();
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
Options HostValues::anyValueOf(const ValueDecl *D) {
  std::optional<Writes> Changes = writesOf(D);
  if (!Changes || !Changes->empty() ||
      (isShared(D) && !D->getType().isConstant(AST)))
    return unknown();
  if (const auto *V = dyn_cast<VarDecl>(D))
    return V->getAnyInitializer() ? evaluate(V->getAnyInitializer(), {D})
                                  : unknown();

  const auto *Record = dyn_cast<CXXRecordDecl>(D->getDeclContext());
  if (!Record || Record->isAggregate())
    return unknown();
  Options Result;
  for (const CXXConstructorDecl *Declared : Record->ctors()) {
    if (Declared->isCopyOrMoveConstructor() && Declared->isDefaulted())
      continue;
    const auto *Defined =
        cast_or_null<CXXConstructorDecl>(Declared->getDefinition());
    Options Given = unknown();
    if (Defined)
      for (const CXXCtorInitializer *Init : Defined->inits())
        if (Init->getMember() == D)
          Given = evaluate(Init->getInit(), {Declared->getCanonicalDecl()});
    add(Result, Given);
  }
  return Result.empty() ? unknown() : Result;
}

Options HostValues::construct(const CXXConstructExpr *Construct,
                              const Frame &In) {
  const CXXConstructorDecl *Constructor = Construct->getConstructor();
  if (Constructor->isCopyOrMoveConstructor() && Constructor->isTrivial())
    return evaluate(Construct->getArg(0), In);
  Constructor = cast_or_null<CXXConstructorDecl>(Constructor->getDefinition());
  if (!Constructor || !Constructor->hasTrivialBody())
    return unknown();
  Frame Inner{Constructor->getCanonicalDecl(),
              {Construct->getArgs(), Construct->getNumArgs()},
              &In};
  Options Result = unknown();
  for (const CXXCtorInitializer *Init : Constructor->inits())
    if (const FieldDecl *Field = Init->getMember())
      if (std::optional<int64_t> Offset = offsetOf(Field, AST))
        Result = withPart(Result, *Offset, sizeOf(Field->getType(), AST),
                          evaluate(Init->getInit(), Inner));
  return Result;
}

static void collectReturns(const Stmt *S, SmallVector<const Expr *> &Results) {
  if (const auto *Return = dyn_cast_or_null<ReturnStmt>(S))
    Results.push_back(Return->getRetValue());
  else if (S && !isa<Expr>(S))
    for (const Stmt *Child : S->children())
      collectReturns(Child, Results);
}

Options HostValues::evaluateCall(const CallExpr *Call, const Frame &In) {
  const FunctionDecl *Callee = Call->getDirectCallee();
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (!Callee || !Callee->hasBody() || (Method && Method->isVirtual()))
    return unknown();
  StringRef Name = Callee->getIdentifier() ? Callee->getName() : "";
  bool IsUsers = Unit.Graph.definitions().contains(Callee->getCanonicalDecl());
  if (!IsUsers && (Name == "min" || Name == "max") && Call->getNumArgs() == 2)
    return combine(evaluate(Call->getArg(0), In), evaluate(Call->getArg(1), In),
                   [&](int64_t A, int64_t B) {
                     return Name == "min" ? std::min(A, B) : std::max(A, B);
                   });
  if (!IsUsers)
    return Call->isCallToStdMove() ? evaluate(Call->getArg(0), In) : unknown();
  SmallVector<const Expr *> Returned;
  collectReturns(Callee->getBody(), Returned);
  Options Result;
  for (const Expr *E : Returned)
    add(Result,
        evaluate(E, {Callee->getCanonicalDecl(), argumentsOf(Call), &In}));
  return Result.empty() ? unknown() : Result;
}

static const Expr *lookThrough(const Expr *E) {
  if (const auto *Cast = dyn_cast<CastExpr>(E))
    return Cast->getType()->isFloatingType() ||
                   Cast->getCastKind() == CK_DerivedToBase ||
                   Cast->getCastKind() == CK_IntegralToBoolean
               ? nullptr
               : Cast->getSubExpr();
  if (const auto *Op = dyn_cast<UnaryOperator>(E))
    return Op->getOpcode() == UO_AddrOf || Op->getOpcode() == UO_Deref
               ? Op->getSubExpr()
               : nullptr;
  if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
    return Default->getExpr();
  if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(E))
    return Default->getExpr();
  return isa<ParenExpr, FullExpr, MaterializeTemporaryExpr,
             CXXBindTemporaryExpr, SubstNonTypeTemplateParmExpr>(E)
             ? cast<Expr>(*E->child_begin())
             : nullptr;
}

Options HostValues::compute(const Expr *E, const Frame &In) {
  if (std::optional<int64_t> N = constantOf(E, AST))
    return number(*N);
  int64_t Bytes = sizeOf(E->getType(), AST);
  if (const Expr *Inner = lookThrough(E)) {
    Options Result = evaluate(Inner, In);
    if (E->getType()->isIntegerType() && Bytes < 8)
      for (Value &V : Result)
        if (!llvm::isUIntN(8 * Bytes - 1, numberAt(V).value_or(0)))
          V.clear();
    return Result;
  }
  if (isa<DeclRefExpr, MemberExpr>(E)) {
    const ValueDecl *D = namedBy(E);
    const auto *Member = dyn_cast<MemberExpr>(E);
    if (isa<FunctionDecl>(D))
      return {Value{{0, E}}};
    if (const auto *V = dyn_cast<VarDecl>(D); V && V->hasLocalStorage())
      return variableAt(cast<VarDecl>(cast<DeclRefExpr>(E)->getDecl()), E, In);
    std::optional<int64_t> Offset = offsetOf(D, AST);
    if (Member && Offset &&
        !isa<CXXThisExpr>(Member->getBase()->IgnoreParenImpCasts()))
      return partOf(evaluate(Member->getBase(), In), *Offset, Bytes);
    return anyValueOf(D);
  }
  if (const auto *Subscript = dyn_cast<ArraySubscriptExpr>(E)) {
    QualType Array = Subscript->getBase()->IgnoreParenImpCasts()->getType();
    Options Whole = evaluate(Subscript->getBase(), In), Result;
    int64_t Length =
        Array->isArrayType() && Bytes ? sizeOf(Array, AST) / Bytes : 0;
    for (const Value &Index : evaluate(Subscript->getIdx(), In))
      for (int64_t I = 0; I < Length && Length <= int64_t(MaxOptions); ++I)
        if (numberAt(Index).value_or(I) == I)
          add(Result, partOf(Whole, I * Bytes, Bytes));
    return Result.empty() ? unknown() : Result;
  }
  if (const auto *List = dyn_cast<InitListExpr>(E)) {
    if (List->isTransparent() ||
        (E->getType()->isScalarType() && List->getNumInits()))
      return evaluate(List->getInit(0), In);
    const CXXRecordDecl *Record = E->getType()->getAsCXXRecordDecl();
    if (Record && (Record->getNumBases() || Record->isUnion()))
      return unknown();
    Options Result = unknown();
    for (auto [Index, Init] :
         llvm::enumerate(List->inits().take_front(MaxOptions))) {
      int64_t Size = sizeOf(Init->getType(), AST);
      std::optional<int64_t> Offset =
          Record ? offsetOf(*std::next(Record->field_begin(), Index), AST)
                 : Index * Size;
      if (!Offset)
        break;
      Result = withPart(Result, *Offset, Size, evaluate(Init, In));
    }
    return Result;
  }
  if (const auto *Choice = dyn_cast<ConditionalOperator>(E)) {
    Options Result;
    for (const Value &Condition : evaluate(Choice->getCond(), In)) {
      if (numberAt(Condition).value_or(1))
        add(Result, evaluate(Choice->getTrueExpr(), In));
      if (!numberAt(Condition).value_or(0))
        add(Result, evaluate(Choice->getFalseExpr(), In));
    }
    return Result;
  }
  if (const auto *Op = dyn_cast<BinaryOperator>(E)) {
    if (Op->getOpcode() == BO_Assign || Op->isCommaOp())
      return evaluate(Op->getRHS(), In);
    if (Op->getLHS()->getType()->isIntegerType())
      return arithmetic(Op->getOpcode(), evaluate(Op->getLHS(), In),
                        Op->getRHS(), In);
  }
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(E))
    return construct(Construct, In);
  if (const auto *Call = dyn_cast<CallExpr>(E))
    return evaluateCall(Call, In);
  return unknown();
}

Options HostValues::evaluate(const Expr *E, const Frame &In) {
  if (Open.empty())
    Steps = 0;
  if (!E || E->containsErrors() || E->isValueDependent() || ++Steps > MaxSteps)
    return unknown();
  // Marks an evaluation as under way, so that the steps add up.
  Open.emplace_back(nullptr, nullptr);
  Options Result = compute(E, In);
  Open.pop_back();
  return Result;
}

} // namespace cmem
