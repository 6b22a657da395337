//===- SourceOrder.cpp - Definitions, as the layout rules want ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AccessPath.h"
#include "Frontend/ParsedUnit.h"
#include "cmem/Bank/VariableOrder.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace cmem {
namespace {

class SourceLister {
public:
  explicit SourceLister(ParsedUnit &Unit) : Unit(Unit) {}

  DeclSet run();

private:
  struct Event {
    SourceLocation Loc;
    const Decl *D;
  };

  bool isBefore(SourceLocation A, SourceLocation B) const;
  std::vector<Event> listEvents();
  SourceLocation openingOf(const NamespaceDecl *Namespace) const;
  std::vector<unsigned> scopeOf(const VarDecl *V) const;
  unsigned indexOf(const Decl *D);
  SourceItem describe(const Decl *D);

  ParsedUnit &Unit;
  llvm::MapVector<const Decl *, unsigned> Indices;
  /// In the order of their first opening.
  SmallVector<const NamespaceDecl *> Namespaces;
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

static SmallVector<const NamespaceDecl *> namespacesAround(const VarDecl *V) {
  SmallVector<const NamespaceDecl *> Path;
  if (!V->isStaticLocal() && !V->isExternC())
    for (const DeclContext *C = V->getDeclContext(); C; C = C->getParent())
      if (const auto *Namespace = dyn_cast<NamespaceDecl>(C))
        Path.insert(Path.begin(), Namespace->getFirstDecl());
  return Path;
}

bool SourceLister::isBefore(SourceLocation A, SourceLocation B) const {
  if (A.isInvalid() || B.isInvalid())
    return B.isValid();
  return Unit.Where.sources().isBeforeInTranslationUnit(A, B);
}

std::vector<SourceLister::Event> SourceLister::listEvents() {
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

/// Clang's own headers open the anonymous namespace, and nvcc's do not.
SourceLocation SourceLister::openingOf(const NamespaceDecl *Namespace) const {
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

std::vector<unsigned> SourceLister::scopeOf(const VarDecl *V) const {
  std::vector<unsigned> Scope;
  for (const NamespaceDecl *Each : namespacesAround(V))
    Scope.push_back(llvm::find(Namespaces, Each) - Namespaces.begin());
  return Scope;
}

unsigned SourceLister::indexOf(const Decl *D) {
  return Indices.try_emplace(D, Indices.size()).first->second;
}

SourceItem SourceLister::describe(const Decl *D) {
  SourceItem Item;
  const auto *Value = dyn_cast<ValueDecl>(D);
  if (!Value)
    return Item;
  const auto *V = dyn_cast<VarDecl>(D);
  Item.What = !V                   ? SourceItem::Function
              : Unit.isConstant(V) ? SourceItem::Constant
              : isOnHost(V)        ? SourceItem::HostVariable
                                   : SourceItem::DeviceVariable;
  Item.Link = Unit.linkageOf(Value);
  Item.IsInstantiation = V ? specializationKind(V) == TSK_ImplicitInstantiation
                           : isInstantiation(D);
  for (const Use &U : Unit.Graph[Value].Uses) {
    if (Unit.isConstant(U.Target)
            ? specializationKind(U.Target) == TSK_ImplicitInstantiation
            : U.IsEvaluated && isa<FunctionDecl>(U.Target) &&
                  isInstantiation(U.Target))
      Item.Needs.push_back(indexOf(U.Target));
    if (V && isa<VarDecl>(U.Target) && U.IsEvaluated &&
        accessPathOf(U.Mention, {}, Unit.Graph, Unit.AST).What !=
            AccessPath::Load)
      Item.Pointees.push_back(indexOf(U.Target));
  }
  for (const Decl *Inner : Unit.Graph[Value].Nested)
    if (const auto *Static = dyn_cast<VarDecl>(Inner);
        Static && Unit.isConstant(Static))
      Item.Statics.push_back(indexOf(Static));
  if (V) {
    const Expr *Init = V->getAnyInitializer();
    Item.HasInitializer = Init && !isa<CXXConstructExpr>(Init);
    Item.Scope = scopeOf(V);
  }
  return Item;
}

DeclSet SourceLister::run() {
  for (const ValueDecl *D : Unit.Graph.variables())
    if (Unit.isConstant(D) || !isOnHost(D))
      for (const NamespaceDecl *Each : namespacesAround(cast<VarDecl>(D)))
        if (!llvm::is_contained(Namespaces, Each))
          Namespaces.push_back(Each);
  llvm::stable_sort(Namespaces, [&](auto *A, auto *B) {
    return isBefore(openingOf(A), openingOf(B));
  });

  // Whatever the source does not place keeps the order of these.
  for (const ValueDecl *D : llvm::concat<const ValueDecl *const>(
           Unit.Constants, Unit.Graph.definitions()))
    indexOf(D);
  std::vector<unsigned> Written;
  for (const Event &E : listEvents())
    Written.push_back(indexOf(E.D));
  std::vector<SourceItem> Items;
  while (Items.size() < Indices.size())
    Items.push_back(describe(Indices.begin()[Items.size()].first));

  DeclSet Ordered;
  for (unsigned Index : orderVariables(Items, Written, Unit.Mode.Rules))
    Ordered.insert(cast<ValueDecl>(Indices.begin()[Index].first));
  return Ordered;
}

DeclSet constantsInOrder(ParsedUnit &Unit) { return SourceLister(Unit).run(); }

} // namespace cmem
