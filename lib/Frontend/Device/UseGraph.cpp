//===- UseGraph.cpp - Which definition names which ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "UseGraph.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;

namespace cmem {

static const ValueDecl *canonical(const ValueDecl *D) {
  return cast<ValueDecl>(D->getCanonicalDecl());
}

bool isKernel(const Decl *D) {
  return D->getMostRecentDecl()->hasAttr<CUDAGlobalAttr>();
}

bool isOnDevice(const Decl *D) {
  D = D->getMostRecentDecl();
  if (isa<VarDecl>(D))
    return D->hasAttr<CUDADeviceAttr>() || D->hasAttr<CUDAConstantAttr>() ||
           D->hasAttr<CUDASharedAttr>() ||
           cast<VarDecl>(D)->getType().isConstant(D->getASTContext());
  return isKernel(D) || D->hasAttr<CUDADeviceAttr>() || D->isImplicit();
}

bool isOnHost(const Decl *D) {
  D = D->getMostRecentDecl();
  auto Says = [](const Attr *A) { return A && !A->isImplicit(); };
  if (isa<VarDecl>(D))
    return !Says(D->getAttr<CUDADeviceAttr>()) &&
           !Says(D->getAttr<CUDAConstantAttr>());
  return !isKernel(D) &&
         (D->hasAttr<CUDAHostAttr>() || !D->hasAttr<CUDADeviceAttr>());
}

bool isStandard(const Decl *D) {
  StringRef Outermost;
  for (const DeclContext *In = D->getDeclContext(); In; In = In->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(In))
      Outermost = Space->getName();
  return Outermost == "std" || Outermost == "__gnu_cxx";
}

const ValueDecl *namedBy(const Expr *Mention) {
  const auto *Member = dyn_cast<MemberExpr>(Mention);
  return canonical(Member ? Member->getMemberDecl()
                          : cast<DeclRefExpr>(Mention)->getDecl());
}

UseGraph::UseGraph(ASTContext &AST, Places &Where,
                   ArrayRef<SourceLocation> Qualifiers)
    : AST(AST), Where(Where), Qualifiers(Qualifiers) {
  // What was precompiled is the toolkit's prelude, which defines no constant.
  for (const Decl *D : AST.getTranslationUnitDecl()->noload_decls())
    if (!D->isFromASTFile())
      walk(D);
}

bool UseGraph::holdsQualifier(const Decl *D) const {
  return llvm::any_of(Qualifiers, [&](SourceLocation Loc) {
    return Where.isWithin(Loc, D->getSourceRange());
  });
}

void UseGraph::walkFunction(const FunctionDecl *F) {
  if (!F->doesThisDeclarationHaveABody() || F->isInvalidDecl() ||
      F->isLateTemplateParsed())
    return;
  bool IsUsers = Where.isUsers(F->getLocation()) || holdsQualifier(F);
  if (F->isDependentContext()) {
    if (!IsUsers)
      return;
    Patterns.insert(canonical(F));
  } else if (IsUsers || isKernel(F) ||
             AST.GetGVALinkageForFunction(F) == GVA_StrongExternal) {
    Definitions.insert(canonical(F));
  } else {
    return;
  }
  for (const Decl *Inner : (*this)[F].Nested)
    walk(Inner);
}

void UseGraph::walkVariable(const VarDecl *V) {
  if (V->isTemplated() || V->isInvalidDecl() || !V->hasGlobalStorage())
    return;
  Variables.insert(canonical(V));
  if (!V->hasInit() || !(Where.isUsers(V->getLocation()) || holdsQualifier(V) ||
                         V->hasAttr<CUDAConstantAttr>()))
    return;
  // A function runs the initialiser of its static.
  if (!V->isStaticLocal())
    Definitions.insert(canonical(V));
  for (const Decl *Inner : (*this)[V].Nested)
    walk(Inner);
}

void UseGraph::walk(const Decl *D) {
  if (!D || !Walked.insert(D).second)
    return;
  bool IsUsers = Where.isUsers(D->getLocation());
  if (isa<NamespaceDecl>(D) || (IsUsers && isa<TemplateDecl>(D)))
    Landmarks.push_back(D);
  // A member may be defined far from its class, so no class can be passed over.
  IsUsers |= !Qualifiers.empty() && !D->isFromASTFile();
  if (const auto *F = dyn_cast<FunctionDecl>(D)) {
    walkFunction(F);
  } else if (const auto *V = dyn_cast<VarDecl>(D)) {
    walkVariable(V);
  } else if (const auto *Friend = dyn_cast<FriendDecl>(D)) {
    walk(Friend->getFriendDecl());
  } else if (const auto *Template = dyn_cast<VarTemplateDecl>(D)) {
    const auto *Mark =
        Template->getTemplatedDecl()->getAttr<CUDAConstantAttr>();
    if (IsUsers || (Mark && !Mark->isImplicit()))
      for (const Decl *Each : Template->specializations())
        walk(Each);
  } else if (const auto *Template = dyn_cast<FunctionTemplateDecl>(D)) {
    if (!IsUsers && !isKernel(Template->getTemplatedDecl()))
      return;
    walk(Template->getTemplatedDecl());
    for (const FunctionDecl *Each : Template->specializations())
      walk(Each->getDefinition());
  } else if (const auto *Template = dyn_cast<ClassTemplateDecl>(D)) {
    if (!IsUsers)
      return;
    walk(Template->getTemplatedDecl());
    for (const CXXRecordDecl *Each : Template->specializations())
      walk(Each->getDefinition());
  } else if (isa<NamespaceDecl, LinkageSpecDecl>(D) ||
             (IsUsers && isa<CXXRecordDecl>(D))) {
    for (const Decl *Inner : cast<DeclContext>(D)->decls())
      walk(Inner);
  }
}

static void useDestructorOf(QualType T, Definition &Into) {
  const CXXRecordDecl *Record =
      T.isNull() ? nullptr
                 : T->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (Record && Record->hasDefinition() && !Record->hasTrivialDestructor())
    if (const CXXDestructorDecl *Destructor = Record->getDestructor())
      Into.Uses.push_back({canonical(Destructor), nullptr, true});
}

void UseGraph::collect(const Stmt *S, const Stmt *Parent, bool IsEvaluated,
                       Definition &Into) {
  if (!S)
    return;
  llvm::scope_exit KeepParent([&, Before = Into.Uses.size()] {
    if (!KeepsAllParents && Into.Uses.size() == Before)
      return;
    auto &[Known, Owner] =
        Parents.try_emplace(S, Parent, Collecting).first->second;
    if (Owner && Owner != Collecting)
      std::exchange(Owner, nullptr)->Shared.emplace_back(S, Known);
    if (!Owner)
      Collecting->Shared.emplace_back(S, Parent);
    Known = Parent;
  });
  auto UseImplicitly = [&](const FunctionDecl *F) {
    if (F)
      Into.Uses.push_back({canonical(F), nullptr, IsEvaluated});
  };
  if (const auto *E = dyn_cast<Expr>(S))
    Into.HasErrors |= E->containsErrors();
  if (isa<DeclRefExpr, MemberExpr>(S)) {
    const ValueDecl *Target = namedBy(cast<Expr>(S));
    const auto *V = dyn_cast<VarDecl>(Target);
    Into.HasErrors |= Target->isInvalidDecl();
    Into.Mentions.push_back(cast<Expr>(S));
    if (isa<FunctionDecl>(Target) || (V && V->hasGlobalStorage()))
      Into.Uses.push_back({Target, cast<Expr>(S), IsEvaluated});
  } else if (const auto *Call = dyn_cast<CallExpr>(S)) {
    Into.Calls.push_back(Call);
    const FunctionDecl *Callee = Call->getDirectCallee();
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
    Into.CallsIndirectly |= !Callee || (Method && Method->isVirtual());
  } else if (const auto *Construct = dyn_cast<CXXConstructExpr>(S)) {
    UseImplicitly(Construct->getConstructor());
    Into.Constructions.push_back(Construct);
  } else if (const auto *Inherited = dyn_cast<CXXInheritedCtorInitExpr>(S)) {
    UseImplicitly(Inherited->getConstructor());
  } else if (const auto *Temporary = dyn_cast<CXXBindTemporaryExpr>(S)) {
    UseImplicitly(Temporary->getTemporary()->getDestructor());
  } else if (const auto *New = dyn_cast<CXXNewExpr>(S)) {
    UseImplicitly(New->getOperatorNew());
  } else if (const auto *Delete = dyn_cast<CXXDeleteExpr>(S)) {
    UseImplicitly(Delete->getOperatorDelete());
    useDestructorOf(Delete->getDestroyedType(), Into);
  } else if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(S)) {
    collect(Default->getExpr(), S, IsEvaluated, Into);
  } else if (const auto *Default = dyn_cast<CXXDefaultInitExpr>(S)) {
    collect(Default->getExpr(), S, IsEvaluated, Into);
  } else if (const auto *List = dyn_cast<InitListExpr>(S)) {
    collect(List->getArrayFiller(), S, IsEvaluated, Into);
  } else if (const auto *Loop = dyn_cast<ArrayInitLoopExpr>(S)) {
    collect(Loop->getCommonExpr()->getSourceExpr(), S, IsEvaluated, Into);
  } else if (const auto *Assembly = dyn_cast<GCCAsmStmt>(S)) {
    Into.Assembly.push_back(Assembly);
  } else if (const auto *Assign = dyn_cast<BinaryOperator>(S)) {
    if (const auto *Left = dyn_cast<DeclRefExpr>(Assign->getLHS());
        Left && Assign->isAssignmentOp())
      Into.Assignments.emplace_back(Left->getDecl(), Assign->getRHS());
  } else if (const auto *Lambda = dyn_cast<LambdaExpr>(S)) {
    Into.Nested.push_back(Lambda->getLambdaClass());
    for (const Expr *Capture : Lambda->capture_inits())
      collect(Capture, S, IsEvaluated, Into);
    return;
  } else if (const auto *Declare = dyn_cast<DeclStmt>(S)) {
    for (const Decl *D : Declare->decls()) {
      const auto *V = dyn_cast<VarDecl>(D);
      Into.HasErrors |= D->isInvalidDecl();
      if (!V || V->hasGlobalStorage())
        Into.Nested.push_back(D);
      if (V && V->hasInit() && !V->isImplicit() && V->getIdentifier())
        Into.Assignments.emplace_back(V, V->getInit());
      if (V)
        useDestructorOf(V->getType(), Into);
      if (const auto *Parts = dyn_cast<DecompositionDecl>(D))
        for (const BindingDecl *Part : Parts->bindings())
          if (const VarDecl *Holder = Part->getHoldingVar())
            collect(Holder->getInit(), S, IsEvaluated, Into);
    }
  }
  IsEvaluated &= !isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(S);
  for (const Stmt *Child : S->children())
    collect(Child, S, IsEvaluated, Into);
}

