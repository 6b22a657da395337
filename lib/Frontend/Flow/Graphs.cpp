//===- Graphs.cpp - Host functions as graphs of steps ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Calls.h"
#include "Frontend/Device/AccessPath.h"
#include "Parallel.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Analysis/CFG.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringSet.h"
#include <set>

using namespace clang;

namespace cmem {
using namespace flow;

/// A larger function is left out, and so is taken to wait for anything.
constexpr unsigned MaxBlocks = 5000;
/// Further elements of an initialiser are not known.
constexpr unsigned MaxElements = 32;

namespace {

class GraphBuilder {
public:
  explicit GraphBuilder(ParsedUnit &Unit)
      : Unit(Unit), AST(Unit.AST), Values(Unit), Callees(Unit, Values) {}
  std::vector<HostFunction> run(const DeclSet &Uploaders);

private:
  std::optional<HostFunction> build(const FunctionDecl *F);
  Term placeOf(const CXXCtorInitializer *Init);
  Term placeOf(const CXXBaseSpecifier &Base);
  void noteTarget(const Expr *Init, const Term &Place);
  void initialize(const Term &Place, QualType T, const Expr *Init);
  void addElement(const CFGElement &Element);
  void addStatement(const Stmt *S);
  void store(Term Place, Term Value, QualType T) {
    Steps.push_back(
        {Step::Store, {std::move(Place), std::move(Value), Values.bytesOf(T)}});
  }

