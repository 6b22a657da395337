//===- Summarize.cpp - A unit summary from an AST -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Device/AccessPath.h"
#include "Frontend/Device/Conditions.h"
#include "ParsedUnit.h"
#include "cmem/Lanes/Slice.h"
#include "clang/AST/Attr.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace cmem {

static bool saysConstant(const VarDecl *V) {
  return llvm::any_of(V->redecls(), [](const VarDecl *Each) {
    return llvm::any_of(Each->specific_attrs<CUDAConstantAttr>(),
                        [](const Attr *A) { return !A->isImplicit(); });
  });
}

/// Clang, unlike nvcc, puts a const variable that is not constexpr in the bank.
static bool isPromotedByClang(const VarDecl *V) {
  const VarDecl *Defined = V->getDefinition();
  return Defined && !Defined->isConstexpr() &&
         Defined->hasAttr<CUDAConstantAttr>() &&
         Defined->getType().isConstant(V->getASTContext());
}

ParsedUnit::ParsedUnit(ASTContext &AST, const SourceWatch &Watch,
                       const BuildMode &Mode)
    : AST(AST), Watch(Watch), Mode(Mode), Where(AST.getSourceManager()),
      Whose(Watch.PP->getHeaderSearchInfo().getHeaderSearchOpts()),
      LibraryQualifiers(findLibraryQualifiers()),
      Graph(AST, Where, LibraryQualifiers), Mangler(AST.createMangleContext()) {
  for (const ValueDecl *D : Graph.variables()) {
    const auto *V = cast<VarDecl>(D);
    bool IsUsers = Where.isUsers(V->getLocation());
    // To a host compiler the keyword means nothing, so any declaration may do.
    if (Mode.HostOnly ? IsUsers && !V->getDefinition()
                      : saysConstant(V) || (Mode.Rules == Compiler::Clang &&
                                            IsUsers && isPromotedByClang(V)))
      Constants.insert(V);
    const DeviceSymbols &Known = Watch.OnDevice;
    if (!IsUsers || !isOnHost(V) ||
        (Known.Constants.empty() && Known.Others.empty()))
      continue;
    std::string Symbol = symbolOf(V);
    if (Known.Constants.contains(Symbol))
      Constants.insert(V);
    if (Known.Constants.contains(Symbol) || Known.Others.contains(Symbol))
      SaidOnDeviceOnly.insert(V);
  }

  findGlobals();

  SmallVector<const ValueDecl *> HostRoots;
  for (const ValueDecl *D : Graph.definitions()) {
    if (isKernel(D))
      Kernels.insert(D);
    const auto *Method = dyn_cast<CXXMethodDecl>(D);
    const auto *F = dyn_cast<FunctionDecl>(D);
    bool IsEmitted =
        !F || linkageOf(D) == Linkage::Strong ||
        (Method && Method->isVirtual()) || D->hasAttr<ConstructorAttr>() ||
        F->getTemplateSpecializationKind() == TSK_ExplicitSpecialization ||
        F->getTemplateSpecializationKind() ==
            TSK_ExplicitInstantiationDefinition;
    // Nothing says that the host calls a function that is for both sides.
    if (IsEmitted && isOnHost(D) && !(F && isOnDevice(D)))
      HostRoots.push_back(D);
  }
  HostCode = Graph.closure(HostRoots, [&](const Use &U) {
    if (isKernel(U.Target) && Graph[U.Target].D)
      Kernels.insert(U.Target);
    return U.IsEvaluated && isOnHost(U.Target);
  });
  Followed = Graph.definitions();
  for (const ValueDecl *D : HostCode)
    if (isa<FunctionDecl>(D) && !Followed.contains(D) && !isStandard(D) &&
        Graph[D].D && originOf(D->getLocation()) == Origin::Library)
      Followed.insert(D);
}

