//===- IrFiles.cpp - Another compiler's NVPTX IR --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Describe.h"
#include "Lanes/NVPTX/Intrinsics.h"
#include "cmem/Frontend/Modules.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace cmem {
using namespace modules;

namespace {

class IrLoader {
public:
  explicit IrLoader(UnitSummary &Into);
  /// All the modules in one file, linked.
  Expected<std::unique_ptr<Module>> load(const std::string &Path);
  /// Takes from \p Others what \p M lacks.
  Error complete(Module &M, ArrayRef<std::string> Others);

private:
  Expected<std::unique_ptr<Module>> parse(StringRef Bytes, StringRef Path,
                                          size_t LinesBefore);
  Error link(Module &M, std::unique_ptr<Module> Other, Linker::Flags How);

  UnitSummary &Into;
  LLVMContext Context;
  std::string Complaint;
};

} // namespace

IrLoader::IrLoader(UnitSummary &Into) : Into(Into) {
  // That upgrade would end the process on IR that does not verify.
  *static_cast<cl::opt<bool> *>(cl::getRegisteredOptions().lookup(
      "disable-auto-upgrade-debug-info")) = true;
  Context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *Problem, void *Text) {
        raw_string_ostream Stream(*static_cast<std::string *>(Text));
        DiagnosticPrinterRawOStream Printer(Stream);
        if (Problem->getSeverity() == DS_Error)
          Problem->print(Printer);
      },
      &Complaint);
}

Expected<std::unique_ptr<Module>>
IrLoader::parse(StringRef Bytes, StringRef Path, size_t LinesBefore) {
  SMDiagnostic Problem;
  std::unique_ptr<Module> M =
      parseIR(*MemoryBuffer::getMemBufferCopy(Bytes), Problem, Context);
  if (!M)
    return makeError(
        displayLine(
            {Path.str(), unsigned(Problem.getLineNo() > 0
                                      ? Problem.getLineNo() + LinesBefore
                                      : 0)}) +
        ": it is not LLVM IR that LLVM " + Twine(LLVM_VERSION_MAJOR) +
        " reads: " + Problem.getMessage());
  if (!M->getTargetTriple().isNVPTX() ||
      M->getDataLayout().getPointerSize() != 8 ||
      M->getTargetTriple().isArch32Bit())
    return makeError(displayPath(Path) + " is IR for the target " +
                     quote(M->getTargetTriple().str()) + ", not for nvptx64");
  std::string Fault;
  bool HasBrokenDebugInfo = false;
  if (raw_string_ostream Stream(Fault);
      verifyModule(*M, &Stream, &HasBrokenDebugInfo))
    return makeError(displayPath(Path) +
                     " is not valid IR: " + StringRef(Fault).split('\n').first);
  if (HasBrokenDebugInfo)
    StripDebugInfo(*M);
  // The linker would drop a function whose caller is in a later module.
  for (Function &F : *M)
    if (F.hasLinkOnceLinkage())
      F.setLinkage(GlobalValue::WeakODRLinkage);
  return M;
}

Error IrLoader::link(Module &M, std::unique_ptr<Module> Other,
                     Linker::Flags How) {
  if (Linker::linkModules(M, std::move(Other), How))
    return makeError("its modules cannot be linked: " + Complaint);
  return Error::success();
}

Expected<std::unique_ptr<Module>> IrLoader::load(const std::string &Path) {
  auto Contents = readFile(Path);
  if (!Contents)
    return Contents.takeError();
  if (!Into.includes(Path))
    Into.Sources.push_back({Path, digest((*Contents)->getBuffer())});
  StringRef Text = withoutByteOrderMark((*Contents)->getBuffer()), Rest = Text;
  bool IsText = !isBitcode(Text.bytes_begin(), Text.bytes_end());
  std::unique_ptr<Module> Whole;
  do {
    // Numba's inspect_llvm() gives several modules as one text.
    StringRef Own = Rest.take_front(
        IsText ? Rest.find("\n; ModuleID", Rest.find("target triple"))
               : Rest.size());
    auto M = parse(Own, Path, Text.drop_back(Rest.size()).count('\n'));
    if (!M)
      return M.takeError();
    if (!Whole)
      Whole = std::move(*M);
    else if (Error Failure = link(*Whole, std::move(*M), Linker::None))
      return Failure;
    Rest = Rest.substr(Own.size());
  } while (!Rest.empty());
  return Whole;
}