  ParsedUnit &Unit;
  ASTContext &AST;
  Terms Values;
  Calls Callees;
  const FunctionDecl *Current = nullptr;
  std::vector<Step> Steps;
  /// Where a construction puts its object, if not in a temporary.
  llvm::DenseMap<const Expr *, Term> Targets;
};

} // namespace

Term GraphBuilder::placeOf(const CXXBaseSpecifier &Base) {
  const CXXRecordDecl *Class = cast<CXXMethodDecl>(Current)->getParent();
  if (Base.isVirtual() || Class->isInvalidDecl())
    return {};
  return plus(
      Values.self(),
      literal(AST.getASTRecordLayout(Class)
                  .getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
                  .getQuantity()));
}

Term GraphBuilder::placeOf(const CXXCtorInitializer *Init) {
  if (Init->isDelegatingInitializer())
    return Values.self();
  if (const FieldDecl *Field = Init->getMember())
    if (std::optional<int64_t> Offset = offsetOf(Field, AST))
      return plus(Values.self(), literal(*Offset));
  for (const CXXBaseSpecifier &Base :
       cast<CXXMethodDecl>(Current)->getParent()->bases())
    if (Init->isBaseInitializer() &&
        AST.hasSameType(Base.getType(), QualType(Init->getBaseClass(), 0)))
      return placeOf(Base);
  return {};
}

static const Expr *bare(const Expr *Init) {
  Init = Init->IgnoreImplicit();
  while (const auto *Cast = dyn_cast<CXXFunctionalCastExpr>(Init))
    Init = Cast->getSubExpr()->IgnoreImplicit();
  return Init;
}

void GraphBuilder::noteTarget(const Expr *Init, const Term &Place) {
  if (Init && Init->isPRValue() &&
      isa<CXXConstructExpr, InitListExpr>(bare(Init)))
    Targets[bare(Init)] = Place;
}

void GraphBuilder::initialize(const Term &Place, QualType T, const Expr *Init) {
  if (T->isReferenceType() || T->isScalarType())
    return store(Place, Values.of(Init), T);
  if (Init && !Targets.contains(bare(Init)))
    Steps.push_back({Step::Copy, {Place, Values.of(Init), Values.bytesOf(T)}});
}

void GraphBuilder::addStatement(const Stmt *S) {
  const auto *E = dyn_cast<Expr>(S);
  auto Place = [&] { return Targets.lookup_or(E, Values.slotOf(E)); };
  if (const auto *Call = dyn_cast<CallExpr>(S)) {
    Callees.addCall(Call, Steps);
  } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(S)) {
    const CXXConstructorDecl *F = Construct->getConstructor();
    if (F->isTrivial() && F->isCopyOrMoveConstructor() && Targets.contains(E))
      Steps.push_back({Step::Copy,
                       {Place(), Values.of(Construct->getArg(0)),
                        Values.bytesOf(E->getType())}});
    Callees.addSpecial(F, Place(),
                       {Construct->getArgs(), Construct->getNumArgs()}, Steps);
  } else if (const auto *List = dyn_cast<InitListExpr>(S);
             List && !E->getType()->isScalarType() && E->isPRValue()) {
    const CXXRecordDecl *Record = E->getType()->getAsCXXRecordDecl();
    if (Record &&
        (Record->getNumBases() || Record->isUnion() || List->isTransparent()))
      return Steps.push_back({Step::Touch, {Place()}});
    for (auto [Index, Init] :
         llvm::enumerate(List->inits().take_front(MaxElements))) {
      std::optional<int64_t> Offset =
          Record ? offsetOf(*std::next(Record->field_begin(), Index), AST)
                 : Index * sizeOf(Init->getType(), AST);
      if (Offset)
        initialize(plus(Place(), literal(*Offset)),
                   Init->isGLValue() ? AST.VoidPtrTy : Init->getType(), Init);
    }
  } else if (const auto *Declare = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declare->decls())
      if (const auto *V = dyn_cast<VarDecl>(D); V && V->hasLocalStorage())
        initialize(Values.addressOf(V), V->getType(), V->getInit());
  } else if (const auto *Op = dyn_cast<BinaryOperator>(S);
             Op && Op->isAssignmentOp()) {
    Term Value = Values.of(Op->getRHS());
    if (Op->isCompoundAssignmentOp())
      Value = Values.updated(Op->getLHS(), Op->getOpcodeStr().drop_back(),
                             std::move(Value));
    store(Values.of(Op->getLHS()), std::move(Value), E->getType());
  } else if (const auto *Op = dyn_cast<UnaryOperator>(S);
             Op && Op->isIncrementDecrementOp()) {
    store(Values.of(Op->getSubExpr()),
          Values.updated(Op->getSubExpr(), Op->isIncrementOp() ? "+" : "-",
                         literal(1)),
          E->getType());
  } else if (const auto *Temporary = dyn_cast<MaterializeTemporaryExpr>(S);
             Temporary && E->getType()->isScalarType()) {
    store(Values.slotOf(E), Values.of(Temporary->getSubExpr()), E->getType());
  } else if (const auto *Bound = dyn_cast<CXXBindTemporaryExpr>(S)) {
    // The graph does not say when a temporary dies.
    const CXXDestructorDecl *Destructor =
        Bound->getTemporary()->getDestructor();
    if (Destructor && !isStandard(Destructor) && Callees.mayOrder(Destructor))
      Steps.push_back({Step::Unseen});
  } else if (const auto *Delete = dyn_cast<CXXDeleteExpr>(S)) {
    Steps.push_back({Step::Free, {Values.of(Delete->getArgument())}});
  } else if (const auto *Return = dyn_cast<ReturnStmt>(S);
             Return && Return->getRetValue()) {
    Steps.push_back({Step::Return, {Values.of(Return->getRetValue())}});
  }
}

