//===- Variables.cpp - The size and the kind of each constant -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AccessPath.h"
#include "Frontend/ParsedUnit.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace cmem {
namespace {

/// How the unit's code treats one variable.
struct Usage {
  /// By device code that a root reaches.
  bool IsReached = false, IsIndexed = false;
  /// By a function that is compiled without knowing its arguments.
  bool IsIndexedByExport = false;
  bool IsNamedOnHost = false, IsEvaluated = false;
};

class VariableDescriber {
public:
  explicit VariableDescriber(ParsedUnit &Unit) : Unit(Unit), AST(Unit.AST) {}
  std::vector<Variable> describeAll();

private:
  Variable describe(const VarDecl *First);
  Declaration describeDeclaration(const VarDecl *V);
  uint64_t alignmentOf(const VarDecl *V);
  void noteUses(const ValueDecl *D);
  void noteSpaceTests(const Definition &Code);
  void noteReachedUses();
  Presence presenceWithNvcc(const VarDecl *V, const Variable &Var);
  Presence presenceWithClang(const VarDecl *V, const Variable &Var);

  ParsedUnit &Unit;
  ASTContext &AST;
  llvm::MapVector<const ValueDecl *, Variable> Described;
  llvm::DenseMap<const ValueDecl *, Usage> Usages;
};

} // namespace

uint64_t VariableDescriber::alignmentOf(const VarDecl *V) {
  bool IsNvcc = Unit.Mode.Rules == Compiler::Nvcc;
  QualType Element = AST.getBaseElementType(V->getType());
  if (!sizeOf(Element, AST))
    return 1;
  uint64_t Natural = AST.getTypeAlignInChars(V->getType()).getQuantity();
  // It is a double on the device, but keeps the host's alignment.
  if (IsNvcc && Element->isSpecificBuiltinType(BuiltinType::LongDouble))
    Natural = 16;
  uint64_t Declared = V->getMaxAlignment() / AST.getCharWidth();
  if (!Declared || (IsNvcc && isa<VarTemplateSpecializationDecl>(V)))
    return Natural;
  return V->getType()->isArrayType() ? Declared : std::max(Declared, Natural);
}

Declaration VariableDescriber::describeDeclaration(const VarDecl *V) {
  if (const VarDecl *Pattern = V->getTemplateInstantiationPattern())
    V = Pattern;
  const SourceManager &Sources = AST.getSourceManager();
  Declaration Result;
  Result.Name = Unit.Where.locate(V->getLocation());
  Result.Start = Unit.Where.locate(V->getInnerLocStart());
  auto IsWritten = [](const Attr *A) {
    return !A->isImplicit() && !A->isInherited();
  };
  Result.SaysDevice =
      llvm::any_of(V->specific_attrs<CUDADeviceAttr>(), IsWritten);
  for (const Attr *A : V->specific_attrs<CUDAConstantAttr>()) {
    SourceLocation Written = Sources.getExpansionLoc(A->getLocation());
    if (IsWritten(A) && V->getLocation().isFileID() &&
        Unit.Where.isUsers(Written) &&
        StringRef(Sources.getCharacterData(Written), strlen("__constant__")) ==
            "__constant__")
      Result.Keyword = Unit.Where.locate(Written);
  }
  if (!Result.Keyword.File.empty())
    Result.Start = std::min(Result.Start, Result.Keyword);
  return Result;
}

/// Whether \p Init gives any byte a value.
static bool initializes(const Expr *Init) {
  const auto *Construct = dyn_cast_or_null<CXXConstructExpr>(Init);
  if (!Construct || Construct->getNumArgs() ||
      Construct->getParenOrBraceRange().isValid())
    return Init;
  const FunctionDecl *Defined = Construct->getConstructor()->getDefinition();
  return Defined && llvm::any_of(cast<CXXConstructorDecl>(Defined)->inits(),
                                 [](const CXXCtorInitializer *Member) {
                                   return initializes(Member->getInit());
                                 });
}

static bool isAllZero(const Expr *Init, const ASTContext &AST) {
  if (const auto *List = dyn_cast<InitListExpr>(Init))
    return llvm::all_of(List->inits(),
                        [&](const Expr *E) { return isAllZero(E, AST); });
  bool Value = true;
  return isa<ImplicitValueInitExpr>(Init) ||
         (Init->getType()->isScalarType() && !Init->isValueDependent() &&
          Init->EvaluateAsBooleanCondition(Value, AST) && !Value);
}

