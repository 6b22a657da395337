//===- Variables.cpp - The size and the kind of each constant -------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AccessPath.h"
#include "Frontend/ParsedUnit.h"
#include "cmem/Frontend/NvccLayout.h"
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
  /// Device code does more than load from it.
  bool IsAddressed = false;
  /// Some load is more aligned than the variable.
  bool HasWideLoad = false;
};

class VariableDescriber {
public:
  explicit VariableDescriber(ParsedUnit &Unit) : Unit(Unit), AST(Unit.AST) {}
  std::vector<Variable> describeAll();
  Variable describe(const VarDecl *First);

private:
  uint64_t alignmentOf(const VarDecl *V);
  void noteUses(const ValueDecl *D);
  void noteSpaceTests(const Definition &Code);
  void noteReachedUses();
  void raiseAlignment(const DeviceAccess &Access);
  Presence presenceWithNvcc(const VarDecl *V, const Variable &Var);
  Presence presenceWithClang(const VarDecl *V, const Variable &Var);

  ParsedUnit &Unit;
  ASTContext &AST;
  llvm::MapVector<const ValueDecl *, Variable> Described;
  llvm::DenseMap<const ValueDecl *, Usage> Usages;
  llvm::DenseSet<std::pair<const ValueDecl *, SourceLocation>> Mentioned;
};

} // namespace

static bool hasLdg(QualType Element, const ASTContext &AST) {
  if (const RecordDecl *Record = Element->getAsRecordDecl())
    return Record->getIdentifier() &&
           Record->getDeclContext()->getRedeclContext()->isTranslationUnit() &&
           llvm::is_contained({"char2",     "char4",         "uchar2",
                               "uchar4",    "short2",        "short4",
                               "ushort2",   "ushort4",       "int2",
                               "int4",      "uint2",         "uint4",
                               "longlong2", "ulonglong2",    "float2",
                               "float4",    "double2",       "__half",
                               "__half2",   "__nv_bfloat16", "__nv_bfloat162"},
                              Record->getName());
  return !Element.isVolatileQualified() &&
         llvm::is_contained({AST.CharTy, AST.SignedCharTy, AST.UnsignedCharTy,
                             AST.ShortTy, AST.UnsignedShortTy, AST.IntTy,
                             AST.UnsignedIntTy, AST.LongTy, AST.UnsignedLongTy,
                             AST.LongLongTy, AST.UnsignedLongLongTy,
                             AST.FloatTy, AST.DoubleTy},
                            Element->getCanonicalTypeUnqualified());
}

/// Textures have one, two or four channels of up to 32 bits.
static bool fitsTexture(QualType Element, const ASTContext &AST) {
  const RecordDecl *Vector = Element->getAsRecordDecl();
  return hasLdg(Element, AST) &&
         (Vector ? !Vector->getName().starts_with("__") &&
                       !Vector->getName().contains("long") &&
                       Vector->getName() != "double2"
                 : sizeOf(Element, AST) <= 4);
}