void UseGraph::collectFunction(const FunctionDecl *F, Definition &Into) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(F)) {
    for (const CXXCtorInitializer *Init : Constructor->inits())
      collect(Init->getInit(), nullptr, true, Into);
    // It installs the table of virtual functions.
    for (const CXXMethodDecl *Method : Constructor->getParent()->methods())
      if (Method->isVirtual())
        Into.Uses.push_back({canonical(Method), nullptr, true});
  } else if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(F)) {
    for (const FieldDecl *Field : Destructor->getParent()->fields())
      useDestructorOf(Field->getType(), Into);
    for (const CXXBaseSpecifier &Base : Destructor->getParent()->bases())
      useDestructorOf(Base.getType(), Into);
  } else if (const auto *Method = dyn_cast<CXXMethodDecl>(F);
             Method && Method->getParent()->isLambda() &&
             !Method->getParent()->isGenericLambda()) {
    // The conversion to a pointer, and the function that it points to.
    const CXXRecordDecl *Lambda = Method->getParent();
    for (const CXXMethodDecl *Part :
         {Lambda->getLambdaCallOperator(), Lambda->getLambdaStaticInvoker()})
      if (Part && Method != Lambda->getLambdaCallOperator())
        Into.Uses.push_back({canonical(Part), nullptr, true});
  }
  collect(F->getBody(), nullptr, true, Into);
}