Variable VariableDescriber::describe(const VarDecl *First) {
  const VarDecl *V = First->getDefinition();
  Variable Result;
  Result.IsDefinition = V || isa<VarTemplateSpecializationDecl>(First);
  Result.Where = Unit.Where.locate((V ? V : First)->getLocation());
  V = V ? V : First->getMostRecentDecl();
  Result.Name = Unit.nameOf(V);
  Result.Identifier = V->getName();
  Result.Symbol = Unit.symbolOf(V);
  for (const VarDecl *Each : V->redecls())
    Result.Declarations.push_back(describeDeclaration(Each));
  Result.Bytes = sizeOf(V->getType(), AST);
  Result.Alignment = alignmentOf(V);
  Result.Link = Unit.linkageOf(V);

  QualType Element = V->getType();
  for (; Element->isArrayType(); ++Result.Dimensions)
    Element = AST.getAsArrayType(Element)->getElementType();
  Result.ElementType =
      Element.getUnqualifiedType().getAsString(AST.getPrintingPolicy());
  Result.HoldsPointers = Element->isPointerType();
  Result.IsConst = Element.isConstQualified();
  const Expr *Init = V->getAnyInitializer();
  Result.IsInitialized = initializes(Init);
  Result.IsAllZero = !Result.IsInitialized || isAllZero(Init, AST);
  Result.IsExternC = V->isExternC();
  Result.IsFunctionStatic = V->isStaticLocal();
  Result.IsInSystemHeader = !Unit.Where.isUsers(V->getLocation());
  for (const Use &U : Unit.Graph[V].Uses)
    if (U.IsEvaluated && Unit.isConstant(U.Target) &&
        accessPathOf(U.Mention, {}, Unit.Graph, AST).What != AccessPath::Load)
      Result.PointsTo.push_back(Unit.symbolOf(U.Target));
  return Result;
}

/// Code that needs the variable to be in constant memory forbids moving it.
void VariableDescriber::noteSpaceTests(const Definition &Code) {
  bool Tests = llvm::any_of(Code.Uses, [](const Use &U) {
    return U.Target->getIdentifier() &&
           llvm::is_contained({"__isConstant", "__cvta_generic_to_constant"},
                              U.Target->getName());
  });
  for (const GCCAsmStmt *Assembly : Code.Assembly) {
    std::string Text = Assembly->getAsmString();
    Tests |= StringRef(Text).contains(".const");
    for (Variable &V : llvm::make_second_range(Described))
      if (StringRef(Text).contains(".const") &&
          StringRef(Text).contains(V.Identifier))
        V.IsNamedOnDevice = V.NeedsConstantSpace = true;
  }
  for (Variable &V : llvm::make_second_range(Described))
    V.NeedsConstantSpace |= Tests && V.IsAddressed;
}

void VariableDescriber::noteUses(const ValueDecl *D) {
  for (const Use &U : Unit.Graph[D].Uses) {
    if (!Unit.isConstant(U.Target))
      continue;
    Usages[U.Target].IsEvaluated |= U.IsEvaluated && !D->isTemplated();
    Usages[U.Target].IsNamedOnHost |= U.IsEvaluated && !isOnDevice(D);
  }
  if (!isOnDevice(D))
    return;
  for (const DeviceAccess &Access : accessesOf(Unit, D)) {
    auto *Found = Described.find(Access.Variable);
    if (Found == Described.end())
      continue;
    Variable &V = Found->second;
    V.IsNamedOnDevice = true;
    V.IsAddressed |= !Access.IsLoad && !D->isTemplated();
    V.IsHeldByGlobal |=
        isa<VarDecl>(D) && !Unit.isConstant(D) && !Access.IsLoad;
    if (Location Where = Unit.Where.locate(Access.Loc);
        Access.IsFixed && !llvm::is_contained(V.FixedReads, Where))
      V.FixedReads.push_back(Where);
  }
}

void VariableDescriber::noteReachedUses() {
  bool KeepsExports = Unit.Mode.Relocatable || Unit.Mode.Unoptimized ||
                      Unit.Mode.Rules == Compiler::Clang;
  for (const ValueDecl *Root : llvm::concat<const ValueDecl *const>(
           Unit.Kernels, Unit.Graph.definitions())) {
    bool IsExport = KeepsExports && Unit.isExported(Root);
    if (!isKernel(Root) && !IsExport)
      continue;
    for (const ValueDecl *D : Unit.Graph.deviceClosure(Root)) {
      for (const DeviceAccess &Access : accessesOf(Unit, D)) {
        Usage &U = Usages[Access.Variable];
        U.IsReached = true;
        U.IsIndexed |= !Access.IsFixed;
        U.IsIndexedByExport |= !Access.IsFixed && IsExport;
      }
    }
  }
}