void GraphBuilder::addElement(const CFGElement &Element) {
  if (auto S = Element.getAs<CFGStmt>())
    return addStatement(S->getStmt());
  if (auto Own = Element.getAs<CFGInitializer>()) {
    const CXXCtorInitializer *Init = Own->getInitializer();
    return initialize(placeOf(Init),
                      Init->getAnyMember() ? Init->getAnyMember()->getType()
                                           : Init->getInit()->getType(),
                      Init->getInit());
  }
  if (auto New = Element.getAs<CFGNewAllocator>())
    return Steps.push_back(
        {Step::Fresh, {Values.slotOf(New->getAllocatorExpr())}});

  QualType T;
  Term Place;
  if (auto Local = Element.getAs<CFGAutomaticObjDtor>()) {
    T = Local->getVarDecl()->getType().getNonReferenceType();
    Place = Values.addressOf(Local->getVarDecl());
  } else if (auto Member = Element.getAs<CFGMemberDtor>()) {
    T = Member->getFieldDecl()->getType();
    Place = plus(Values.self(),
                 literal(offsetOf(Member->getFieldDecl(), AST).value_or(0)));
  } else if (auto Base = Element.getAs<CFGBaseDtor>()) {
    T = Base->getBaseSpecifier()->getType();
    Place = placeOf(*Base->getBaseSpecifier());
  } else if (auto Delete = Element.getAs<CFGDeleteDtor>()) {
    T = Delete->getDeleteExpr()->getDestroyedType();
    Place = Values.of(Delete->getDeleteExpr()->getArgument());
  }
  if (const CXXRecordDecl *Class =
          T.isNull() ? nullptr
                     : AST.getBaseElementType(T)->getAsCXXRecordDecl())
    Callees.addSpecial(Class->getDestructor(),
                       T->isArrayType() ? Term() : Place, {}, Steps);
}

static void collectSlots(const Term &T, std::set<int64_t> &Into) {
  if (T.What == Term::Local)
    Into.insert(T.Number);
  for (const Term &Part : T.Parts)
    collectSlots(Part, Into);
}

/// Drops the stores to locals that no other step and no branch depends on.
static void dropIdleStores(MutableArrayRef<HostFunction> Functions) {
  auto TargetOf = [](const Step &S) -> const Term * {
    if (!S.isOnMemory() || S.What >= Step::Append)
      return nullptr;
    const Term *Place = &S.Arguments.front();
    while (Place->What == Term::Apply && Place->Name == "+")
      Place = &Place->Parts.front();
    return Place->What == Term::Local ? Place : nullptr;
  };
  std::set<int64_t> Needed;
  for (size_t Before = 1;
       std::exchange(Before, Needed.size()) != Needed.size() ||
       Needed.empty();) {
    Needed.insert(0);
    for (const HostFunction &F : Functions)
      for (const FlowBlock &Block : llvm::reverse(F.Blocks)) {
        collectSlots(Block.Condition, Needed);
        for (const Step &S : llvm::reverse(Block.Steps))
          if (const Term *Target = TargetOf(S);
              !Target || Needed.count(Target->Number))
            for (const Term &Argument : S.Arguments)
              collectSlots(Argument, Needed);
      }
  }
  for (HostFunction &F : Functions)
    for (FlowBlock &Block : F.Blocks)
      llvm::erase_if(Block.Steps, [&](const Step &S) {
        return TargetOf(S) && !Needed.count(TargetOf(S)->Number);
      });
}

/// The blocks from which the function can return, or go on for ever.
static llvm::BitVector findSurvivors(const CFG &Flow) {
  llvm::BitVector Survives(Flow.getNumBlockIDs(), true);
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const CFGBlock *Block : Flow) {
      bool Throws = llvm::any_of(*Block, [](const CFGElement &Element) {
        auto S = Element.getAs<CFGStmt>();
        return S && isa<CXXThrowExpr>(S->getStmt());
      });
      if (Survives[Block->getBlockID()] && Block != &Flow.getExit() &&
          (Throws || Block->hasNoReturnElement() ||
           llvm::none_of(Block->succs(), [&](const CFGBlock *Next) {
             return Next && Survives[Next->getBlockID()];
           }))) {
        Survives.reset(Block->getBlockID());
        Changed = true;
      }
    }
  return Survives;
}

