//===- HostUses.cpp - What host code does with each constant --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CudaApi.h"
#include "Frontend/Device/Conditions.h"
#include "Frontend/Device/Holders.h"
#include "HostValues.h"
#include "SymbolCopies.h"

using namespace clang;

namespace cmem {

/// Pointers, references and wrappers that a variable is followed through.
constexpr unsigned MaxHops = 6;

namespace {

class HostUseFinder {
public:
  HostUseFinder(ParsedUnit &Unit, HostSide &Into)
      : Unit(Unit), AST(Unit.AST), Values(Unit), Into(Into) {}
  void run();

private:
  /// One mention of a constant, and how far it has been followed.
  struct Trail {
    const VarDecl *Variable;
    const Expr *Origin;
    bool CanRun;
    const ValueDecl *Within;
    /// The function or the initialiser that holds Origin.
    const ValueDecl *Namer = Within;
    unsigned Hops = 0;
    /// The call that led into Within, if one did.
    const HostValues::Frame *Entered = nullptr;
  };

  void follow(const Expr *Mention, Handle Held, const Trail &T);
  void followInto(const AccessPath &F, const ValueDecl *Owner, Trail T);
  void followHolder(const AccessPath &F, Trail T);
  void followCall(const AccessPath &F, const Trail &T);
  void addSymbolCall(const CallExpr *Call, SymbolCall Result,
                     const ValueDecl *Within, const VarDecl *Variable,
                     const HostValues::Frame *Entered = nullptr);
  DeclSet calledOnlyByKernels();
  void findCallsAcrossFiles();
  void findWrongSymbols(const ValueDecl *D);
  bool isHostCompilersCopy(const VarDecl *V) const;
  void add(HostUse::Kind What, const Trail &T, StringRef Callee = "");