bool ParsedUnit::isManaged(const VarDecl *V) {
  return llvm::any_of(Managed, [&](SourceLocation Loc) {
    return llvm::any_of(V->redecls(), [&](const VarDecl *Each) {
      return Where.isWithin(Loc, Where.statementAround(Each->getSourceRange()));
    });
  });
}

void ParsedUnit::findGlobals() {
  for (const SourceWatch::Name &Token : Watch.Names)
    if (Token.Identifier->isStr("managed") &&
        originOf(Token.Loc) != Origin::Toolkit)
      Managed.push_back(Token.Loc);
  for (const ValueDecl *D : Graph.variables()) {
    const auto *V = cast<VarDecl>(D)->getMostRecentDecl();
    if (!Mode.HostOnly && !isConstant(D) &&
        isDeviceVariable(cast<VarDecl>(D)) && !V->isStaticLocal() &&
        !V->isTemplated() && !V->hasAttr<CUDASharedAttr>() &&
        Where.isUsers(V->getLocation()) && !isManaged(V))
      Globals.insert(D);
  }
}

void ParsedUnit::need(const ValueDecl *D) {
  if (const auto *F = dyn_cast_or_null<FunctionDecl>(D);
      F && Watch.IsPutOff && Watch.IsPutOff(F))
    Lacking.insert(F);
}

Origin ParsedUnit::originOf(SourceLocation Loc) const {
  const SourceManager &Sources = Where.sources();
  return toOrigin(Whose.of(Sources.getFilename(Sources.getExpansionLoc(Loc)),
                           !Where.isUsers(Loc)));
}

std::vector<SourceLocation> ParsedUnit::findLibraryQualifiers() const {
  std::vector<SourceLocation> Found;
  const IdentifierInfo *Word = &AST.Idents.get("constant");
  for (const SourceWatch::Name &Token : Watch.Names)
    if (Token.Identifier == Word && originOf(Token.Loc) == Origin::Library)
      Found.push_back(Token.Loc);
  return Found;
}

GlobalDecl globalOf(const ValueDecl *D) {
  if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(D))
    return {Constructor, Ctor_Complete};
  if (const auto *Destructor = dyn_cast<CXXDestructorDecl>(D))
    return {Destructor, Dtor_Complete};
  if (const auto *F = dyn_cast<FunctionDecl>(D); F && isKernel(F))
    return {F, KernelReferenceKind::Kernel};
  return GlobalDecl(D);
}

std::string ParsedUnit::symbolOf(const ValueDecl *D) {
  if (!Mangler->shouldMangleDeclName(D))
    return D->getNameAsString();
  std::string Symbol;
  llvm::raw_string_ostream Stream(Symbol);
  Mangler->mangleName(globalOf(D), Stream);
  return Symbol;
}

std::string ParsedUnit::nameOf(const NamedDecl *D) const {
  PrintingPolicy Policy = AST.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  Policy.AnonymousTagLocations = false;
  std::string Name;
  llvm::raw_string_ostream Stream(Name);
  D->getNameForDiagnostic(Stream, Policy, !D->getParentFunctionOrMethod());
  // The arguments of a library's kernel can fill a screen.
  constexpr size_t LongName = 80;
  if (size_t Open = Name.find('<'); Name.size() > LongName && Open != Name.npos)
    Name.replace(Open, Name.npos, "<...>");
  return Name;
}

