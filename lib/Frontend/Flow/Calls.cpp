//===- Calls.cpp - Calls of host code as steps ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Calls.h"
#include "clang/AST/Attr.h"

using namespace clang;

namespace cmem::flow {

/// A larger function that orders nothing is taken only to write its arguments.
constexpr size_t MaxMentionsInHelper = 60;

static StringRef plainName(const FunctionDecl *F) {
  return F->getIdentifier() ? F->getName() : "";
}

/// Of the C or the C++ library.
bool Calls::isStock(const FunctionDecl *F) const {
  const SourceManager &Sources = Unit.Where.sources();
  SourceLocation Loc =
      Sources.getExpansionLoc(F->getCanonicalDecl()->getLocation());
  if (F->getBuiltinID() || isStandard(F) ||
      F->isReplaceableGlobalAllocationFunction())
    return true;
  if (Unit.Where.isUsers(Loc))
    return false;
  // Such as dim3's constructor and min; a library's namespace is not.
  if (Unit.originOf(Loc) == Origin::Toolkit)
    return !plainName(F).starts_with("cu") &&
           !plainName(F).starts_with("npp") &&
           F->getEnclosingNamespaceContext()->isTranslationUnit();
  return F->isExternC() &&
         Unit.Whose.of(Sources.getFilename(Loc)) == Owner::Platform &&
         !plainName(F).starts_with("MPI_") &&
         !plainName(F).starts_with("nccl") && !plainName(F).starts_with("cu");
}

static bool isThreading(const FunctionDecl *F) {
  return plainName(F).starts_with("pthread_") ||
         plainName(F).starts_with("sem_") ||
         (isStandard(F) &&
          llvm::is_contained({"async", "call_once"}, plainName(F))) ||
         isMemberOf(F,
                    {"thread", "jthread", "mutex", "recursive_mutex",
                     "timed_mutex", "shared_mutex", "lock_guard", "unique_lock",
                     "scoped_lock", "condition_variable", "atomic",
                     "__atomic_base", "atomic_flag", "future", "__basic_future",
                     "promise", "barrier", "latch", "counting_semaphore"});
}

bool Calls::mayOrder(const FunctionDecl *F) {
  auto [Found, IsNew] = Orders.try_emplace(F->getCanonicalDecl(), false);
  if (!IsNew)
    return Found->second;
  bool IsStock = isStock(F);
  const Definition &Code = Unit.Graph[F];
  bool IsOutside = Unit.isOutside(F->getLocation());
  bool Result =
      isKernel(F) || (isThreading(F) && !isMemberOf(F, {"__atomic_base"})) ||
      isMemberOf(F, {"function"}) ||
      (!IsStock && !F->isTrivial() && isOnHost(F) &&
       (!Code.D || IsOutside || Code.CallsIndirectly || Code.HasErrors));
  // Only a template of the library's can lead back to the user's code.
  if (!Result && (!IsStock || F->isTemplateInstantiation()))
    Result = llvm::any_of(Code.Uses, [&](const Use &U) {
      const auto *Callee = dyn_cast<FunctionDecl>(U.Target);
      return Callee && U.IsEvaluated && !Callee->isNoReturn() &&
             mayOrder(Callee);
    });
  return Orders[F->getCanonicalDecl()] = Result;
}

/// Whether a library's template leads to a kernel that names a symbol.
bool Calls::launchesReader(const FunctionDecl *F) {
  auto [Known, IsNew] = Launchers.try_emplace(F->getCanonicalDecl());
  if (!IsNew || (Unit.Constants.empty() && Unit.Globals.empty()))
    return Known->second;
  bool Result = false;
  for (const Use &U : Unit.Graph[F].Uses)
    if (const auto *Callee = dyn_cast<FunctionDecl>(U.Target);
        Callee && U.IsEvaluated && !Result && !isStock(Callee))
      Result = isKernel(Callee)
                   ? llvm::any_of(Unit.Graph.deviceClosure(Callee),
                                  [&](auto *D) { return Unit.isSymbol(D); })
                   : Callee->isTemplateInstantiation() && isOnHost(Callee) &&
                         launchesReader(Callee);
  return Launchers[F->getCanonicalDecl()] = Result;
}

bool Calls::isFollowed(const FunctionDecl *F) {
  const Definition &Code = Unit.Graph[F];
  if (!Code.D || Code.HasErrors || !isOnHost(F) || F->isDependentContext() ||
      isStock(F))
    return false;
  // A library's plain bodies may have been skipped, but no instantiation is.
  if (Unit.isOutside(Code.D->getLocation()))
    return F->isTemplateInstantiation() && launchesReader(F);
  return Code.Mentions.size() <= MaxMentionsInHelper || mayOrder(F);
}

bool Calls::addSpawn(ArrayRef<const Expr *> Arguments,
                     std::vector<Step> &Into) {
  if (Arguments.empty())
    return false;
  const Expr *Start =
      Arguments.consume_front()->IgnoreImplicit()->IgnoreParenCasts();
  if (const auto *Address = dyn_cast<UnaryOperator>(Start))
    Start = Address->getSubExpr()->IgnoreParens();
  const FunctionDecl *F = nullptr;
  Term Self;
  if (const CXXRecordDecl *Class = Start->getType()->getAsCXXRecordDecl()) {
    F = Class->isLambda() && !Class->isGenericLambda()
            ? Class->getLambdaCallOperator()
            : nullptr;
  } else if (isa<DeclRefExpr>(Start)) {
    F = dyn_cast<FunctionDecl>(namedBy(Start));
    if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(F);
        Method && Method->isInstance() && !Arguments.empty())
      Self = Values.valueOf(Arguments.consume_front());
  }
  if (!F)
    return false;
  Step Spawn{Step::Spawn, {Values.addressOf(F), {}, Self}};
  for (auto [Parameter, Argument] : llvm::zip(F->parameters(), Arguments))
    Spawn.Arguments.push_back(Parameter->getType()->isReferenceType()
                                  ? Values.of(Argument)
                                  : Values.valueOf(Argument));
  Into.push_back(std::move(Spawn));
  return true;
}

