//===- ParameterSize.cpp - cmem-parameter-size ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"
#include <map>

namespace cmem {

constexpr uint64_t LargeParameterBytes = 32764;
constexpr unsigned FirstLargeArch = 70, FirstLargeToolkit = 12010;

static uint64_t parameterLimitOf(const DevicePass &Pass) {
  return Pass.Targets.front().Arch >= FirstLargeArch &&
                 Pass.Toolkit >= FirstLargeToolkit
             ? LargeParameterBytes
             : SmallParameterBytes;
}

static void report(CheckContext &Context, const Signature &Kernel,
                   const DevicePass &Pass, unsigned Unit) {
  uint64_t Limit = parameterLimitOf(Pass);
  std::string Message = "the parameters of " + quote(Kernel.Name) + " take " +
                        counted(Kernel.Bytes, "byte") + ", " +
                        grouped(Kernel.Bytes - Limit) + " over the limit of " +
                        grouped(Limit);
  if (Limit == SmallParameterBytes)
    Message += Pass.Targets.front().Arch < FirstLargeArch
                   ? " on " + Pass.Targets.front().name()
                   : " before CUDA 12.1";
  Finding &F =
      Context.report(Severity::Error, Kernel.Where, Unit, nullptr, Message);
  F.Subject = Kernel.Name;
  F.Kernels = {{Kernel.Name}};
  for (const ParameterPart &Part : Kernel.Largest)
    F.Notes.push_back({Part.Where, Part.Description + " takes " +
                                       counted(Part.Bytes, "byte")});
  if (Kernel.Bytes - Kernel.Padding <= Limit)
    F.Notes.push_back(
        {Kernel.Where, "padding between the parameters takes " +
                           counted(Kernel.Padding, "byte") +
                           "; put those with the largest alignment first"});
  std::string Cure = "keep the large data in global memory and pass a 'const T "
                     "*__restrict__', or in a __constant__ variable";
  if (Kernel.Bytes <= LargeParameterBytes)
    Cure += "; from sm_70 and CUDA 12.1 the limit is " +
            grouped(LargeParameterBytes);
  F.Notes.push_back({Kernel.Where, Cure});
}

void checkParameterSize(CheckContext &Context) {
  for (auto [Unit, U] : llvm::enumerate(Context.Code.Units)) {
    // Its compiler has accepted it.
    if (U.isBuilt())
      continue;
    // Of a kernel's passes, the one that is furthest over speaks.
    std::map<StringRef, std::pair<const Signature *, const DevicePass *>> Worst;
    auto Excess = [](const Signature *Kernel, const DevicePass *Pass) {
      return Kernel->Bytes - std::min(Kernel->Bytes, parameterLimitOf(*Pass));
    };
    for (const DevicePass &Pass : U.Passes)
      for (const Signature &Kernel : Pass.Signatures)
        if (Excess(&Kernel, &Pass))
          if (auto &Known = Worst[Kernel.Symbol];
              !Known.first ||
              Excess(&Kernel, &Pass) > Excess(Known.first, Known.second))
            Known = {&Kernel, &Pass};
    for (auto [Kernel, Pass] : llvm::make_second_range(Worst))
      report(Context, *Kernel, *Pass, Unit);
  }
}

} // namespace cmem