Linkage ParsedUnit::linkageOf(const ValueDecl *D) const {
  if (const auto *F = dyn_cast<FunctionDecl>(D)) {
    if (!F->isExternallyVisible())
      return Linkage::Local;
    return F->getMostRecentDecl()->isInlined() || F->isTemplateInstantiation()
               ? Linkage::Weak
               : Linkage::Strong;
  }
  const auto *V = cast<VarDecl>(D)->getMostRecentDecl();
  if (V->isStaticLocal()) {
    const auto *Owner = dyn_cast<FunctionDecl>(V->getDeclContext());
    return Mode.Relocatable && Owner && linkageOf(Owner) == Linkage::Weak
               ? Linkage::Weak
               : Linkage::Local;
  }
  // Clang exports an explicit specialisation of a static template; nvcc does
  // not.
  const auto *Special = dyn_cast<VarTemplateSpecializationDecl>(V);
  if (!V->isExternallyVisible() || (Special && Mode.Rules == Compiler::Nvcc &&
                                    !Special->isStaticDataMember() &&
                                    Special->getSpecializedTemplate()
                                            ->getTemplatedDecl()
                                            ->getStorageClass() == SC_Static))
    return Linkage::Local;
  bool IsInstantiated = Special && V->getTemplateSpecializationKind() !=
                                       TSK_ExplicitSpecialization;
  return V->isInline() || IsInstantiated ||
                 isTemplateInstantiation(V->getTemplateSpecializationKind())
             ? Linkage::Weak
             : Linkage::Strong;
}

bool ParsedUnit::isExported(const ValueDecl *D) const {
  return isa<FunctionDecl>(D) && !isKernel(D) && !D->isImplicit() &&
         isOnDevice(D) && linkageOf(D) == Linkage::Strong;
}

std::vector<DeviceAccess> accessesOf(ParsedUnit &Unit, const ValueDecl *D) {
  std::vector<DeviceAccess> Accesses;
  for (const Use &U : Unit.Graph[D].Uses) {
    if (!U.IsEvaluated || !Unit.isSymbol(U.Target))
      continue;
    AccessPath F = accessPathOf(U.Mention, {}, Unit.Graph, Unit.AST);
    if (F.What == AccessPath::Ignored)
      continue;
    uint64_t Size = sizeOf(
        cast<VarDecl>(U.Target)->getMostRecentDecl()->getType(), Unit.AST);
    DeviceAccess Access{U.Target, U.Mention->getExprLoc(),    0,
                        Size,     F.What == AccessPath::Load, false};
    Access.IsDead = isInDeadBranch(U.Mention, Unit.Graph, Unit.AST);
    Access.Mention = U.Mention;
    Access.IsFixed = Access.IsLoad && F.Held.Offset;
    if (Access.IsLoad && sizeOf(F.Last->getType(), Unit.AST))
      Access.Alignment =
          Unit.AST.getTypeAlignInChars(F.Last->getType()).getQuantity();
    if (Access.IsFixed) {
      Access.Begin = *F.Held.Offset;
      Access.End = Access.Begin + sizeOf(F.Last->getType(), Unit.AST);
    } else if (Access.IsLoad && F.Held.ArrayBytes) {
      Access.Begin = F.Held.ArrayOffset;
      Access.End = Access.Begin + *F.Held.ArrayBytes;
    }
    Accesses.push_back(Access);
  }
  return Accesses;
}

/// Several steps look into a function that is handed a constant.
static void needReceivers(ParsedUnit &Unit) {
  SmallVector<const ValueDecl *> Receivers;
  for (const ValueDecl *D : Unit.Graph.definitions()) {
    for (const Use &U : Unit.Graph[D].Uses) {
      if (!Unit.isSymbol(U.Target))
        continue;
      const Stmt *User = accessPathOf(U.Mention, {}, Unit.Graph, Unit.AST).User;
      if (const auto *Member = dyn_cast_or_null<MemberExpr>(User))
        Receivers.push_back(namedBy(Member));
      else if (const auto *Call = dyn_cast_or_null<CallExpr>(User);
               Call && Call->getDirectCallee())
        Receivers.push_back(Call->getDirectCallee());
    }
  }
  for (const ValueDecl *D : Receivers)
    Unit.need(D);
}