  ParsedUnit &Unit;
  ASTContext &AST;
  HostValues Values;
  HostSide &Into;
  llvm::DenseSet<const CallExpr *> Described;
  /// The functions for both sides through which other files can run each.
  llvm::DenseMap<const ValueDecl *, SmallVector<const ValueDecl *, 1>>
      ExportedCallers;
};

} // namespace

/// Null unless \p Call takes a symbol.
static const CudaFunction *symbolFunction(const CallExpr *Call) {
  const CudaFunction *Function = findCudaFunction(Call);
  return Function && Function->takesSymbol() ? Function : nullptr;
}

static bool accessesMemory(StringRef Function) {
  Function.consume_front("__builtin_");
  return Function.starts_with("cudaMemcpy") ||
         Function.starts_with("cudaMemset") ||
         Function.starts_with("cuMemcpy") ||
         Function.starts_with("cudaMalloc") || Function == "cudaHostAlloc" ||
         llvm::is_contained({"memcpy", "memmove", "memset", "memcmp", "fread",
                             "fwrite", "strcpy", "strncpy", "copy", "copy_n",
                             "fill", "fill_n", "iota", "accumulate", "sort"},
                            Function);
}

void HostUseFinder::add(HostUse::Kind What, const Trail &T, StringRef Callee) {
  if (!Unit.isSymbol(T.Variable))
    return;
  HostUse Use{Unit.symbolOf(T.Variable), What,
              Unit.Where.locate(T.Origin->getExprLoc()), Callee.str()};
  // If only the device's side says __constant__, the host's copy is meant.
  if (!Unit.Mode.HostOnly && isOnHost(T.Variable) && !Use.mayFill())
    Use.What = HostUse::Named;
  bool Fills = Use.reachesDevice();
  // An upload in a function that nobody calls fills nothing, and a function
  // for both sides may be meant for the device.
  if (!T.CanRun && (Use.mayFill() || isOnDevice(T.Within))) {
    if (Use.What != HostUse::Named && !Use.mayFill())
      for (const ValueDecl *F : ExportedCallers.lookup(T.Namer))
        Into.UsesIfCalled.push_back(
            {Use, Unit.symbolOf(F), F->getNameAsString()});
    Use.What = HostUse::Named;
  }
  Into.Uses.push_back(std::move(Use));
  if (Fills && isa<FunctionDecl>(T.Namer) &&
      Unit.linkageOf(T.Namer) == Linkage::Weak &&
      !T.Namer->hasAttr<AlwaysInlineAttr>())
    Into.Uses.back().InlineFunction = Unit.symbolOf(T.Namer);
}

void HostUseFinder::addSymbolCall(const CallExpr *Call, SymbolCall Result,
                                  const ValueDecl *Within,
                                  const VarDecl *Variable,
                                  const HostValues::Frame *Entered) {
  Described.insert(Call);
  if (Variable && !Unit.isConstant(Variable)) {
    Result.Name = Unit.nameOf(Variable);
    Result.Bytes = sizeOf(Variable->getMostRecentDecl()->getType(), AST);
  }
  if (describeCopy(Unit, Values, {Call, Within, Variable, Entered}, Result))
    Into.Calls.push_back(std::move(Result));
}

/// Follows the uses of the pointer or the reference that takes the handle.
void HostUseFinder::followInto(const AccessPath &F, const ValueDecl *Owner,
                               Trail T) {
  const VarDecl *Receiver = F.Receiver;
  Handle Held = F.Held;
  if (Held.What == Handle::Pointer)
    Held.What = Handle::PointerObject;
  Unit.need(Owner);
  if (++T.Hops > MaxHops || !Receiver->hasLocalStorage() ||
      !Unit.Graph[Owner].D)
    return add(HostUse::Escape, T);
  SmallVector<const Expr *> Mentions;
  for (const Expr *Mention : Unit.Graph.withParents(Owner).Mentions)
    if (namedBy(Mention) == Receiver)
      Mentions.push_back(Mention);
  // A pointer that changes may point elsewhere when it is used.
  if (Held.What == Handle::PointerObject &&
      llvm::any_of(Mentions, [&](const Expr *Mention) {
        return accessPathOf(Mention, {}, Unit.Graph, AST).What ==
               AccessPath::Store;
      }))
    return add(HostUse::Escape, T);
  T.Within = Owner;
  add(HostUse::Named, T);
  for (const Expr *Mention : Mentions)
    follow(Mention, Held, T);
}

void HostUseFinder::followCall(const AccessPath &F, const Trail &T) {
  const auto *Call = cast<CallExpr>(F.User);
  const FunctionDecl *Callee = Call->getDirectCallee();
  StringRef Name = Callee && Callee->getIdentifier() ? Callee->getName() : "";
  if (const CudaFunction *Function = symbolFunction(Call);
      Function && F.Last == argumentNamed(Call, "symbol")) {
    add(Function->What == CudaFunction::Upload          ? HostUse::Upload
        : Function->What == CudaFunction::SymbolAddress ? HostUse::DeviceAddress
                                                        : HostUse::Named,
        T, Function->Name);
    SymbolCall Result;
    Result.Symbol = Unit.symbolOf(T.Variable);
    // The template takes its argument's address, whatever that argument is. A
    // host compiler does not see the template.
    if (F.Held.What == Handle::PointerObject && !Unit.Mode.HostOnly)
      Result.Given = SymbolCall::Pointer;
    else if (Unit.Mode.HostOnly && F.Held.What == Handle::Object &&
             F.Last->getType()->isPointerType())
      Result.Given = SymbolCall::Contents;
    else if (F.Held.Offset.value_or(0))
      Result.Given = SymbolCall::Interior;
    return addSymbolCall(Call, Result, T.Within, T.Variable, T.Entered);
  }
  bool IsLibrary = Callee && !Unit.Where.isUsers(Callee->getLocation());
  if (isa<CUDAKernelCallExpr>(Call))
    return add(HostUse::KernelArgument, T, Name);
  if (IsLibrary && accessesMemory(Name))
    return add(HostUse::CopyArgument, T, Name.split("_pt").first);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (!F.Receiver || (Method && Method->isVirtual()))
    return add(HostUse::Escape, T);
  HostValues::Frame Outermost{T.Within},
      Own{Callee->getCanonicalDecl(), HostValues::argumentsOf(Call),
          T.Entered ? T.Entered : &Outermost};
  Trail Inner = T;
  Inner.Entered = &Own;
  followInto(F, Callee, Inner);
}

void HostUseFinder::follow(const Expr *Mention, Handle Held, const Trail &T) {
  Unit.Graph.focusOn(T.Within);
  for (const Stmt *S = Mention; S; S = Unit.Graph.parentOf(S))
    if (isa<UnaryExprOrTypeTraitExpr>(S))
      return add(HostUse::Named, T);
  AccessPath F = accessPathOf(Mention, Held, Unit.Graph, AST);
  switch (F.What) {
  case AccessPath::Ignored:
    return add(HostUse::Named, T);
  case AccessPath::Load:
    return add(isInDeadBranch(Mention, Unit.Graph, AST) ? HostUse::Named
                                                        : HostUse::Read,
               T);
  case AccessPath::Store:
    return add(isInDeadBranch(Mention, Unit.Graph, AST) ? HostUse::Named
                                                        : HostUse::Write,
               T);
  case AccessPath::Argument:
    return followCall(F, T);
  case AccessPath::Bound:
    // The hidden reference of a range-based for.
    if (F.Receiver->isImplicit())
      return add(HostUse::Read, T);
    return followInto(F, T.Within, T);
  case AccessPath::Escape:
    // The object of a const method is read.
    if (const auto *Member = dyn_cast_or_null<MemberExpr>(F.User))
      if (const auto *Method = dyn_cast<CXXMethodDecl>(namedBy(Member));
          Method && Method->isConst() &&
          llvm::any_of(Unit.Graph.withParents(Method).Mentions,
                       [&](const Expr *E) {
                         return isa<FieldDecl>(namedBy(E)) &&
                                accessPathOf(E, {}, Unit.Graph, AST).What ==
                                    AccessPath::Load;
                       }))
        return add(HostUse::Read, T);
    followHolder(F, T);
    return add(HostUse::Escape, T);
  }
}

/// Follows an address that was put into a local, or into a member of one.
void HostUseFinder::followHolder(const AccessPath &F, Trail T) {
  if (++T.Hops > MaxHops)
    return;
  Holder Kept = holderOf(F, T.Within, Unit.Graph, AST);
  Handle Held = F.Held;
  Held.What = Handle::PointerObject;
  for (const auto *Launch : Kept.Launches)
    add(HostUse::KernelArgument, T,
        Launch->getDirectCallee() ? Launch->getDirectCallee()->getName() : "");
  for (const Expr *Mention : Kept.Pointers)
    follow(Mention, Held, T);
}

/// Whether a file that the host compiler builds gives \p V a definition of its
/// own. One with a kernel is CUDA, whatever its name.
bool HostUseFinder::isHostCompilersCopy(const VarDecl *V) const {
  return Unit.Mode.HostOnly && V->getDefinition() && Unit.Kernels.empty();
}

/// The calls whose symbol is no variable of the device.
void HostUseFinder::findWrongSymbols(const ValueDecl *D) {
  for (const CallExpr *Call : Unit.Graph[D].Calls) {
    const Expr *Symbol =
        symbolFunction(Call) ? argumentNamed(Call, "symbol") : nullptr;
    if (!Symbol || Described.contains(Call))
      continue;
    const Expr *Bare = Symbol->IgnoreParenCasts();
    SymbolCall Result;
    if (const auto *Text = dyn_cast<StringLiteral>(Bare);
        Text && Text->isOrdinary()) {
      Result.Given = SymbolCall::String;
      Result.Symbol = Text->getString();
      addSymbolCall(Call, Result, D, nullptr);
      continue;
    }
    // The template takes the address of what it is given. The plain function,
    // which is all that a host compiler has, takes a pointer's value.
    bool TakesObject = Symbol->isGLValue() && !Unit.Mode.HostOnly;
    if (const auto *Address = dyn_cast<UnaryOperator>(Bare);
        Address && Address->getOpcode() == UO_AddrOf) {
      Bare = Address->getSubExpr()->IgnoreParens();
      TakesObject = true;
    }
    const auto *V =
        isa<DeclRefExpr>(Bare) ? dyn_cast<VarDecl>(namedBy(Bare)) : nullptr;
    if (!V || V->getType()->isReferenceType() ||
        !(TakesObject || V->getType()->isArrayType()))
      continue;
    if (!isOnHost(V) && isHostCompilersCopy(V))
      Result.Given = SymbolCall::HostCopy;
    else if (!Unit.isDeviceVariable(V) && V->getDefinition() &&
             (!Unit.Mode.HostOnly || Unit.Kernels.empty()) &&
             !Unit.isManaged(V))
      Result.Given = SymbolCall::HostVariable;
    else
      continue;
    Result.Symbol = V->getName();
    addSymbolCall(Call, Result, D, nullptr);
  }
}

/// Thrust compiles a host's version of each device algorithm too. So a functor
/// that a kernel runs counts for the host only if other code calls it there.
DeclSet HostUseFinder::calledOnlyByKernels() {
  auto IsOwn = [&](const ValueDecl *D) {
    return Unit.originOf(D->getLocation()) != Origin::Toolkit;
  };
  DeclSet Found;
  if (Unit.Constants.empty() && Unit.Globals.empty())
    return Found;
  for (const ValueDecl *Kernel : Unit.Kernels)
    if (!IsOwn(Kernel))
      Found.insert_range(Unit.Graph.deviceClosure(Kernel));
  if (Found.empty())
    return Found;
  auto Roots = llvm::filter_to_vector(Unit.HostCode, [&](const ValueDecl *D) {
    return IsOwn(D) && !isOnDevice(D);
  });
  DeclSet Direct = Unit.Graph.closure(Roots, [&](const Use &U) {
    return U.IsEvaluated && isOnHost(U.Target) && IsOwn(U.Target);
  });
  Found.remove_if([&](const ValueDecl *D) { return Direct.contains(D); });
  return Found;
}

void HostUseFinder::findCallsAcrossFiles() {
  for (const ValueDecl *D : Unit.HostCode)
    if (const auto *F = dyn_cast<FunctionDecl>(D);
        F && !F->isDefined() && Unit.Where.isUsers(F->getLocation()) &&
        (Unit.Mode.HostOnly || isOnDevice(F) || !F->isCXXClassMember()))
      Into.Callees.push_back(Unit.symbolOf(F));
  if (Unit.Constants.empty() && Unit.Globals.empty())
    return;
  for (const ValueDecl *F : Unit.Graph.definitions())
    if (isOnHost(F) && !Unit.HostCode.contains(F) && Unit.isExported(F))
      for (const ValueDecl *D : Unit.Graph.closure(F, [](const Use &U) {
             return U.IsEvaluated && isOnHost(U.Target);
           }))
        ExportedCallers[D].push_back(F);
}

void HostUseFinder::run() {
  findCallsAcrossFiles();
  DeclSet Code = Unit.Graph.definitions();
  Code.insert_range(Unit.HostCode);
  Code.remove_if([](const ValueDecl *D) { return !isOnHost(D); });
  DeclSet ForKernels = calledOnlyByKernels();
  for (const ValueDecl *D : Code) {
    bool CanRun = Unit.HostCode.contains(D) && !ForKernels.contains(D);
    Into.HasCode |=
        CanRun && isa<FunctionDecl>(D) && Unit.Where.isUsers(D->getLocation());
    for (const Use &U : Unit.Graph[D].Uses)
      if (const auto *V = dyn_cast<VarDecl>(U.Target);
          V &&
          (Unit.Mode.HostOnly ? Unit.isConstant(V) : Unit.isDeviceVariable(V)))
        follow(U.Mention, {}, {V, U.Mention, CanRun, D});
  }
  for (const ValueDecl *D : Code)
    if (Unit.Where.isUsers(D->getLocation()))
      findWrongSymbols(D);
  for (const ValueDecl *D : Unit.Graph.variables())
    if (const auto *V = cast<VarDecl>(D);
        isHostCompilersCopy(V) && Unit.Where.isUsers(V->getLocation()) &&
        Unit.linkageOf(V) == Linkage::Strong)
      Into.Definitions.push_back(
          {Unit.symbolOf(V), HostUse::Named,
           Unit.Where.locate(V->getDefinition()->getLocation())});
}

void findHostUses(ParsedUnit &Unit, HostSide &Into) {
  HostUseFinder(Unit, Into).run();
}

} // namespace cmem