Presence VariableDescriber::presenceWithNvcc(const VarDecl *V,
                                             const Variable &Var) {
  const BuildMode &Mode = Unit.Mode;
  const Usage &Used = Usages[V];
  if (!Var.IsFunctionStatic) {
    // Without -rdc, nvcc takes a declaration with a size for a definition.
    bool IsOnlyDeclared =
        !Var.IsDefinition ||
        (Var.Link == Linkage::Weak && !Used.IsEvaluated &&
         V->getTemplateSpecializationKind() == TSK_ImplicitInstantiation);
    return !Var.Bytes || (Mode.Relocatable && IsOnlyDeclared)
               ? Presence::Absent
               : Presence::Present;
  }
  if (!isOnDevice(cast<Decl>(V->getDeclContext())))
    return Presence::Absent;
  if (Var.Link == Linkage::Weak)
    return Presence::Present;
  QualType Element = AST.getBaseElementType(V->getType());
  // The front end itself folds these.
  if (!Var.Dimensions && !Used.IsIndexed &&
      (V->isConstexpr() || (Var.IsConst && Element->isScalarType())))
    return Presence::Absent;
  if (Used.IsReached && (Mode.Unoptimized || Mode.Haste == FastCompile::Most))
    return Presence::Present;
  bool IsSingle = Var.Dimensions <= 1 && Var.Bytes == sizeOf(Element, AST);
  if (!Used.IsIndexed || (IsSingle && Element->isScalarType()))
    return Used.IsReached && Mode.Haste == FastCompile::Some ? Presence::Maybe
                                                             : Presence::Absent;
  // From sm_100, any index into an array of one struct is taken for zero.
  if (IsSingle && Var.Dimensions)
    return Presence::Maybe;
  return Used.IsIndexedByExport ? Presence::UnlessUnrolled : Presence::IfRead;
}

Presence VariableDescriber::presenceWithClang(const VarDecl *V,
                                              const Variable &Var) {
  const Usage &Used = Usages[V];
  bool IsDeclaredForDevice = !isOnHost(V);
  if (!Var.IsDefinition)
    return Presence::Absent;
  if (IsDeclaredForDevice && Used.IsNamedOnHost)
    return Presence::Present;
  if (V->getMostRecentDecl()->isConstexpr())
    return Presence::Absent;
  if (Var.Link == Linkage::Strong && IsDeclaredForDevice)
    return Presence::Present;
  if (!Used.IsReached)
    return Presence::Absent;
  // The front end itself folds a const scalar.
  if (Var.IsConst && V->getType()->isScalarType() && !Used.IsIndexed)
    return Presence::Absent;
  if (Unit.Mode.Unoptimized ||
      (Var.Link == Linkage::Weak && IsDeclaredForDevice))
    return Presence::Present;
  if (!Used.IsIndexed || Var.IsAllZero)
    return Presence::Absent;
  return Used.IsIndexedByExport ? Presence::Present : Presence::IfRead;
}

std::vector<Variable> VariableDescriber::describeAll() {
  for (const ValueDecl *D : orderVariables(Unit))
    Described[D] = describe(cast<VarDecl>(D));
  // A library's inline function counts once something reaches it.
  DeclSet Code = Unit.Graph.closure(
      llvm::to_vector(llvm::concat<const ValueDecl *const>(
          Unit.Graph.definitions(), Unit.Graph.patterns(), Unit.Kernels)),
      [](const Use &U) { return isOnDevice(U.Target); });
  for (const ValueDecl *D : Code)
    noteUses(D);
  for (const ValueDecl *D : Code)
    if (Unit.Where.isUsers(D->getLocation()))
      noteSpaceTests(Unit.Graph[D]);
  bool IsNvcc = Unit.Mode.Rules == Compiler::Nvcc;
  if (!IsNvcc || llvm::any_of(Described, [](const auto &Entry) {
        return Entry.second.IsFunctionStatic;
      }))
    noteReachedUses();

  std::vector<Variable> Result;
  for (auto &[D, Var] : Described) {
    const auto *V = cast<VarDecl>(D);
    Var.InBank = IsNvcc ? presenceWithNvcc(V, Var) : presenceWithClang(V, Var);
    // A plain const is of interest only once Clang has put it in the bank.
    if (Var.InBank != Presence::Absent || !isOnHost(V))
      Result.push_back(std::move(Var));
  }
  return Result;
}

std::vector<Variable> describeVariables(ParsedUnit &Unit) {
  return Unit.Constants.empty() ? std::vector<Variable>()
                                : VariableDescriber(Unit).describeAll();
}

} // namespace cmem