void UseGraph::collectDefinition(const ValueDecl *D, Definition &Into) {
  const FunctionDecl *Defined = nullptr;
  if (const auto *F = dyn_cast<FunctionDecl>(D); F && F->hasBody(Defined)) {
    Into.D = Defined;
    collectFunction(Defined, Into);
  } else if (const auto *V = dyn_cast<VarDecl>(D); V && V->getDefinition()) {
    Into.D = V->getDefinition();
    collect(V->getAnyInitializer(), nullptr, true, Into);
  }
  Into.HasErrors |= D->isInvalidDecl() || (Into.D && Into.D->isInvalidDecl());
}

const Definition &UseGraph::operator[](const ValueDecl *D) {
  std::unique_ptr<Definition> &Slot = Nodes[canonical(D)];
  if (!Slot) {
    Slot = std::make_unique<Definition>();
    collectDefinition(D, *(Collecting = Slot.get()));
    Ancestors.clear();
  }
  for (auto [S, Parent] : Slot->Shared)
    if (std::exchange(Parents[S].first, Parent) != Parent)
      Ancestors.clear();
  return *Slot;
}

const Stmt *
UseGraph::findUpwards(const Stmt *S, Ancestor Kind,
                      function_ref<bool(const Stmt *)> Matches) const {
  SmallVector<const Stmt *> Passed;
  for (; S; S = parentOf(S)) {
    if (auto Known = Ancestors.find({S, Kind}); Known != Ancestors.end()) {
      S = Known->second;
      break;
    }
    Passed.push_back(S);
    if (Matches(S))
      break;
  }
  for (const Stmt *Each : Passed)
    Ancestors[{Each, Kind}] = S;
  return S;
}

