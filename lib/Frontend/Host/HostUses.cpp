//===- HostUses.cpp - What host code does with each constant --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CudaApi.h"
#include "HostValues.h"
#include "clang/AST/Attr.h"
#include "clang/Lex/Lexer.h"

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
    unsigned Hops = 0;
  };

  void follow(const Expr *Mention, Handle Held, const Trail &T);
  void followInto(const AccessPath &F, const ValueDecl *Owner, Trail T);
  void followCall(const AccessPath &F, const Trail &T);
  void addSymbolCall(const CallExpr *Call, SymbolCall Result,
                     const ValueDecl *Within, const VarDecl *Variable);
  void findStringSymbols(const ValueDecl *D);
  bool isDead(const Stmt *S) const;
  void add(HostUse::Kind What, const Trail &T, StringRef Callee = "");

  ParsedUnit &Unit;
  ASTContext &AST;
  HostValues Values;
  HostSide &Into;
};

} // namespace

/// Null unless \p Call takes a symbol.
static const CudaFunction *symbolFunction(const CallExpr *Call) {
  const CudaFunction *Function = findCudaFunction(Call);
  return Function && Function->takesSymbol() ? Function : nullptr;
}

/// The runtime names its parameters alike in all these functions.
static const Expr *argumentNamed(const CallExpr *Call, StringRef Name) {
  for (auto [Parameter, Argument] :
       llvm::zip(Call->getDirectCallee()->parameters(), Call->arguments()))
    if (Parameter->getName() == Name)
      return Argument;
  return nullptr;
}

static bool accessesMemory(StringRef Function) {
  Function.consume_front("__builtin_");
  return Function.starts_with("cudaMemcpy") ||
         Function.starts_with("cudaMemset") ||
         Function.starts_with("cuMemcpy") ||
         llvm::is_contained({"memcpy", "memmove", "memset", "memcmp", "fread",
                             "fwrite", "strcpy", "strncpy", "copy", "copy_n",
                             "fill", "fill_n", "iota", "accumulate", "sort"},
                            Function);
}

void HostUseFinder::add(HostUse::Kind What, const Trail &T, StringRef Callee) {
  bool Fills = What == HostUse::Upload || What == HostUse::DeviceAddress;
  // An upload in a function that nobody calls fills nothing, and a function
  // for both sides may be meant for the device.
  if (!T.CanRun && (Fills || What == HostUse::Escape || isOnDevice(T.Within)))
    What = HostUse::Named;
  Into.Uses.push_back({Unit.symbolOf(T.Variable), What,
                       Unit.Where.locate(T.Origin->getExprLoc()),
                       Callee.str()});
}

/// A template often picks by `if (sizeof(T) == 4)` among calls that do not all
/// suit T.
bool HostUseFinder::isDead(const Stmt *S) const {
  for (const Stmt *Parent; (Parent = Unit.Graph.parentOf(S)); S = Parent)
    if (const auto *If = dyn_cast<IfStmt>(Parent); If && If->getCond())
      if (std::optional<int64_t> Holds = constantOf(If->getCond(), AST))
        if (S == (*Holds ? If->getElse() : If->getThen()))
          return true;
  return false;
}