std::optional<HostFunction> GraphBuilder::build(const FunctionDecl *F) {
  CFG::BuildOptions Options;
  Options.AddImplicitDtors = Options.AddInitializers = true;
  Options.AddCXXNewAllocator = Options.AddCXXDefaultInitExprInCtors = true;
  std::unique_ptr<CFG> Flow =
      CFG::buildCFG(F, F->getBody(), &AST, Options.setAllAlwaysAdd());
  if (!Flow || Flow->size() > MaxBlocks)
    return std::nullopt;
  Values.enter(Current = F);
  for (const CFGBlock *Block : *Flow) {
    for (const CFGElement &Element : *Block) {
      auto S = Element.getAs<CFGStmt>();
      if (auto Init = Element.getAs<CFGInitializer>())
        noteTarget(Init->getInitializer()->getInit(),
                   placeOf(Init->getInitializer()));
      else if (const auto *New =
                   S ? dyn_cast<CXXNewExpr>(S->getStmt()) : nullptr)
        noteTarget(New->getInitializer(), Values.of(New));
      else if (const auto *Declare =
                   S ? dyn_cast<DeclStmt>(S->getStmt()) : nullptr)
        for (const Decl *D : Declare->decls())
          if (const auto *V = dyn_cast<VarDecl>(D); V && V->hasLocalStorage())
            noteTarget(V->getInit(), Values.addressOf(V));
    }
  }

  Linkage Link = Unit.linkageOf(F);
  HostFunction Result{
      Unit.nameOf(F), Unit.symbolOf(F), Unit.Where.locate(F->getLocation()),
      Link == Linkage::Local, Link == Linkage::Weak,
      // In CUDA source the runtime's header is read before any #define.
      Unit.Watch.PP->isMacroDefined(
          Unit.Mode.HostOnly ? "CUDA_API_PER_THREAD_DEFAULT_STREAM"
                             : "__CUDART_API_PER_THREAD_DEFAULT_STREAM")};
  const auto *Method = dyn_cast<CXXMethodDecl>(F);
  QualType First = F->getNumParams()
                       ? F->getParamDecl(0)->getType()->getPointeeType()
                       : QualType();
  Result.IsConstructor = isa<CXXConstructorDecl>(F);
  const NamedDecl *Spelled =
      Result.IsConstructor ? cast<NamedDecl>(Method->getParent()) : F;
  Result.Identifier = Spelled->getIdentifier() ? Spelled->getName() : "";
  Result.IsInstantiated =
      F->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDefinition;
  Result.TakesObject =
      Method ? Method->isInstance()
             : !First.isNull() && First->isRecordType() &&
                   !First.isConstQualified() &&
                   Unit.Where.isUsers(First->getAsRecordDecl()->getLocation());

  ParallelRegions Team(Unit, F);
  llvm::BitVector Survives = findSurvivors(*Flow);
  llvm::SetVector<const CFGBlock *> Order;
  Order.insert(&Flow->getEntry());
  llvm::DenseMap<const CFGBlock *, unsigned> Numbers;
  for (size_t Next = 0; Next < Order.size(); ++Next) {
    const CFGBlock *Block = Order[Next];
    for (const CFGElement &Element : *Block) {
      size_t Before = Steps.size();
      addElement(Element);
      if (auto S = Element.getAs<CFGStmt>(); S && Team.runs(S->getStmt()))
        for (Step &Added : llvm::drop_begin(Steps, Before))
          Added.IsParallel = true;
    }
    FlowBlock &Own =
        Result.Blocks.emplace_back(FlowBlock{std::exchange(Steps, {})});
    // Some programs end by calling exit.
    for (const CFGBlock *To : Block->succs()) {
      if (!To || (Survives[Block->getBlockID()] && !Survives[To->getBlockID()]))
        continue;
      if (Order.insert(To))
        Numbers[To] = Order.size() - 1;
      Own.Next.push_back(Numbers[To]);
    }
    const Stmt *Branch = Block->getTerminatorStmt();
    if (const auto *Switch = dyn_cast_or_null<SwitchStmt>(Branch))
      Own.Condition = apply("switch", {Values.of(Switch->getCond())});
    if (Own.Next.size() != 2 || !Branch || isa<SwitchStmt>(Branch))
      continue;
    Own.Condition = Values.of(Block->getLastCondition());
    Own.IsLoop = isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Branch);
  }
  return Result;
}