uint64_t VariableDescriber::alignmentOf(const VarDecl *V) {
  bool IsNvcc = Unit.Mode.Rules == Compiler::Nvcc;
  QualType Element = AST.getBaseElementType(V->getType());
  if (!sizeOf(Element, AST))
    return 1;
  uint64_t Natural =
      AST.getTypeAlignInChars(IsNvcc
                                  ? NvccLayout::withPlainRows(V->getType(), AST)
                                  : V->getType())
          .getQuantity();
  uint64_t Declared = V->getMaxAlignment() / AST.getCharWidth();
  if (!Declared || (IsNvcc && isa<VarTemplateSpecializationDecl>(V)))
    return Natural;
  return V->getType()->isArrayType() ? Declared : std::max(Declared, Natural);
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
  Result.Form.IsDefinition = V || isa<VarTemplateSpecializationDecl>(First);
  Result.Where = Unit.Where.locate((V ? V : First)->getLocation());
  V = V ? V : First->getMostRecentDecl();
  Result.Name = Unit.nameOf(V);
  Result.Identifier = V->getName();
  Result.Symbol = Unit.symbolOf(V);
  if (Unit.isConstant(First))
    Result.Declarations = describeDeclarations(Unit, V);
  Result.Bytes =
      Unit.Unsized.contains(First) ? 0 : bankSizeOf(Unit, V->getType());
  Result.Alignment = alignmentOf(V);
  Result.Link = Unit.linkageOf(V);

  QualType Element = V->getType();
  for (; Element->isArrayType(); ++Result.Form.Dimensions) {
    const ConstantArrayType *Sized = AST.getAsConstantArrayType(Element);
    Result.Form.Extents.push_back(Sized ? Sized->getLimitedSize() : 0);
    Element = AST.getAsArrayType(Element)->getElementType();
  }
  Result.Form.ElementType =
      Element.getUnqualifiedType().getAsString(AST.getPrintingPolicy());
  Result.Form.HasLdg = hasLdg(Element, AST);
  Result.Form.FitsTexture = fitsTexture(Element, AST);
  Result.Form.IsPlain = sizeOf(Element, AST) && Element.isTrivialType(AST);
  Result.Form.HoldsPointers = Element->isPointerType();
  Result.Form.IsConst = Element.isConstQualified();
  const Expr *Init = V->getAnyInitializer();
  Result.Form.IsInitialized = initializes(Init);
  Result.Form.IsAllZero = !Result.Form.IsInitialized || isAllZero(Init, AST);
  Result.Form.IsExternC = V->isExternC();
  Result.Form.IsFunctionStatic = V->isStaticLocal();
  Result.From = Unit.originOf(V->getLocation());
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
        V.OnDevice.IsNamed = V.Hazards.NeedsConstantSpace = true;
  }
  for (auto &[D, V] : Described)
    V.Hazards.NeedsConstantSpace |= Tests && Usages[D].IsAddressed;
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
  for (const NamedDecl *Local :
       llvm::make_first_range(Unit.Graph[D].Assignments))
    for (auto &[Own, V] : Described)
      if (Local->getDeclName() == Own->getDeclName() &&
          Local->getCanonicalDecl() != Own && V.OnDevice.Namesake.File.empty())
        V.OnDevice.Namesake = Unit.Where.locate(Local->getLocation());
  for (const Use &U : Unit.Graph[D].Uses)
    if (auto *Found = Described.find(U.Target);
        Found != Described.end() && Found->second.isUsers() && U.IsEvaluated &&
        !D->isTemplated() &&
        !Mentioned.contains({U.Target, U.Mention->getExprLoc()}))
      if (std::optional<Mention> Own = describeMention(Unit, D, U)) {
        Mentioned.insert({U.Target, U.Mention->getExprLoc()});
        Found->second.OnDevice.Mentions.push_back(*Own);
      }
  for (const DeviceAccess &Access : accessesOf(Unit, D)) {
    auto *Found = Described.find(Access.Variable);
    if (Found == Described.end())
      continue;
    Variable &V = Found->second;
    V.OnDevice.IsNamed = true;
    Usage &Used = Usages[Access.Variable];
    Used.IsAddressed |= !Access.IsLoad && !D->isTemplated();
    Used.HasWideLoad |= Access.Alignment > V.Alignment;
    V.OnDevice.IsHeldByGlobal |=
        isa<VarDecl>(D) && !Unit.isConstant(D) && !Access.IsLoad;
    if (Location Where = Unit.Where.locate(Access.Loc);
        Access.IsFixed && !llvm::is_contained(V.OnDevice.FixedReads, Where))
      V.OnDevice.FixedReads.push_back(Where);
  }
}