/// Clang's own idea of the version stops at the newest that it knows.
static unsigned toolkitOf(Preprocessor &PP) {
  const MacroInfo *Macro =
      PP.getMacroInfo(PP.getIdentifierInfo("CUDART_VERSION"));
  unsigned Version = 0;
  if (Macro && Macro->getNumTokens())
    StringRef(PP.getSpelling(Macro->tokens().front()))
        .getAsInteger(10, Version);
  return Version;
}

SideContents summarize(ASTContext &AST, const SourceWatch &Watch,
                       const BuildMode &Mode, bool Parameters) {
  ParsedUnit Unit(AST, Watch, Mode);
  SideContents Side;
  bool IsDevice = AST.getLangOpts().CUDAIsDevice;
  Parameters &= IsDevice;
  if (Parameters)
    chooseKernels(Unit);
  for (const ValueDecl *Kernel : Unit.ExaminedKernels)
    for (const ValueDecl *D : Unit.Graph.deviceClosure(Kernel))
      Unit.need(D);
  Side.Gaps = findHarmfulErrors(Unit, Parameters);
  for (const ValueDecl *D :
       llvm::concat<const ValueDecl *const>(Unit.Constants, Unit.Globals))
    Side.Constants.push_back(D->getNameAsString());
  findLaunches(Unit, Side.Host);
  findHostUses(Unit, Side.Host);
  for (const UseIfCalled &Each : Side.Host.UsesIfCalled)
    Side.Wanted.push_back(Each.Identifier);
  needReceivers(Unit);
  EntryPoints Found = IsDevice ? findEntryPoints(Unit) : EntryPoints();
  auto Writes =
      IsDevice ? findDeviceWrites(Unit) : decltype(findDeviceWrites(Unit))();
  Side.Lacking.assign(Unit.Lacking.begin(), Unit.Lacking.end());
  if (!Side.Lacking.empty())
    return Side;
  findHostFlow(Unit, Side.Host);
  if (!IsDevice)
    return Side;

  for (const ValueDecl *D : Unit.Graph.variables())
    if (!isOnHost(D) && Unit.Where.isUsers(D->getLocation()))
      (Unit.isConstant(D) ? Side.Symbols.Constants : Side.Symbols.Others)
          .insert(Unit.symbolOf(D));
  DevicePass &Pass = Side.Device.emplace();
  Pass.Variables = describeVariables(Unit);
  Pass.Globals = describeGlobals(Unit);
  for (const Variable &V : Pass.Globals)
    if (!V.Form.IsDefinition)
      Side.Wanted.push_back(V.Identifier);
  for (const auto &[D, Write] : Writes)
    for (Variable &V : Pass.Variables)
      if (V.Symbol == Unit.symbolOf(D))
        V.OnDevice.Writes.push_back(Write);
  // Skipped code that uses such a macro would change with it.
  for (const Variable &V : Pass.Variables)
    for (const Declaration &D : V.Declarations)
      llvm::append_range(Side.Constants, D.Macros);
  // An error is the better reason.
  if (Side.Gaps.empty())
    Side.Gaps = findUninstantiatedKernels(Unit);
  Pass.Members = findMemberReads(Unit, Found.Sliced);
  Pass.Entries = std::move(Found.Points);
  llvm::append_range(Side.Wanted, Found.Wanted);
  // Lowering is the peak of memory, and only describeKernels comes after it.
  if (!Parameters)
    Unit.Graph.forgetParents();
  std::vector<ParameterUse> Uses =
      lowerToSlice(Unit, Found.Sliced, Pass, Side.Gaps);
  if (!Parameters)
    return Side;
  Pass.Toolkit = toolkitOf(*Watch.PP);
  Pass.Signatures = describeKernels(Unit, Uses);
  // Skipped code that names these could keep a fix from compiling.
  for (const Signature &Kernel : Pass.Signatures)
    for (const KernelParameter &P : Kernel.Parameters)
      if (P.Copy)
        llvm::append_values(Side.Constants, Kernel.Identifier, P.Name);
  return Side;
}

} // namespace cmem