/// Whether other units' calls of \p F are followed. A method's name is too
/// common to go by, so only if it launches or has to do with a stream.
static bool isWorthJoining(ParsedUnit &Unit, const FunctionDecl *F) {
  return (Unit.linkageOf(F) == Linkage::Strong ||
          F->getTemplateSpecializationKind() ==
              TSK_ExplicitInstantiationDefinition) &&
         (!F->isCXXClassMember() || isa<CXXConstructorDecl>(F) ||
          llvm::any_of(Unit.Graph[F].Calls,
                       llvm::IsaPred<CUDAKernelCallExpr>) ||
          llvm::any_of(Unit.Graph[F].Mentions,
                       [](const Expr *E) { return isStream(E->getType()); }));
}

/// The host's functions and initialisers that lead to a name of a symbol.
static DeclSet findUploaders(ParsedUnit &Unit) {
  llvm::DenseMap<const ValueDecl *, SmallVector<const ValueDecl *>> Users;
  DeclSet Uploading;
  for (const ValueDecl *D : Unit.HostCode)
    for (const Use &U : Unit.Graph[D].Uses) {
      Users[U.Target].push_back(D);
      if (Unit.isSymbol(U.Target))
        Uploading.insert(D);
    }
  for (size_t Next = 0; Next < Uploading.size(); ++Next)
    Uploading.insert_range(Users.lookup(Uploading[Next]));
  return Uploading;
}

std::vector<HostFunction> GraphBuilder::run(const DeclSet &Uploaders) {
  for (const ValueDecl *D : Unit.HostCode)
    if (const auto *F = dyn_cast<FunctionDecl>(D);
        F && Unit.Graph.definitions().contains(D) && Callees.isFollowed(F) &&
        (Uploaders.contains(D) || isWorthJoining(Unit, F)))
      Values.Named.insert(D);
  std::vector<HostFunction> Functions;
  for (size_t Next = 0; Next < Values.Named.size(); ++Next)
    if (const auto *F = cast<FunctionDecl>(Values.Named[Next]);
        Callees.isFollowed(F))
      if (std::optional<HostFunction> Built =
              build(cast<FunctionDecl>(Unit.Graph[F].D)))
        Functions.push_back(std::move(*Built));
  // An initialiser runs before main, so what it uploads is there in time.
  for (const ValueDecl *D : Uploaders)
    for (const Use &U : Unit.Graph[D].Uses)
      if (isa<VarDecl>(D) && Uploaders.contains(U.Target) &&
          (isa<CXXConstructorDecl>(U.Target) || Unit.Graph.isCallee(U.Mention)))
        Functions.push_back({Unit.nameOf(D),
                             Unit.symbolOf(D) + ".init",
                             {},
                             /*IsLocal=*/true,
                             false,
                             false,
                             {{{{Step::Call, {Values.addressOf(U.Target)}}}}}});
  dropIdleStores(Functions);
  return Functions;
}

void findHostFlow(ParsedUnit &Unit, HostSide &Into) {
  bool Uploads = llvm::any_of(Into.Uses, std::mem_fn(&HostUse::reachesDevice));
  DeclSet Uploaders = findUploaders(Unit);
  Into.Functions = GraphBuilder(Unit).run(Uploaders);
  for (const ValueDecl *D : Uploaders)
    if (const auto *F = dyn_cast<FunctionDecl>(D);
        F && Uploads && F->getIdentifier() && !F->isMain() &&
        isWorthJoining(Unit, F))
      Into.Uploaders.push_back(F->getName().str());
}

} // namespace cmem
