//===- OpenCL.cpp - OpenCL C, for NVIDIA GPUs -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "OpenCL.h"
#include "Frontend/Places.h"
#include "cmem/Frontend/Arguments.h"
#include "cmem/Frontend/Modules.h"
#include "cmem/Frontend/SkippedCode.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Overlay.h"
#include "cmem/Support/Wording.h"
#include "clang/AST/ASTContext.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/TextDiagnosticBuffer.h"
#include "clang/Lex/PreprocessorOptions.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace cmem {
using namespace modules;

/// From here on, one `__constant` argument puts all data in global memory.
constexpr unsigned MovesToGlobal = 90;

/// What the driver offers.
constexpr const char *Extensions =
    "-cl-ext=-all,+cl_khr_fp64,+__opencl_c_fp64,+__opencl_c_int64,"
    "+__opencl_c_images,+cl_khr_3d_image_writes,+__opencl_c_3d_image_writes,"
    "+cl_khr_byte_addressable_store,+cl_khr_global_int32_base_atomics,"
    "+cl_khr_global_int32_extended_atomics,+cl_khr_local_int32_base_atomics,"
    "+cl_khr_local_int32_extended_atomics,+cl_khr_int64_base_atomics,"
    "+cl_khr_int64_extended_atomics,+cl_clang_storage_class_specifiers,"
    "+__opencl_c_program_scope_global_variables";

/// The driver has no sub-groups, so no macro announces them. Code that calls
/// them all the same is read as if they were warps. It has the work-item
/// functions of OpenCL C 2.0 in any version.
constexpr StringRef SubGroupsPath = "/cmem-tidy/sub_groups.h";
constexpr StringRef SubGroups = R"(#pragma clang system_header
#define __cmem_any __attribute__((overloadable))
uint __cmem_any get_sub_group_size(void), __cmem_any get_max_sub_group_size(void),
  __cmem_any get_num_sub_groups(void), __cmem_any get_enqueued_num_sub_groups(void),
  __cmem_any get_sub_group_id(void), __cmem_any get_sub_group_local_id(void);
#if __OPENCL_C_VERSION__ < 200
size_t __cmem_any get_local_linear_id(void), __cmem_any get_global_linear_id(void),
  __cmem_any get_enqueued_local_size(uint);
#endif
void __cmem_any sub_group_barrier(cl_mem_fence_flags);
int __cmem_any sub_group_all(int), __cmem_any sub_group_any(int);
#define __cmem_folds(T, F) \
  T __cmem_any F##add(T), __cmem_any F##min(T), __cmem_any F##max(T);
#define __cmem_all(T) \
  T __cmem_any sub_group_broadcast(T, uint), __cmem_any sub_group_shuffle(T, uint), \
    __cmem_any sub_group_shuffle_xor(T, uint), __cmem_any sub_group_shuffle_up(T, uint), \
    __cmem_any sub_group_shuffle_down(T, uint); \
  __cmem_folds(T, sub_group_reduce_) __cmem_folds(T, sub_group_scan_inclusive_) \
  __cmem_folds(T, sub_group_scan_exclusive_)
__cmem_all(int) __cmem_all(uint) __cmem_all(long) __cmem_all(ulong) __cmem_all(float)
__cmem_all(double)
)";

static std::vector<std::string> compilerArguments(const Unit &U) {
  std::vector<std::string> Args = {"-triple",
                                   "nvptx64-nvidia-nvcl",
                                   "-x",
                                   "cl",
                                   "-cl-std=CL1.2",
                                   "-fgnu-keywords",
                                   "-include",
                                   SubGroupsPath.str(),
                                   Extensions,
                                   "-finclude-default-header",
                                   "-fdeclare-opencl-builtins",
                                   "-internal-isystem",
                                   resourceDirectory() + "/include",
                                   "-debug-info-kind=limited",
                                   "-dwarf-version=4",
                                   "-fdebug-compilation-dir=" +
                                       workingDirectory(),
                                   "-O0",
                                   "-cl-kernel-arg-info",
                                   "-disable-O0-optnone",
                                   "-fgnu89-inline",
                                   "-Wno-everything",
                                   "-fno-caret-diagnostics",
                                   "-fbracket-depth",
                                   "2048",
                                   "-U__CUDA_ARCH__",
                                   "-D__OPENCL_VERSION__=300",
                                   "-D__NV_CL_C_VERSION=300",
                                   "-D__IMAGE_SUPPORT__",
                                   "-Dcl_nv_pragma_unroll"};
  llvm::append_range(Args, U.Command.Parser);
  // The driver joins a program's sources into one text.
  for (const std::string &Path : ArrayRef(U.Companions).drop_back())
    llvm::append_values(Args, "-include", Path);
  Args.push_back(U.Companions.back());
  return Args;
}

