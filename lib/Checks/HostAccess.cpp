//===- HostAccess.cpp - cmem-host-access ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Context.h"

namespace cmem {

static void checkUse(CheckContext &Context, unsigned Unit, const Variable &V,
                     const HostUse &Use) {
  std::string Name = quote(V.Name);
  auto Report = [&](const Twine &Message, const Twine &Cure) {
    Context.report(Severity::Warning, Use.Where, Unit, &V, Message)
        .Advice.push_back({V.Where, Cure.str()});
  };
  // The host's stand-in for a const variable has the initial value too.
  bool HasValue = V.Form.hasFixedValue();
  if (Use.What == HostUse::Read && !HasValue)
    Report("host code reads its own stand-in for " + Name +
               ", not the device's value",
           "copy it back with cudaMemcpyFromSymbol, or keep a table for the "
           "host and choose by __CUDA_ARCH__");
  else if (Use.What == HostUse::Write)
    Report("host code writes its own stand-in for " + Name +
               ", which kernels never see",
           "upload the value with cudaMemcpyToSymbol");
  else if (Use.What == HostUse::KernelArgument)
    Report("the kernel gets a host address for " + Name +
               ", not that of the device's variable",
           "name the variable in the kernel, or pass the address that "
           "cudaGetSymbolAddress gives");
  else if (Use.What == HostUse::CopyArgument &&
           StringRef(Use.Callee).contains_insensitive("alloc"))
    Report(Use.Callee + " sets the host's stand-in for " + Name +
               ", and kernels never see the pointer",
           "allocate into a host variable, and upload that with "
           "cudaMemcpyToSymbol");
  else if (Use.What == HostUse::CopyArgument && !HasValue)
    Report(Use.Callee + " gets a host address for " + Name +
               ", not that of the device's variable",
           "use cudaMemcpyToSymbol or cudaMemcpyFromSymbol");
}

void checkHostAccess(CheckContext &Context) {
  for (const auto &[Key, Group] : Context.Link.symbols())
    for (const Copy &C : Group)
      for (const HostUse *Use : Context.Link.hostUses(C))
        if (C.Var->isUsers())
          checkUse(Context, C.In.Unit, *C.Var, *Use);
}

} // namespace cmem