void HostUseFinder::addSymbolCall(const CallExpr *Call, SymbolCall Result,
                                  const ValueDecl *Within,
                                  const VarDecl *Variable) {
  if (isDead(Call))
    return;
  Result.Function = symbolFunction(Call)->Name;
  Result.Where = Unit.Where.locate(Call->getBeginLoc());
  Result.IsUpload = symbolFunction(Call)->What == CudaFunction::Upload;
  auto Least = [&](StringRef Name) -> std::optional<uint64_t> {
    std::optional<uint64_t> Found;
    for (const auto &Each :
         Values.evaluate(argumentNamed(Call, Name), {Within})) {
      std::optional<int64_t> N = known::numberAt(Each);
      if (!N)
        return std::nullopt;
      Found = std::min<uint64_t>(*N, Found.value_or(*N));
    }
    return Found;
  };
  auto TextOf = [&](const Expr *E) {
    return Lexer::getSourceText(
               CharSourceRange::getTokenRange(E->getSourceRange()),
               AST.getSourceManager(), AST.getLangOpts())
        .str();
  };
  Result.Count = Least("count");
  Result.Offset = Least("offset");
  if (const Expr *Buffer =
          argumentNamed(Call, Result.IsUpload ? "src" : "dst")) {
    const Expr *Bare = Buffer->IgnoreParenCasts();
    Result.Buffer = TextOf(Bare);
    if (uint64_t Bytes = 0;
        Buffer->tryEvaluateObjectSize(Bytes, AST, 0) && Bytes)
      Result.BufferBytes = Bytes;
    const Expr *Count = argumentNamed(Call, "count");
    const auto *SizeOf = dyn_cast_or_null<UnaryExprOrTypeTraitExpr>(
        Count ? Count->IgnoreParenCasts() : nullptr);
    const Type *Element = Bare->getType()->getPointeeOrArrayElementType();
    if (SizeOf && SizeOf->getTypeOfArgument()->isPointerType() &&
        !Element->isPointerType() && Variable &&
        !AST.getBaseElementType(Variable->getType())->isPointerType() &&
        Result.BufferBytes != Result.Count)
      Result.SizeOfPointer = SizeOf->getTypeOfArgument().getAsString();
  }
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
    // The template takes its argument's address, whatever that argument is.
    if (F.Held.What == Handle::PointerObject)
      Result.Given = SymbolCall::Pointer;
    else if (F.Held.Offset.value_or(0))
      Result.Given = SymbolCall::Interior;
    return addSymbolCall(Call, Result, T.Within, T.Variable);
  }
  bool IsLibrary = Callee && !Unit.Where.isUsers(Callee->getLocation());
  if (isa<CUDAKernelCallExpr>(Call))
    return add(HostUse::KernelArgument, T, Name);
  if (IsLibrary && accessesMemory(Name))
    return add(HostUse::CopyArgument, T, Name.split("_pt").first);
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee);
  if (!F.Receiver || (Method && Method->isVirtual()))
    return add(HostUse::Escape, T);
  followInto(F, Callee, T);
}

void HostUseFinder::follow(const Expr *Mention, Handle Held, const Trail &T) {
  for (const Stmt *S = Mention; S; S = Unit.Graph.parentOf(S))
    if (isa<UnaryExprOrTypeTraitExpr>(S))
      return add(HostUse::Named, T);
  AccessPath F = accessPathOf(Mention, Held, Unit.Graph, AST);
  switch (F.What) {
  case AccessPath::Ignored:
    return add(HostUse::Named, T);
  case AccessPath::Load:
    return add(isDead(Mention) ? HostUse::Named : HostUse::Read, T);
  case AccessPath::Store:
    return add(isDead(Mention) ? HostUse::Named : HostUse::Write, T);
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
    return add(HostUse::Escape, T);
  }
}

void HostUseFinder::findStringSymbols(const ValueDecl *D) {
  for (const CallExpr *Call : Unit.Graph[D].Calls) {
    const Expr *Symbol =
        symbolFunction(Call) ? argumentNamed(Call, "symbol") : nullptr;
    const auto *Text =
        Symbol ? dyn_cast<StringLiteral>(Symbol->IgnoreParenCasts()) : nullptr;
    if (!Text || !Text->isOrdinary())
      continue;
    SymbolCall Result;
    Result.Given = SymbolCall::String;
    Result.Symbol = Text->getString();
    addSymbolCall(Call, Result, D, nullptr);
  }
}

void HostUseFinder::run() {
  DeclSet Code = Unit.Graph.definitions();
  Code.insert_range(Unit.HostCode);
  for (const ValueDecl *D : Code) {
    if (!isOnHost(D))
      continue;
    bool CanRun = Unit.HostCode.contains(D);
    if (Unit.Where.isUsers(D->getLocation())) {
      Into.HasCode |= CanRun && isa<FunctionDecl>(D);
      findStringSymbols(D);
    }
    for (const Use &U : Unit.Graph[D].Uses)
      if (Unit.isConstant(U.Target) &&
          (Unit.Mode.HostOnly || !isOnHost(U.Target)))
        follow(U.Mention, {}, {cast<VarDecl>(U.Target), U.Mention, CanRun, D});
  }
}

void findHostUses(ParsedUnit &Unit, HostSide &Into) {
  HostUseFinder(Unit, Into).run();
}

} // namespace cmem