namespace {

class ProgramAction : public clang::ASTFrontendAction {
public:
  ProgramAction(UnitSummary &Into, llvm::LLVMContext &Context,
                const clang::TextDiagnosticBuffer &Messages)
      : Into(Into), Context(Context), Messages(Messages) {}

  std::unique_ptr<llvm::Module> Result;
  std::vector<SkippedLines> Skipped;
  /// See listOpenCLVariables.
  std::vector<std::string> Defined;
  /// The variables that code names. Clang leaves no trace of a scalar's read.
  llvm::StringSet<> Named;

protected:
  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &CI, StringRef) override {
    Watcher.watch(CI.getPreprocessor());
    std::unique_ptr<clang::CodeGenerator> Own = clang::CreateLLVMCodeGen(
        CI.getDiagnostics(), "program", CI.getVirtualFileSystemPtr(),
        CI.getHeaderSearchOpts(), CI.getPreprocessorOpts(), CI.getCodeGenOpts(),
        Context);
    Generator = Own.get();
    return Own;
  }
  void EndSourceFileAction() override;

private:
  UnitSummary &Into;
  llvm::LLVMContext &Context;
  const clang::TextDiagnosticBuffer &Messages;
  SkippedCode Watcher;
  clang::CodeGenerator *Generator = nullptr;
};

} // namespace

void ProgramAction::EndSourceFileAction() {
  const clang::SourceManager &Sources =
      getCompilerInstance().getSourceManager();
  for (const auto &[File, Contents] :
       llvm::make_range(Sources.fileinfo_begin(), Sources.fileinfo_end()))
    if (std::optional<StringRef> Text = Contents->getBufferDataIfLoaded();
        Text && !isWithin(File.getName(), resourceDirectory()) &&
        File.getName() != SubGroupsPath)
      Into.Sources.push_back({canonicalPath(File.getName()), digest(*Text)});
  llvm::sort(Into.Sources, [](auto &A, auto &B) { return A.Path < B.Path; });
  // Those gaps are about CUDA's keyword.
  std::vector<Gap> OfCuda;
  Skipped = Watcher.finish(OfCuda);
  if (!Messages.getNumErrors()) {
    Result = Generator->ReleaseModule();
    for (const clang::Decl *D : getCompilerInstance()
                                    .getASTContext()
                                    .getTranslationUnitDecl()
                                    ->decls()) {
      const auto *F = llvm::dyn_cast<clang::FunctionDecl>(D);
      const auto *V = llvm::dyn_cast<clang::VarDecl>(D);
      if (V && V->isReferenced())
        Named.insert(V->getName());
      if ((F ? F->doesThisDeclarationHaveABody() && !F->isInlined()
             : V && V->hasInit()) &&
          llvm::cast<clang::NamedDecl>(D)->isExternallyVisible())
        Defined.push_back(llvm::cast<clang::NamedDecl>(D)->getNameAsString());
    }
    return;
  }
  auto [Loc, Message] = *Messages.err_begin();
  if (StringRef(Message).starts_with("redefinition") ||
      StringRef(Message).starts_with("conflicting types"))
    Message += "; the named files are one program, unless --separate is given";
  Into.Gaps.push_back(gapAt(Gap::Failed, Places(Sources).locate(Loc), Message));
}

