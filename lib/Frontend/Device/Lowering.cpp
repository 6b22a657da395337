//===- Lowering.cpp - From the AST to a slice of IR -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Frontend/Parse/Dialect.h"
#include "Frontend/ParsedUnit.h"
#include "cmem/Lanes/Slice.h"
#include "cmem/Support/Files.h"
#include "clang/AST/Attr.h"
#include "clang/AST/GlobalDecl.h"
#include "clang/Basic/CodeGenOptions.h"
#include "clang/Basic/TargetInfo.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/HeaderSearch.h"
#include "clang/Lex/Lexer.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include <set>

using namespace clang;

namespace cmem {

static std::string compilationDirectory(const ParsedUnit &Unit) {
  llvm::SmallString<128> Directory(".");
  Unit.Where.sources().getFileManager().makeAbsolutePath(Directory);
  return canonicalPath(Directory);
}

/// Clang reads a constexpr variable from a private copy, and nvcc in place.
static void replaceCopies(llvm::GlobalVariable &Variable) {
  std::string Prefix = (Variable.getName() + ".const").str();
  for (llvm::GlobalVariable &Copy : Variable.getParent()->globals())
    if (Copy.hasPrivateLinkage() && Copy.getName().starts_with(Prefix))
      Copy.replaceAllUsesWith(
          llvm::ConstantExpr::getPointerCast(&Variable, Copy.getType()));
}

/// Clang makes a global of a const local, of a local's initialiser, and of a
/// temporary.
static void markAutomatic(ParsedUnit &Unit, const DeclSet &Code,
                          llvm::Module &M) {
  llvm::StringSet<> Static;
  for (const ValueDecl *D : Code)
    if (const auto *V = dyn_cast<VarDecl>(D); V && V->isStaticLocal())
      Static.insert(Unit.symbolOf(V));
  for (llvm::GlobalVariable &V : M.globals())
    if (StringRef Name = V.getName();
        V.isConstant() && !Static.contains(Name) &&
        (Name.starts_with("_ZZ") || Name.starts_with("__const.") ||
         Name.starts_with(".ref.tmp")))
      V.addAttribute(marks::Automatic);
}

/// The prelude defines `__restrict__` away, so only the text has it.
static void markRestricted(const FunctionDecl &Kernel, llvm::Function &F) {
  const ASTContext &AST = Kernel.getASTContext();
  for (auto [Written, Formal] : llvm::zip(Kernel.parameters(), F.args()))
    if (Formal.getType()->isPointerTy() &&
        Written->getType()->isPointerType() &&
        Lexer::getSourceText(
            CharSourceRange::getTokenRange(Written->getSourceRange()),
            AST.getSourceManager(), AST.getLangOpts())
            .contains("__restrict"))
      Formal.addAttr(llvm::Attribute::NoAlias);
}

/// Emits \p Code and nothing else, so that errors elsewhere do no harm.
static std::unique_ptr<llvm::Module>
generate(ParsedUnit &Unit, const DeclSet &Roots, const DeclSet &Code,
         llvm::LLVMContext &Context, std::vector<Gap> &Gaps) {
  CodeGenOptions Options;
  Options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
  Options.DebugColumnInfo = Options.DisableO0ImplyOptNone = true;
  Options.DebugCompilationDir = compilationDirectory(Unit);
  Options.DiscardValueNames = Context.shouldDiscardValueNames();
  DiagnosticOptions DiagnosticSettings;
  TextDiagnosticBuffer Messages;
  DiagnosticsEngine Diagnostics(DiagnosticIDs::create(), DiagnosticSettings,
                                &Messages, /*ShouldOwnClient=*/false);
  Diagnostics.setSourceManager(&Unit.AST.getSourceManager());
  const Preprocessor &PP = *Unit.Watch.PP;
  std::unique_ptr<CodeGenerator> Generator = CreateLLVMCodeGen(
      Diagnostics, "unit", PP.getFileManager().getVirtualFileSystemPtr(),
      PP.getHeaderSearchInfo().getHeaderSearchOpts(), PP.getPreprocessorOpts(),
      Options, Context);
  Generator->Initialize(Unit.AST);

  // The generator emits an inline function of its own accord, broken or not.
  SmallVector<std::pair<FunctionDecl *, Stmt *>> Hidden;
  llvm::scope_exit Restore([&] {
    for (auto [F, Body] : Hidden)
      F->setBody(Body);
  });
  auto IsSound = [&](const ValueDecl *D) {
    return Unit.Graph[D].D && !Unit.Graph[D].HasErrors;
  };
  for (const ValueDecl *D : Code) {
    auto *F = dyn_cast_or_null<FunctionDecl>(
        const_cast<ValueDecl *>(Unit.Graph[D].D));
    if (F && !IsSound(D)) {
      Hidden.emplace_back(F, F->getBody());
      F->setBody(nullptr);
    }
  }
  for (const ValueDecl *D : Code)
    if (const auto *V = dyn_cast<VarDecl>(D);
        IsSound(D) && !(V && V->isStaticLocal()))
      Generator->HandleTopLevelDecl(
          DeclGroupRef(const_cast<ValueDecl *>(Unit.Graph[D].D)));

  // Asking for an address makes the generator emit what it had put off.
  std::vector<std::pair<std::string, const ValueDecl *>> Named;
  for (const ValueDecl *D : Code) {
    bool IsStart = Roots.contains(D) || Unit.ExaminedKernels.contains(D) ||
                   Unit.Graph.indirectTargets().contains(D);
    if (IsStart ? !IsSound(D) : !Unit.isConstant(D))
      continue;
    GlobalDecl Global = globalOf(IsSound(D) ? Unit.Graph[D].D : D);
    if (const auto *V = dyn_cast<VarDecl>(D);
        IsStart || (IsSound(D) && V->isConstexpr() && !V->isStaticLocal()))
      Generator->GetAddrOfGlobal(Global, /*isForDefinition=*/false);
    Named.emplace_back(Generator->GetMangledName(Global), D);
  }
  Generator->HandleTranslationUnit(Unit.AST);
  for (const auto &[Loc, Message] :
       llvm::make_range(Messages.err_begin(), Messages.err_end()))
    addGap(Gaps, gapAt(Gap::Partial, Unit.Where.locate(Loc), Message));
  if (Messages.getNumErrors())
    return nullptr;

  std::unique_ptr<llvm::Module> M = Generator->ReleaseModule();
  for (const auto &[Name, D] : Named) {
    llvm::Function *F = M->getFunction(Name);
    if (llvm::GlobalVariable *V = M->getNamedGlobal(Name)) {
      V->addAttribute(marks::Variable, Unit.symbolOf(D));
      // Clang calls them all constant, but the host can replace the values.
      V->setConstant(D->getType().isConstant(Unit.AST));
      replaceCopies(*V);
    }
    if (F && Roots.contains(D))
      F->addFnAttr(marks::Root, Unit.symbolOf(D));
    if (F && Roots.contains(D) && isKernel(D))
      markRestricted(*cast<FunctionDecl>(Unit.Graph[D].D), *F);
    if (F && Roots.contains(D) && Unit.Mode.LinkTimeOptimized)
      F->addFnAttr(marks::LinkTimeInlined);
    if (F && Unit.ExaminedKernels.contains(D))
      F->addFnAttr(marks::Examined, Unit.symbolOf(D));
    // The code that takes the address may not be among what was emitted.
    if (F && Unit.Graph.indirectTargets().contains(D))
      M->insertGlobalVariable(new llvm::GlobalVariable(
          F->getType(), true, llvm::GlobalValue::InternalLinkage, F));
  }
  markAutomatic(Unit, Code, *M);
  return M;
}

/// Undoes the stand-ins of the dialect.
static void restoreDialect(llvm::CallInst &Call) {
  if (auto *Assembly = dyn_cast<llvm::InlineAsm>(Call.getCalledOperand())) {
    std::string Text(Assembly->getAsmString());
    llvm::replace(Text, PercentStandIn, '%');
    Call.setCalledOperand(llvm::InlineAsm::get(
        Assembly->getFunctionType(), Text, Assembly->getConstraintString(),
        Assembly->hasSideEffects()));
  }
  StringRef Annotation;
  if (Call.getIntrinsicID() != llvm::Intrinsic::var_annotation ||
      !llvm::getConstantStringInfo(Call.getArgOperand(1), Annotation) ||
      Annotation != SharedAnnotation)
    return;
  auto *Slot =
      dyn_cast<llvm::AllocaInst>(Call.getArgOperand(0)->stripPointerCasts());
  if (!Slot)
    return;
  constexpr unsigned SharedAddressSpace = 3;
  auto *Shared = new llvm::GlobalVariable(
      *Call.getModule(), Slot->getAllocatedType(), false,
      llvm::GlobalValue::InternalLinkage,
      llvm::PoisonValue::get(Slot->getAllocatedType()), "", nullptr,
      llvm::GlobalValue::NotThreadLocal, SharedAddressSpace);
  Slot->replaceAllUsesWith(
      llvm::ConstantExpr::getAddrSpaceCast(Shared, Slot->getType()));
}

namespace {
/// Tells which debug locations are in the user's files.
class DebugFiles {
public:
  DebugFiles(ParsedUnit &Unit, const DeclSet &Code);
  std::optional<Location> locate(const llvm::DILocation &Where);

private:
  std::string Directory;
  llvm::StringSet<> UserFiles;
  llvm::DenseMap<const llvm::DIFile *, std::string> Paths;
};
} // namespace

DebugFiles::DebugFiles(ParsedUnit &Unit, const DeclSet &Code)
    : Directory(compilationDirectory(Unit)) {
  for (FileID File : Unit.Watch.UserFiles)
    UserFiles.insert(Unit.Where.pathOf(File));
  // Debug locations follow #line.
  for (const ValueDecl *D : Code)
    if (const Decl *Defined = Unit.Graph[D].D;
        Defined && Unit.Where.isUsers(Defined->getLocation()))
      if (PresumedLoc Named =
              Unit.Where.sources().getPresumedLoc(Defined->getEndLoc());
          Named.getFileID().isInvalid())
        UserFiles.insert(canonicalPath(Named.getFilename(), Directory));
}

std::optional<Location> DebugFiles::locate(const llvm::DILocation &Where) {
  auto [Path, IsNew] = Paths.try_emplace(Where.getFile());
  if (IsNew)
    Path->second = canonicalPath(
        absolutePath(Where.getFilename(), Where.getDirectory()), Directory);
  if (!UserFiles.contains(Path->second))
    return std::nullopt;
  return Location{Path->second, Where.getLine(),
                  std::max(Where.getColumn(), 1U)};
}

/// Says which files of \p M's locations are the user's, and names the variables
/// that take the values computed there.
static void describeLocations(ParsedUnit &Unit, const DeclSet &Code,
                              const llvm::Module &M, DebugFiles &Files,
                              Slice &Result) {
  llvm::DenseSet<const llvm::DIFile *> Seen;
  std::set<Location> Places;
  for (const llvm::Function &F : M) {
    for (const llvm::Instruction &I : instructions(F)) {
      for (const llvm::DILocation *L = I.getDebugLoc(); L;
           L = L->getInlinedAt()) {
        std::optional<Location> Where = Files.locate(*L);
        if (Where && Seen.insert(L->getFile()).second)
          Result.Files.push_back({fileSpelling(*L), Where->File});
        if (Where && (isa<llvm::CallInst, llvm::LoadInst>(I) || I.isAtomic()))
          Places.insert(*Where);
      }
    }
  }
  std::set<Location> Listed;
  for (const ValueDecl *D : Code) {
    if (!Unit.Where.isUsers(D->getLocation()))
      continue;
    for (auto [Variable, Value] : Unit.Graph[D].Assignments) {
      Assignment A{Variable->getNameAsString(),
                   Unit.Where.locate(Value->getBeginLoc()),
                   Unit.Where.locate(Value->getEndLoc())};
      auto Inside = Places.lower_bound(A.Begin);
      if (Variable->getLocation().isFileID() && Inside != Places.end() &&
          A.contains(*Inside) && Listed.insert(A.Begin).second)
        Result.Assignments.push_back(std::move(A));
    }
  }
}

std::vector<ParameterUse> lowerToSlice(ParsedUnit &Unit, const DeclSet &Roots,
                                       DevicePass &Into,
                                       std::vector<Gap> &Gaps) {
  bool Parameters = !Unit.ExaminedKernels.empty();
  if (Roots.empty() && !Parameters)
    return {};
  DeclSet Code;
  for (const ValueDecl *Root :
       llvm::concat<const ValueDecl *const>(Roots, Unit.ExaminedKernels))
    if (!Code.contains(Root))
      Code.insert_range(Unit.Graph.deviceClosure(Root));
  llvm::LLVMContext Context;
  // A parameter is known by its name.
  Context.setDiscardValueNames(!Parameters);
  auto M = generate(Unit, Roots, Code, Context, Gaps);
  if (!M)
    return {};
  for (llvm::Function &F : *M)
    for (llvm::Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<llvm::CallInst>(&I))
        restoreDialect(*Call);
  DebugFiles Files(Unit, Code);
  SliceOptions Options{Parameters, Unit.Mode.Relocatable, Unit.Mode.Rules};
  if (Unit.Mode.Rules == Compiler::Nvcc)
    StringRef(Unit.AST.getTargetInfo().getTargetOpts().CPU)
        .drop_until(llvm::isDigit)
        .consumeInteger(10, Options.NvccArch);
  SliceFacts Facts =
      sliceModule(*M, Options, [&](const llvm::DILocation &Where) {
        return Files.locate(Where);
      });
  if (!Roots.empty()) {
    Into.Workloads = std::move(Facts.Workloads);
    describeLocations(Unit, Code, *M, Files, Into.Code);
    Into.Code.Bitcode = encodeBitcode(*M);
  }
  return std::move(Facts.Parameters);
}

} // namespace cmem