static bool isClassNamed(QualType T, StringRef Ending) {
  const CXXRecordDecl *Class = T.getNonReferenceType()->getAsCXXRecordDecl();
  return Class && Class->getIdentifier() && Class->getName().ends_with(Ending);
}

/// Whether \p S is about threads, and has its steps.
bool Calls::addThreading(const Site &S, std::vector<Step> &Into) {
  const FunctionDecl *F = S.Callee;
  StringRef Name = plainName(F);
  bool IsGuard = isMemberOf(F, {"lock_guard", "unique_lock", "scoped_lock"});
  bool HoldsThreads =
      isMemberOf(F, {"vector"}) &&
      isClassNamed(cast<ClassTemplateSpecializationDecl>(F->getDeclContext())
                       ->getTemplateArgs()[0]
                       .getAsType(),
                   "thread");
  if (!HoldsThreads && !isThreading(F))
    return false;
  bool Constructs = isa<CXXConstructorDecl>(F),
       Destroys = isa<CXXDestructorDecl>(F);
  bool IsThread = HoldsThreads || isMemberOf(F, {"thread", "jthread"});
  if (Name == "pthread_create" && S.Arguments.size() == 4) {
    if (!addSpawn(S.Arguments.drop_front(2), Into))
      Into.push_back({Step::Unseen});
  } else if (Name == "async") {
    // A policy may come first.
    if (!addSpawn(
            S.Arguments.drop_front(S.Arguments[0]->getType()->isEnumeralType()),
            Into))
      Into.push_back({Step::Unseen});
  } else if (isMemberOf(F, {"future", "__basic_future"})) {
    if (Name == "get" || Name == "wait")
      Into.push_back({Step::Join});
  } else if (IsThread) {
    bool Starts = (HoldsThreads ? Name == "emplace_back" : Constructs) &&
                  !S.Arguments.empty() &&
                  !isClassNamed(S.Arguments[0]->getType(), "thread");
    if (Starts && !addSpawn(S.Arguments, Into))
      Into.push_back({Step::Unseen});
    if (Name == "join" || (Destroys && !isMemberOf(F, {"thread"})))
      Into.push_back({Step::Join});
  } else if (Name == "pthread_join") {
    Into.push_back({Step::Join});
  } else if (IsGuard && Constructs &&
             llvm::all_of(S.Arguments, [](const Expr *E) {
               return isClassNamed(E->getType(), "mutex");
             })) {
    for (const Expr *Mutex : S.Arguments)
      Into.push_back({Step::Lock, {S.Self, Values.of(Mutex)}});
  } else if ((IsGuard && Destroys) || Name == "unlock") {
    Into.push_back({Step::Unlock, {S.Self}});
  } else if (Name == "lock" && !IsGuard) {
    Into.push_back({Step::Lock, {S.Self, S.Self}});
  } else if (Name == "pthread_mutex_lock" || Name == "pthread_mutex_unlock") {
    Term Mutex = Values.of(S.Arguments.front());
    Into.push_back(
        {Name.ends_with("unlock") ? Step::Unlock : Step::Lock, {Mutex, Mutex}});
  } else if (Name == "call_once" || Name == "pthread_once") {
    Into.push_back({Step::Unseen});
  } else if ((IsGuard || !Constructs) && !Destroys &&
             !isMemberOf(F, {"atomic", "__atomic_base"}) &&
             !Name.ends_with("_init") && !Name.ends_with("_destroy")) {
    Into.push_back({Step::Coordinate});
  }
  return true;
}