static void addSkipped(ArrayRef<SkippedLines> Skipped, UnitSummary &Into) {
  for (Gap &G : findSkippedUses(Skipped, {"__constant", "constant"}))
    Into.Gaps.push_back(
        {Gap::Skipped, G.Where,
         "__constant in code that the preprocessor skipped, at " +
             displayLine(G.Where),
         "__constant"});
  llvm::StringSet<> Names;
  for (const DevicePass &Pass : Into.Passes)
    for (const Variable &V : Pass.Variables)
      Names.insert(V.Identifier);
  llvm::append_range(Into.Gaps, findSkippedUses(Skipped, Names));
}

static void describeTargets(LoadedModule &P, const Unit &U, UnitSummary &Into) {
  auto Variables = llvm::make_second_range(P.Variables);
  auto Argument = llvm::find_if(
      Variables, [](const Variable &V) { return V.Form.IsArgument; });
  if (Argument == Variables.end())
    return P.describe(U.Command.Targets, Into);

  std::string Cause =
      "the __constant argument " + quote(Argument->Name) +
      " makes the driver keep all constant data in global memory";
  if (U.IsTargetAssumed)
    Into.Gaps.push_back(
        {Gap::AssumedTarget,
         {U.File},
         displayPath(U.File) + " is for " + U.Command.Targets.front().name() +
             "; from sm_90, " + Cause + ". Give -arch after '--'",
         "opencl"});
  std::vector<Target> Older, Newer;
  for (const Target &For : U.Command.Targets)
    (For.Arch < MovesToGlobal ? Older : Newer).push_back(For);
  if (!Older.empty())
    P.describe(Older, Into);
  if (!Newer.empty())
    Into.Passes.emplace_back(DevicePass{Newer}).Remark = Cause;
}

UnitSummary readOpenCL(const Unit &U) {
  UnitSummary Result{U.describe()};
  clang::TextDiagnosticBuffer Messages;
  clang::DiagnosticOptions Options;
  clang::DiagnosticsEngine OfFlags(clang::DiagnosticIDs::create(), Options,
                                   &Messages,
                                   /*ShouldOwnClient=*/false);
  auto Invocation = std::make_shared<clang::CompilerInvocation>();
  std::vector<std::string> Args = compilerArguments(U);
  if (!clang::CompilerInvocation::CreateFromArgs(
          *Invocation,
          llvm::map_to_vector(Args,
                              [](const std::string &A) { return A.c_str(); }),
          OfFlags)) {
    Result.Gaps = {
        gapAt(Gap::Failed, {},
              "Clang refuses the flags: " + Messages.err_begin()->second)};
    return Result;
  }
  Invocation->getPreprocessorOpts().addRemappedFile(
      SubGroupsPath, llvm::MemoryBuffer::getMemBuffer(SubGroups).release());
  llvm::LLVMContext Context;
  clang::CompilerInstance Compiler(std::move(Invocation));
  Compiler.setVirtualFileSystem(sourceFiles());
  Compiler.createDiagnostics(&Messages, /*ShouldOwnClient=*/false);
  ProgramAction Action(Result, Context, Messages);
  Compiler.ExecuteAction(Action);
  if (!Action.Result) {
    if (!Result.fault())
      Result.Gaps = {gapAt(Gap::Failed, {},
                           "Clang could not read it" +
                               (Messages.getNumErrors()
                                    ? ": " + Messages.err_begin()->second
                                    : ""))};
    return Result;
  }

  LoadedModule P{*Action.Result, InputKind::OpenCL, U.File,
                 [](const llvm::DIFile &File) {
                   return canonicalPath(
                       absolutePath(File.getFilename(), File.getDirectory()));
                 }};
  for (const llvm::Function &F : P.M)
    if (F.isDeclaration() && !F.use_empty() && !F.isIntrinsic() &&
        !F.getName().starts_with("_") && !F.getName().ends_with("printf"))
      Result.Gaps.push_back(undefinedCall(U.File, F.getName()));
  listOpenCLVariables(P, Action.Defined);
  for (Variable &V : llvm::make_second_range(P.Variables))
    V.OnDevice.IsNamed |= Action.Named.contains(V.Identifier);
  translateOpenCLBuiltins(P.M);
  describeTargets(P, U, Result);
  addSkipped(Action.Skipped, Result);
  return Result;
}

} // namespace cmem
