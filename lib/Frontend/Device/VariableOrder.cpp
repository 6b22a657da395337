//===- VariableOrder.cpp - The order of an unsorted bank ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// Padding depends on order, so this replays what each compiler's front end
/// does. The rules are in docs/bank.md.
///
//===----------------------------------------------------------------------===//

#include "AccessPath.h"
#include "Frontend/ParsedUnit.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cmem {
namespace {

class Orderer {
public:
  explicit Orderer(ParsedUnit &Unit)
      : Unit(Unit), IsNvcc(Unit.Mode.Rules == Compiler::Nvcc) {}
  DeclSet run();

private:
  struct Event {
    SourceLocation Loc;
    const Decl *D;
  };

  bool isBefore(SourceLocation A, SourceLocation B) const;
  std::vector<Event> listEvents();
  void replay(const Decl *D);
  void visitUses(const ValueDecl *D);
  void defineFunction(const ValueDecl *D);
  void instantiate(const ValueDecl *D);
  void releaseHeld();
  bool isScopeBefore(const ValueDecl *A, const ValueDecl *B) const;
  SourceLocation openingOf(const NamespaceDecl *Namespace) const;
  SmallVector<const ValueDecl *> pointeesOf(const ValueDecl *D);
  void emit(const ValueDecl *D, DeclSet &Started, DeclSet &Result);

  ParsedUnit &Unit;
  bool IsNvcc;
  DeclSet Sequence, Held, Instantiated;
  std::vector<const ValueDecl *> Queue;
  bool SeenStrong = false;
};

} // namespace

static bool isInstantiation(const Decl *D) {
  for (; D; D = dyn_cast_or_null<FunctionDecl>(D->getParentFunctionOrMethod()))
    if (const auto *F = dyn_cast<FunctionDecl>(D);
        F && F->isTemplateInstantiation())
      return true;
  return false;
}

static TemplateSpecializationKind specializationKind(const Decl *D) {
  const auto *V =
      dyn_cast<VarTemplateSpecializationDecl>(D->getMostRecentDecl());
  if (!V)
    return TSK_ExplicitSpecialization;
  return V->getSpecializationKind() == TSK_Undeclared
             ? TSK_ImplicitInstantiation
             : V->getSpecializationKind();
}

bool Orderer::isBefore(SourceLocation A, SourceLocation B) const {
  if (A.isInvalid() || B.isInvalid())
    return B.isValid();
  return Unit.Where.sources().isBeforeInTranslationUnit(A, B);
}

std::vector<Orderer::Event> Orderer::listEvents() {
  std::vector<Event> Events;
  for (const Decl *D : Unit.Graph.landmarks())
    Events.push_back(
        {isa<NamespaceDecl>(D) ? D->getEndLoc() : D->getBeginLoc(), D});
  for (const ValueDecl *D : Unit.Graph.definitions()) {
    const auto *F = dyn_cast_or_null<FunctionDecl>(Unit.Graph[D].D);
    if (F && !isInstantiation(F))
      Events.push_back({F->getEndLoc(), D});
    else if (F && F->getTemplateSpecializationKind() ==
                      TSK_ExplicitInstantiationDefinition)
      Events.push_back({F->getPointOfInstantiation(), D});
  }
  for (const ValueDecl *D : Unit.Graph.variables()) {
    const auto *V = cast<VarDecl>(D);
    if (V->isStaticLocal() ||
        (!Unit.isConstant(V) && !Unit.Graph.definitions().contains(V)))
      continue;
    SourceLocation Loc =
        (V->getDefinition() ? V->getDefinition() : V)->getLocation();
    if (specializationKind(V) != TSK_ExplicitSpecialization)
      Loc = V->getPointOfInstantiation();
    // A function that names a specialisation places it. A type can name one
    // too.
    auto IsAround = [&](const ValueDecl *F) {
      const Decl *Body = Unit.Graph[F].D;
      return Body && !isBefore(Loc, Body->getBeginLoc()) &&
             !isBefore(Body->getEndLoc(), Loc);
    };
    if (specializationKind(V) != TSK_ImplicitInstantiation ||
        (Loc.isValid() && Unit.isConstant(V) &&
         llvm::none_of(Unit.Graph.patterns(), IsAround) &&
         llvm::none_of(Unit.Graph.definitions(), IsAround)))
      Events.push_back({Loc, D});
  }
  llvm::stable_sort(Events, [&](const Event &A, const Event &B) {
    return isBefore(A.Loc, B.Loc);
  });
  return Events;
}

void Orderer::visitUses(const ValueDecl *D) {
  for (const Use &U : Unit.Graph[D].Uses) {
    if (Unit.isConstant(U.Target) &&
        specializationKind(U.Target) == TSK_ImplicitInstantiation) {
      if (Sequence.insert(U.Target) && isa<FunctionDecl>(D))
        releaseHeld();
    } else if (U.IsEvaluated && isa<FunctionDecl>(U.Target) &&
               isInstantiation(U.Target)) {
      Queue.push_back(U.Target);
    }
  }
}

void Orderer::releaseHeld() {
  if (SeenStrong)
    Sequence.insert_range(Held.takeVector());
}

void Orderer::defineFunction(const ValueDecl *D) {
  releaseHeld();
  SeenStrong |= Unit.linkageOf(D) == Linkage::Strong;
  visitUses(D);
  for (const Decl *Inner : Unit.Graph[D].Nested)
    if (const auto *V = dyn_cast<VarDecl>(Inner); V && Unit.isConstant(V))
      (SeenStrong ? Sequence : Held).insert(V);
  releaseHeld();
}