void Calls::addTouches(const Site &S, std::vector<Step> &Into) {
  std::vector<Term> Inputs, Outputs;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(S.Callee);
      Method && Method->isInstance() && !isa<CXXDestructorDecl>(Method) &&
      !isMemberOf(Method, {"basic_ostream"}))
    (Method->isConst() ? Inputs : Outputs).push_back(S.Self);
  for (const Expr *Argument : S.Arguments) {
    QualType To = Argument->isGLValue() ? Argument->getType()
                                        : Argument->getType()->getPointeeType();
    bool IsWritable = !To.isNull() && !To.isConstant(Unit.AST) &&
                      !To->isFunctionType() && !isClassNamed(To, "ostream") &&
                      !isClassNamed(To, "FILE");
    (IsWritable ? Outputs : Inputs).push_back(Values.of(Argument));
  }
  for (Term &Output : Outputs) {
    Into.push_back({Step::Touch, Inputs});
    Into.back().Arguments.insert(Into.back().Arguments.begin(),
                                 std::move(Output));
  }
}

void Calls::add(const Site &S, std::vector<Step> &Into) {
  const FunctionDecl *F = S.Callee;
  StringRef Name = plainName(F);
  if (F->isNoReturn() || addThreading(S, Into))
    return;
  if (isStock(F) && Name == "free" && S.Arguments.size() == 1)
    return Into.push_back({Step::Free, {Values.of(S.Arguments[0])}});
  if (isMemberOf(F, {"vector"}) && Name == "push_back" &&
      S.Arguments[0]->getType()->isScalarType())
    return Into.push_back({Step::Append,
                           {load(S.Self), Values.valueOf(S.Arguments[0]),
                            Values.bytesOf(S.Arguments[0]->getType())}});
  if (isMemberOf(F, {"__normal_iterator"}) &&
      F->getOverloadedOperator() == OO_PlusPlus) {
    QualType Pointer =
        cast<ClassTemplateSpecializationDecl>(F->getDeclContext())
            ->getTemplateArgs()[0]
            .getAsType();
    return Into.push_back(
        {Step::Store,
         {S.Self, plus(load(S.Self), Values.bytesOf(Pointer->getPointeeType())),
          Values.bytesOf(Pointer)}});
  }

  const auto *Method = dyn_cast<CXXMethodDecl>(F);
  bool IsVirtual = Method && Method->isVirtual() &&
                   !isa<CXXDestructorDecl>(F) && !isStandard(F);
  bool IsElsewhere = !Unit.Graph[F].D && !F->isImplicit() && !isStock(F) &&
                     !Unit.isOutside(F->getLocation());
  if (!IsVirtual && (IsElsewhere || isFollowed(F))) {
    Step Call{Step::Call, {Values.addressOf(F), S.Result, S.Self}};
    for (const Expr *Argument : S.Arguments.take_front(F->getNumParams()))
      Call.Arguments.push_back(Values.of(Argument));
    return Into.push_back(std::move(Call));
  }
  if (IsVirtual || mayOrder(F)) {
    Into.push_back({Step::Unseen, {Values.addressOf(F)}});
    for (const Expr *Argument : S.Arguments)
      if (isStream(Argument->getType()))
        Into.back().Arguments.push_back(Values.valueOf(Argument));
  }
  addTouches(S, Into);
  if (S.Result.What == Term::Unknown)
    return;
  Into.push_back({Step::Fresh, {S.Result, S.Self}});
  for (const Expr *Argument : S.Arguments)
    Into.back().Arguments.push_back(Values.of(Argument));
}

void Calls::addSpecial(const CXXMethodDecl *F, const Term &Self,
                       ArrayRef<const Expr *> Arguments,
                       std::vector<Step> &Into) {
  if (F && !F->isTrivial())
    add({F, {}, Self, Arguments}, Into);
}

void Calls::addCall(const CallExpr *Call, std::vector<Step> &Into) {
  const FunctionDecl *F = Call->getDirectCallee();
  if (Values.ofPureCall(Call, 0) || (F && plainName(F).starts_with("__cuda")))
    return;
  if (isa<CUDAKernelCallExpr>(Call) ||
      (F && plainName(F).starts_with("cu") && !F->isCXXClassMember() &&
       Unit.originOf(F->getLocation()) == Origin::Toolkit))
    return addRuntimeCall(Call, Unit.Where.locate(Call->getBeginLoc()), Values,
                          Into);
  if (!F) {
    Into.push_back(
        {Step::Call, {Values.of(Call->getCallee()), Values.slotOf(Call), {}}});
    for (const Expr *Argument : Call->arguments())
      Into.back().Arguments.push_back(Values.of(Argument));
    return;
  }
  auto [Object, Arguments] = splitArguments(Call);
  Term Self = Object ? Values.of(Object) : Term();
  if (Object && F->isTrivial() && F->getOverloadedOperator() == OO_Equal)
    return Into.push_back({Step::Copy,
                           {Self, Values.of(Arguments[0]),
                            Values.bytesOf(Arguments[0]->getType())}});
  add({F, Call->getType()->isVoidType() ? Term() : Values.slotOf(Call), Self,
       Arguments},
      Into);
}

} // namespace cmem::flow
