//===- Runtime.cpp - Calls of CUDA's runtime as steps ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// A function that is in no table here may wait for anything. What each one
/// orders was measured; docs/checks/cmem-upload-order.md has the rules.
///
//===----------------------------------------------------------------------===//

#include "Calls.h"
#include "Frontend/Host/CudaApi.h"

using namespace clang;

namespace cmem::flow {
namespace {

struct Rule {
  /// Without "cuda", and separated by spaces.
  StringRef Functions;
  Step::Kind What;
  /// For each argument of the step, the index of the call's, or 's' for its
  /// stream. One that the call lacks is zero.
  StringRef Arguments;
};

constexpr Rule Rules[] = {
    {"Memcpy", Step::Transfer, "0123"},
    {"MemcpyAsync", Step::TransferAsync, "0123s"},
    {"Memset MemsetAsync MallocAsync FreeAsync MemPrefetchAsync", Step::Enqueue,
     "s"},
    {"StreamSynchronize StreamQuery", Step::WaitForStream, "0"},
    {"EventSynchronize EventQuery", Step::WaitForEvent, "0"},
    {"DeviceSynchronize ThreadSynchronize FreeHost", Step::WaitForDevice, ""},
    {"StreamCreate StreamCreateWithFlags StreamCreateWithPriority",
     Step::MakeStream, "01"},
    {"EventCreate EventCreateWithFlags Malloc MallocManaged MallocPitch "
     "MallocAsync MallocHost HostAlloc",
     Step::Fresh, "0"},
    {"EventRecord EventRecordWithFlags", Step::Record, "01"},
    {"StreamWaitEvent", Step::FollowEvent, "01"},
    {"HostRegister", Step::Pin, "0"},
    {"FreeHost", Step::Free, "0"},
    {"SetDevice", Step::SetDevice, "0"},
    {"GetDevice", Step::GetDevice, "0"},
    {"StreamBeginCapture", Step::BeginCapture, "0"},
    {"StreamEndCapture", Step::EndCapture, "01"},
    {"GraphLaunch", Step::LaunchGraph, "01"}};

constexpr StringRef HarmlessPrefixes[] = {
    "Get",           "Peek",         "Func",          "Occupancy",
    "DeviceGet",     "MemGetInfo",   "StreamDestroy", "StreamGet",
    "EventDestroy",  "EventElapsed", "GraphDestroy",  "GraphExecDestroy",
    "CreateChannel", "Profiler"};

} // namespace

/// Null if the function has no such parameter.
static const Expr *streamOf(const CallExpr *Call) {
  for (const Expr *Argument :
       llvm::reverse(ArrayRef(Call->getArgs(), Call->getNumArgs())))
    if (isStream(Argument->getType()))
      return Argument;
  return nullptr;
}

/// The calls that no row can describe.
static std::vector<Step> specialSteps(const CallExpr *Call, StringRef Name,
                                      function_ref<Term(char)> Given) {
  Term Pointer = literal(sizeof(void *));
  // An offset that is not a literal zero may choose a slot.
  auto Within = [&](char Symbol) {
    Term Offset = Given('3');
    return Offset.What == Term::Literal && !Offset.Number
               ? Given(Symbol)
               : plus(Given(Symbol), Term());
  };
  if (Name.consume_front("MemcpyToSymbol"))
    return {{Name.empty() ? Step::Transfer : Step::TransferAsync,
             {Within('0'), Given('1'), Given('2'), Given('4'), Given('s')}}};
  if (Name.consume_front("MemcpyFromSymbol"))
    return {{Name.empty() ? Step::Transfer : Step::TransferAsync,
             {Given('0'), Given('1'), Given('2'), Given('4'), Given('s')}}};
  if (Name == "MallocHost" || Name == "HostAlloc")
    return {{Step::Pin, {load(Given('0'))}}};
  if (Name == "GetSymbolAddress" || Name.starts_with("GraphInstantiate"))
    return {{Step::Store, {Given('0'), Given('1'), Pointer}}};
  // A program that asks is meant for several.
  if (Name == "GetDeviceCount")
    return {{Step::Store, {Given('0'), literal(2), literal(sizeof(int))}}};
  if (Name == "LaunchKernel" || Name == "LaunchCooperativeKernel")
    return {{Step::Launch, {Given('0'), Given('s')}}};
  if (Name.starts_with("Graph") && Call->getNumArgs() &&
      (Name.contains("Update") || Name.contains("SetParams")))
    return {{Step::Touch, {Given('0')}}};
  if (Name == "Free")
    return {
        {Given('0').What == Term::Literal ? Step::Free : Step::WaitForDevice,
         {Given('0')}}};
  return {};
}

void addRuntimeCall(const CallExpr *Call, const Location &Where, Terms &Values,
                    std::vector<Step> &Into) {
  if (const auto *Chevrons = dyn_cast<CUDAKernelCallExpr>(Call)) {
    const CallExpr *Config = Chevrons->getConfig();
    Into.push_back(
        {Step::Launch,
         {Values.of(Call->getCallee()), Config && Config->getNumArgs() == 4
                                            ? Values.of(Config->getArg(3))
                                            : Term()},
         Where});
    return;
  }
  StringRef Name = plainCudaName(Call->getDirectCallee()->getName());
  bool IsRuntime = Name.consume_front("cuda");
  auto Given = [&](char Code) {
    const Expr *E = Code == 's' ? streamOf(Call)
                    : unsigned(Code - '0') < Call->getNumArgs()
                        ? Call->getArg(Code - '0')
                        : nullptr;
    return E ? Values.of(E) : literal(0);
  };
  size_t First = Into.size();
  for (const Rule &Row : Rules) {
    if (!IsRuntime ||
        !llvm::is_contained(llvm::split(Row.Functions, ' '), Name))
      continue;
    Step &Added = Into.emplace_back(Step{Row.What});
    llvm::transform(Row.Arguments, std::back_inserter(Added.Arguments), Given);
  }
  if (IsRuntime)
    llvm::append_range(Into, specialSteps(Call, Name, Given));
  for (Step &Each : llvm::drop_begin(Into, First))
    if (Each.What == Step::Transfer || Each.What == Step::TransferAsync ||
        Each.What == Step::Launch || Each.What == Step::BeginCapture ||
        Each.What == Step::LaunchGraph || Each.What == Step::SetDevice)
      Each.Where = Where;
  if (Into.size() == First &&
      (!IsRuntime || llvm::none_of(HarmlessPrefixes, [&](StringRef Prefix) {
        return Name.starts_with(Prefix);
      })))
    Into.push_back({Step::Unseen});
  // The order that matters is that of a run in which no call fails.
  if (Call->getType()->isEnumeralType())
    Into.push_back(
        {Step::Store, {Values.slotOf(Call), literal(0), literal(sizeof(int))}});
}

} // namespace cmem::flow