/// The optimiser aligns a variable for a load at offset 0, if no other unit can
/// have relied on less.
void VariableDescriber::raiseAlignment(const DeviceAccess &Access) {
  auto *Found = Described.find(Access.Variable);
  if (Found == Described.end() || Unit.Mode.Unoptimized || Access.Begin ||
      (Unit.Mode.Relocatable && Found->second.Link != Linkage::Local))
    return;
  constexpr uint64_t WidestLoad = 16;
  Variable &V = Found->second;
  uint64_t &Raised = Access.IsFixed && !V.Form.IsConst &&
                             Access.End - Access.Begin <= WidestLoad
                         ? V.Alignment
                         : V.LoadAlignment;
  if (Access.Alignment > V.Alignment)
    Raised = std::max(Raised, std::min(Access.Alignment, WidestLoad));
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
        if (Unit.Mode.Rules == Compiler::Nvcc)
          raiseAlignment(Access);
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
  if (!Var.Form.IsFunctionStatic) {
    // Without -rdc, nvcc takes a declaration with a size for a definition.
    bool IsOnlyDeclared =
        !Var.Form.IsDefinition ||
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
  if (!Var.Form.Dimensions && !Used.IsIndexed &&
      (V->isConstexpr() || (Var.Form.IsConst && Element->isScalarType())))
    return Presence::Absent;
  if (Used.IsReached &&
      (Mode.Unoptimized || Mode.FastCompileLevel == FastCompile::Most))
    return Presence::Present;
  bool IsSingle =
      Var.Form.Dimensions <= 1 && Var.Bytes == bankSizeOf(Unit, Element);
  if (!Used.IsIndexed || (IsSingle && Element->isScalarType()))
    return Used.IsReached && Mode.FastCompileLevel == FastCompile::Some
               ? Presence::Maybe
               : Presence::Absent;
  // From sm_100, any index into an array of one struct is taken for zero.
  if (IsSingle && Var.Form.Dimensions)
    return Presence::Maybe;
  return Used.IsIndexedByExport ? Presence::UnlessUnrolled : Presence::IfRead;
}

Presence VariableDescriber::presenceWithClang(const VarDecl *V,
                                              const Variable &Var) {
  const Usage &Used = Usages[V];
  bool IsDeclaredForDevice = !isOnHost(V);
  if (!Var.Form.IsDefinition)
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
  if (Var.Form.IsConst && V->getType()->isScalarType() && !Used.IsIndexed)
    return Presence::Absent;
  if (Unit.Mode.Unoptimized ||
      (Var.Link == Linkage::Weak && IsDeclaredForDevice))
    return Presence::Present;
  if (!Used.IsIndexed || Var.Form.IsAllZero)
    return Presence::Absent;
  return Used.IsIndexedByExport ? Presence::Present : Presence::IfRead;
}

std::vector<Variable> VariableDescriber::describeAll() {
  for (const ValueDecl *D : constantsInOrder(Unit))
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
  if (!IsNvcc || llvm::any_of(Described, [&](const auto &Each) {
        return Each.second.Form.IsFunctionStatic ||
               Usages[Each.first].HasWideLoad;
      }))
    noteReachedUses();
  auto MayGetConst = [](const Variable &V) {
    return V.isUsers() && (V.Form.IsInitialized || !V.Form.IsDefinition) &&
           !V.Form.IsConst;
  };
  if (llvm::any_of(llvm::make_second_range(Described), MayGetConst)) {
    DeclSet Mutable = findMutableConstants(Unit, Code);
    for (auto &[D, V] : Described)
      V.Hazards.ForbidsConst = !MayGetConst(V) || Mutable.contains(D);
  }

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

std::vector<Variable> describeGlobals(ParsedUnit &Unit) {
  DeclSet Written;
  for (const ValueDecl *D :
       Unit.Globals.empty() ? DeclSet() : Unit.Graph.definitions())
    for (const Use &U : Unit.Graph[D].Uses)
      if (U.IsEvaluated && Unit.Globals.contains(U.Target) && isOnDevice(D))
        if (AccessPath Path = accessPathOf(U.Mention, {}, Unit.Graph, Unit.AST);
            Path.What != AccessPath::Load && Path.What != AccessPath::Ignored &&
            !Path.Held.IsConstView)
          Written.insert(U.Target);
  // Code that nothing instantiates here may write it too.
  for (const ValueDecl *D :
       Unit.Globals.empty() ? DeclSet() : Unit.Graph.patterns())
    for (const Use &U : Unit.Graph[D].Uses)
      if (Unit.Globals.contains(U.Target) &&
          accessPathOf(U.Mention, {}, Unit.Graph, Unit.AST).What ==
              AccessPath::Store)
        Written.insert(U.Target);
  std::vector<Variable> Result;
  for (const ValueDecl *D : Unit.Globals) {
    Variable &V =
        Result.emplace_back(VariableDescriber(Unit).describe(cast<VarDecl>(D)));
    V.InBank = Presence::Absent;
    V.OnDevice.MayBeWritten = Written.contains(D);
  }
  return Result;
}

std::vector<Variable> describeVariables(ParsedUnit &Unit) {
  return Unit.Constants.empty() ? std::vector<Variable>()
                                : VariableDescriber(Unit).describeAll();
}

} // namespace cmem