void Orderer::instantiate(const ValueDecl *D) {
  if (!Instantiated.insert(D))
    return;
  Queue.clear();
  defineFunction(D);
  for (const ValueDecl *Next : std::exchange(Queue, {}))
    instantiate(Next);
}

void Orderer::replay(const Decl *D) {
  if (!isa<ValueDecl>(D))
    return releaseHeld();
  const auto *Value = cast<ValueDecl>(D);
  if (isInstantiation(D))
    return Queue.push_back(Value);
  const auto *V = dyn_cast<VarDecl>(D);
  if (!V)
    return defineFunction(Value);
  if (Unit.isConstant(V) || !isOnHost(V))
    Sequence.insert(V);
  visitUses(V);
  const Expr *Init = V->getAnyInitializer();
  SeenStrong |= Init && !isa<CXXConstructExpr>(Init) &&
                Unit.linkageOf(V) == Linkage::Strong;
}

/// Clang's own headers open the anonymous namespace, and nvcc's do not.
SourceLocation Orderer::openingOf(const NamespaceDecl *Namespace) const {
  if (!Namespace->isAnonymousNamespace())
    return Namespace->getLocation();
  const SourceManager &Sources = Unit.Where.sources();
  SourceLocation Start = Sources.getLocForStartOfFile(Sources.getMainFileID());
  SourceLocation First = Namespace->getMostRecentDecl()->getLocation();
  for (const NamespaceDecl *Each : Namespace->redecls())
    if (!isBefore(Each->getLocation(), Start) &&
        isBefore(Each->getLocation(), First))
      First = Each->getLocation();
  return First;
}

/// The global scope first, then each namespace after those inside it.
bool Orderer::isScopeBefore(const ValueDecl *A, const ValueDecl *B) const {
  auto PathOf = [](const ValueDecl *D) {
    SmallVector<const NamespaceDecl *, 4> Path;
    if (!cast<VarDecl>(D)->isStaticLocal() && !cast<VarDecl>(D)->isExternC())
      for (const DeclContext *C = D->getDeclContext(); C; C = C->getParent())
        if (const auto *Namespace = dyn_cast<NamespaceDecl>(C))
          Path.insert(Path.begin(), Namespace->getFirstDecl());
    return Path;
  };
  auto Left = PathOf(A), Right = PathOf(B);
  if (Left.empty() || Right.empty())
    return !Right.empty();
  auto [L, R] = llvm::mismatch(Left, Right);
  if (L == Left.end() || R == Right.end())
    return L != Left.end();
  return isBefore(openingOf(*L), openingOf(*R));
}

SmallVector<const ValueDecl *> Orderer::pointeesOf(const ValueDecl *D) {
  SmallVector<const ValueDecl *> Pointees;
  for (const Use &U : Unit.Graph[D].Uses)
    if (isa<VarDecl>(U.Target) && U.IsEvaluated &&
        accessPathOf(U.Mention, {}, Unit.Graph, Unit.AST).What !=
            AccessPath::Load)
      Pointees.push_back(U.Target);
  return Pointees;
}

/// PTX must define a variable before an initialiser can name it.
void Orderer::emit(const ValueDecl *D, DeclSet &Started, DeclSet &Result) {
  if (!Started.insert(D))
    return;
  for (const ValueDecl *Pointee : pointeesOf(D))
    emit(Pointee, Started, Result);
  if (Unit.isConstant(D))
    Result.insert(D);
}

DeclSet Orderer::run() {
  for (const Event &E : listEvents())
    replay(E.D);
  for (const ValueDecl *D : std::exchange(Queue, {}))
    instantiate(D);
  // A lambda or a local class in a template is instantiated with it.
  for (const ValueDecl *D : Unit.Graph.definitions())
    if (isa<FunctionDecl>(D) && isInstantiation(D))
      instantiate(D);
  Sequence.insert_range(Held);
  for (const ValueDecl *D : Unit.Constants)
    if (specializationKind(D) != TSK_ImplicitInstantiation)
      Sequence.insert(D);

  auto Order = Sequence.takeVector();
  if (IsNvcc)
    llvm::stable_sort(Order, [&](const ValueDecl *A, const ValueDecl *B) {
      return isScopeBefore(A, B);
    });
  else
    std::stable_partition(Order.begin(), Order.end(), [&](const ValueDecl *D) {
      return Unit.linkageOf(D) != Linkage::Local;
    });
  DeclSet Started, Result;
  // nvcc declares at the very front what an initialiser names too early. A
  // local variable cannot be declared, so it is defined just before.
  DeclSet Passed;
  for (const ValueDecl *D :
       IsNvcc ? ArrayRef(Order) : ArrayRef<const ValueDecl *>()) {
    Passed.insert(D);
    for (const ValueDecl *Pointee : pointeesOf(D))
      if (Unit.isConstant(Pointee) && !Passed.contains(Pointee) &&
          Unit.linkageOf(Pointee) != Linkage::Local)
        Result.insert(Pointee);
  }
  for (const ValueDecl *D : Order)
    emit(D, Started, Result);
  return Result;
}

DeclSet orderVariables(ParsedUnit &Unit) { return Orderer(Unit).run(); }

} // namespace cmem