const Definition &UseGraph::withParents(const ValueDecl *D) {
  const Definition &Node = (*this)[D];
  if (HaveParents.insert(&Node).second) {
    llvm::SaveAndRestore KeepAll(KeepsAllParents, true);
    Collecting = Nodes[canonical(D)].get();
    Definition Again;
    collectDefinition(D, Again);
    Ancestors.clear();
  }
  return Node;
}

DeclSet UseGraph::closure(ArrayRef<const ValueDecl *> Roots,
                          function_ref<bool(const Use &)> Follow) {
  DeclSet Found(Roots.begin(), Roots.end());
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (const Use &U : (*this)[Found[Next]].Uses)
      if (Follow(U))
        Found.insert(U.Target);
  return Found;
}

static bool runsOnDevice(const Use &U) {
  return U.IsEvaluated && !isKernel(U.Target) && isOnDevice(U.Target);
}

DeclSet UseGraph::deviceClosure(const ValueDecl *Root) {
  DeclSet Found = closure(Root, runsOnDevice);
  if (llvm::none_of(Found, [&](auto *D) { return (*this)[D].CallsIndirectly; }))
    return Found;
  Found.insert_range(indirectTargets());
  return closure(Found.getArrayRef(), runsOnDevice);
}

bool UseGraph::isCallee(const Expr *Mention) const {
  const Stmt *Parent = parentOf(Mention);
  while (isa_and_nonnull<ImplicitCastExpr, ParenExpr>(Parent))
    Parent = parentOf(Parent);
  const auto *Call = dyn_cast_or_null<CallExpr>(Parent);
  return Call && Call->getCallee()->IgnoreParenImpCasts() == Mention;
}

const DeclSet &UseGraph::indirectTargets() {
  if (IndirectTargets)
    return *IndirectTargets;
  DeclSet &Targets = IndirectTargets.emplace();
  for (const ValueDecl *D : Definitions) {
    if (!isOnDevice(D))
      continue;
    if (const auto *Method = dyn_cast<CXXMethodDecl>(D);
        Method && (Method->isVirtual() || Method->isLambdaStaticInvoker()) &&
        !isa<CXXDestructorDecl>(Method))
      Targets.insert(D);
    for (const Use &U : (*this)[D].Uses)
      if (isa<FunctionDecl>(U.Target) && U.Mention && runsOnDevice(U) &&
          !isCallee(U.Mention))
        Targets.insert(U.Target);
  }
  return Targets;
}

} // namespace cmem