/// The functions that are called, have no body, and are no run-time library's.
static std::vector<std::string> findLacking(const Module &M) {
  std::vector<std::string> Names;
  for (const Function &F : M)
    if (F.isDeclaration() && !F.getName().starts_with("llvm.") &&
        !F.getName().starts_with("NRT_") &&
        any_of(F.users(), [](const User *U) {
          return isa<CallBase>(U) &&
                 !lanes::isToolkitFunction(*cast<CallBase>(U));
        }))
      Names.push_back(F.getName().str());
  return Names;
}

Error IrLoader::complete(Module &M, ArrayRef<std::string> Others) {
  for (std::vector<std::string> Before, Now; Before != (Now = findLacking(M));
       Before = Now) {
    for (const std::string &Path : Others) {
      // A file that cannot be read is reported as a unit of its own.
      if (auto Other = expectedToOptional(load(Path)))
        if (Error Failure = link(M, std::move(*Other), Linker::LinkOnlyNeeded))
          return Failure;
    }
  }
  for (const std::string &Symbol : findLacking(M)) {
    std::string Name =
        StringRef(demangle(Symbol))
            .take_until([](char C) { return C == '(' || C == '['; })
            .str();
    addGap(Into.Gaps, undefinedCall(Into.File, Name));
  }
  return Error::success();
}

/// A relative name is taken to be beside the IR, if it is there.
static std::string pathOf(const DIFile &Source, StringRef IrFile) {
  std::string Name = absolutePath(Source.getFilename(), Source.getDirectory());
  std::string Beside = canonicalPath(Name, sys::path::parent_path(IrFile));
  return sys::fs::exists(Beside) ? Beside : canonicalPath(Name);
}

static bool isInstalled(StringRef Path) {
  return Path.starts_with("/usr/") ||
         any_of(ArrayRef<StringRef>{"/site-packages/", "/dist-packages/",
                                    "/.julia/", "/.cargo/", "/rustc/"},
                [&](StringRef Part) { return Path.contains(Part); });
}

static Error read(const Unit &U, UnitSummary &Result) {
  IrLoader Loader(Result);
  Expected<std::unique_ptr<Module>> Loaded = Loader.load(U.File);
  if (!Loaded)
    return Loaded.takeError();
  Module &M = **Loaded;
  // Such a module is counted in each kernel's that needs it.
  if (none_of(M, isKernel) &&
      any_of(U.Companions, [&](const std::string &Path) {
        auto Other = expectedToOptional(Loader.load(Path));
        return Other && any_of(**Other, isKernel);
      }))
    return Error::success();
  if (Error Failure = Loader.complete(M, U.Companions))
    return Failure;

  DenseSet<const DIFile *> OfKernels;
  for (const Function &F : M)
    if (isKernel(F) && F.getSubprogram())
      OfKernels.insert(F.getSubprogram()->getFile());
  bool IsNumba = any_of(M.globals(), [](const GlobalVariable &Global) {
    return Global.getName().starts_with("_cudapy_");
  });
  LoadedModule P{M, IsNumba ? InputKind::Numba : InputKind::Ir, U.File,
                 [&](const DIFile &Source) {
                   std::string Path = pathOf(Source, U.File);
                   return OfKernels.contains(&Source) || !isInstalled(Path)
                              ? Path
                              : "";
                 }};
  // ptxas places the visible ones first.
  for (bool IsLocal : {false, true})
    for (GlobalVariable &Global : M.globals())
      if (Global.getAddressSpace() == ConstantSpace &&
          Global.hasLocalLinkage() == IsLocal)
        P.add(Global);
  bool LacksLines =
      OfKernels.empty() && any_of(M, isKernel) && !P.Variables.empty();
  P.describe(U.Command.Targets, Result);
  if (LacksLines)
    Result.Passes.back().Remark =
        "it has no line information, so its reads have no place";
  return Error::success();
}

UnitSummary readIr(const Unit &U) {
  UnitSummary Result{U.describe()};
  if (Error Failure = read(U, Result))
    Result.Gaps.push_back(gapAt(Gap::Failed, {}, toString(std::move(Failure))));
  return Result;
}

} // namespace cmem
