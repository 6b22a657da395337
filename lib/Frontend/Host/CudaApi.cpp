//===- CudaApi.cpp - The functions of CUDA's APIs that matter here --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CudaApi.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/GlobPattern.h"

namespace cmem {

// What each one orders was measured, or is as CUDA's reference says;
// docs/checks/cmem-upload-order.md has the rules.
ArrayRef<CudaFunction> allCudaFunctions() {
  using F = CudaFunction;
  using S = Step;
  constexpr F::Effect ChangesGraph{S::Touch, "0"}, AddsNode{S::Touch, "1"};
  static constexpr F Functions[] = {
      {"cudaMemcpyToSymbol", F::Upload, {{S::Transfer, "+12k"}}},
      {"cudaMemcpyToSymbolAsync", F::Upload, {{S::TransferAsync, "+12ks"}}},
      {"cudaGraphAddMemcpyNodeToSymbol", F::Upload, {AddsNode}},
      {"cudaGraphMemcpyNodeSetParamsToSymbol", F::Upload, {ChangesGraph}},
      {"cudaGraphExecMemcpyNodeSetParamsToSymbol", F::Upload, {ChangesGraph}},
      {"cudaMemcpyFromSymbol", F::Download, {{S::Transfer, "012k"}}},
      {"cudaMemcpyFromSymbolAsync", F::Download, {{S::TransferAsync, "012ks"}}},
      {"cudaGraphAddMemcpyNodeFromSymbol", F::Download, {AddsNode}},
      {"cudaGraphMemcpyNodeSetParamsFromSymbol", F::Download, {ChangesGraph}},
      {"cudaGraphExecMemcpyNodeSetParamsFromSymbol",
       F::Download,
       {ChangesGraph}},
      {"cudaGetSymbolAddress", F::SymbolAddress, {{S::FindSymbol, "01"}}},
      {"cudaGetSymbolSize", F::SymbolSize},
      {"cuModuleGetGlobal", F::Lookup},
      {"cuLibraryGetGlobal", F::Lookup},
      {"cudaLibraryGetGlobal", F::Lookup},
      {"cudaLaunchKernel", F::Launch, {{S::Launch, "0s"}}},
      {"cudaLaunchCooperativeKernel", F::Launch, {{S::Launch, "0s"}}},
      {"cudaLaunchKernelEx", F::ConfiguredLaunch, {{S::Launch, "1c"}}},
      {"cudaLaunchKernelExC", F::ConfiguredLaunchByArray, {{S::Launch, "1c"}}},
      {"cudaGraphAddKernelNode", F::KernelNode, {AddsNode}},
      {"cudaGraphKernelNodeSetParams", F::KernelNode, {ChangesGraph}},
      {"cudaGraphExecKernelNodeSetParams", F::KernelNode, {ChangesGraph}},

      // Copies. The driver's names say their kind.
      {"cudaMemcpy", F::Other, {{S::Transfer, "012k"}}},
      {"cudaMemcpyAsync", F::Other, {{S::TransferAsync, "012ks"}}},
      {"cudaMemset cudaMemsetAsync", F::Other, {{S::TransferAsync, "012Bs"}}},
      {"cudaMemcpy2D", F::Other, {{S::Transfer, "02?k"}}},
      {"cudaMemcpy2DAsync", F::Other, {{S::TransferAsync, "02?ks"}}},
      {"cuMemcpyHtoD", F::Other, {{S::Transfer, "012B"}}},
      {"cuMemcpyDtoH", F::Other, {{S::Transfer, "012C"}}},
      {"cuMemcpyDtoD", F::Other, {{S::Transfer, "012D"}}},
      {"cuMemcpyHtoDAsync", F::Other, {{S::TransferAsync, "012Bs"}}},
      {"cuMemcpyDtoHAsync", F::Other, {{S::TransferAsync, "012Cs"}}},
      {"cuMemcpyDtoDAsync", F::Other, {{S::TransferAsync, "012Ds"}}},
      {"cu{da,}Malloc*Async cuMemAlloc*Async",
       F::Other,
       {{S::Enqueue, "s"}, {S::Fresh, "0"}}},
      {"cu{da,}{Mem,Free,Stream,Signal,Wait}*Async cu{da,}Memset* "
       "cu{da,}LaunchHostFunc "
       "cuLaunch{,Cooperative}Kernel cuLaunch{,Grid,GridAsync} "
       "cu{da,}StreamAddCallback "
       "cuStream{Wait,Write}Value* cudaGraphUpload "
       "cudaGraphics{Map,Unmap}Resources",
       F::Other,
       {{S::Enqueue, "s"}}},
      {"cu{da,}Memcpy*", F::Other, {{S::WaitForStream, "s"}}},

      // Waits.
      {"cu{da,}Stream{Synchronize,Query}", F::Other, {{S::WaitForStream, "0"}}},
      {"cu{da,}Event{Synchronize,Query}", F::Other, {{S::WaitForEvent, "0"}}},
      {"cudaFreeHost cuMemFreeHost",
       F::Other,
       {{S::WaitForDevice, ""}, {S::Free, "0"}}},
      {"cuda{Device,Thread,ExecutionCtx}Synchronize cuCtxSynchronize cudaFree* "
       "cuMemFree cudaHostUnregister cuMemHostUnregister cudaDeviceReset "
       "cudaThreadExit "
       "cuda{Device,Thread}Set{Limit,CacheConfig,SharedMemConfig} "
       "cudaLibraryUnload",
       F::Other,
       {{S::WaitForDevice, "0"}}},
      // These order streams that the call does not show.
      {"cu{daExecution,,Green}Ctx{Record,Wait}Event cuLaunchKernelEx "
       "cu{da,}LaunchCooperativeKernelMultiDevice",
       F::Other,
       {{S::Unseen, ""}}},

      // Streams, events, devices and memory.
      {"cudaStreamCreate{,WithFlags,WithPriority} "
       "cuStreamCreate{,WithPriority}",
       F::Other,
       {{S::MakeStream, "01"}}},
      {"cu{da,}EventRecord*", F::Other, {{S::Record, "01"}}},
      {"cu{da,}StreamWaitEvent", F::Other, {{S::FollowEvent, "01"}}},
      {"cudaMallocHost cudaHostAlloc cuMemAllocHost cuMemHostAlloc",
       F::Other,
       {{S::Fresh, "0"}, {S::Pin, "*"}}},
      {"cudaHostRegister cuMemHostRegister", F::Other, {{S::Pin, "0"}}},
      {"cu{da,}EventCreate*", F::Other, {{S::MakeStream, "0A"}}},
      {"cudaMalloc* cuMemAlloc* cudaGraph{Create,Clone}",
       F::Other,
       {{S::Fresh, "0"}}},
      {"cudaSetDevice", F::Other, {{S::SetDevice, "0"}}},
      {"cudaGetDevice", F::Other, {{S::GetDevice, "0"}}},

      // Graphs.
      {"cu{da,}StreamBeginCapture*", F::Other, {{S::BeginCapture, "0"}}},
      {"cu{da,}StreamEndCapture", F::Other, {{S::EndCapture, "01"}}},
      {"cu{da,}GraphLaunch", F::Other, {{S::LaunchGraph, "01"}}},
      {"cu{da,}GraphInstantiate*", F::Other, {{S::Store, "01I"}}},
      {"cu{da,}Graph*{Set,Update,Dependencies}*", F::Other, {ChangesGraph}},
      {"cu{da,}GraphAdd*", F::Other, {AddsNode}},

      // Queries, settings and handles.
      {"cuda*{Get,Set,Create,Destroy}* cuda{Graph,Func,Occupancy,Ipc,Library,"
       "Logs,Import,MemPool,UserObject,Profiler,Bind,Unbind,Device,DevResource,"
       "DevSmResource}* "
       "cuda{ChooseDevice,InitDevice,MemAdvise,PeekAtLastError,"
       "EventElapsedTime,"
       "CtxResetPersistingL2Cache,StreamCopyAttributes,StreamIsCapturing,"
       "StreamUpdateCaptureDependencies,ThreadExchangeStreamCaptureMode} "
       "cu{Get,DeviceGet,Func,Occupancy,ModuleGet,MemGet,MemHostGet}* cuInit "
       "cu{Stream,Event}Destroy",
       F::Other},
  };
  return Functions;
}

/// Without the version, or the suffix for the per-thread default stream, that a
/// macro has added.
static StringRef plainName(StringRef Name) {
  for (StringRef Suffix : {"_ptsz", "_ptds", "_v2", "_v3"})
    Name.consume_back(Suffix);
  return Name;
}

const CudaFunction *findRow(StringRef Name) {
  static const auto Patterns = [] {
    std::vector<std::pair<llvm::GlobPattern, const CudaFunction *>> All;
    for (const CudaFunction &Row : allCudaFunctions())
      for (StringRef Glob : llvm::split(Row.Name, ' '))
        All.emplace_back(cantFail(llvm::GlobPattern::create(Glob, SIZE_MAX)),
                         &Row);
    return All;
  }();
  for (const auto &[Pattern, Row] : Patterns)
    if (Pattern.match(plainName(Name)))
      return Row;
  return nullptr;
}

const clang::Expr *argumentNamed(const clang::CallExpr *Call, StringRef Name) {
  for (auto [Parameter, Argument] :
       llvm::zip(Call->getDirectCallee()->parameters(), Call->arguments()))
    if (Parameter->getName() == Name)
      return Argument;
  return nullptr;
}

const CudaFunction *findCudaFunction(StringRef Name) {
  Name = plainName(Name);
  const CudaFunction *Found =
      llvm::find_if(allCudaFunctions(), [&](const CudaFunction &F) {
        return F.What != CudaFunction::Other && F.Name == Name;
      });
  return Found == allCudaFunctions().end() ? nullptr : Found;
}

const CudaFunction *findCudaFunction(const clang::CallExpr *Call) {
  const clang::FunctionDecl *F = Call->getDirectCallee();
  if (!F || !F->getIdentifier() || !F->getName().starts_with("cu") ||
      !F->getDeclContext()->getRedeclContext()->isTranslationUnit() ||
      !F->getASTContext().getSourceManager().isInSystemHeader(F->getLocation()))
    return nullptr;
  return findCudaFunction(F->getName());
}

} // namespace cmem
