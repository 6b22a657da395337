//===- Toolkit.cpp - The CUDA toolkit whose headers are read --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/Toolkit.h"
#include "cmem/Config.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace cmem {

std::vector<Target> Toolkit::resolveTargets(const Flags &Command) const {
  std::vector<Target> Targets = Command.Targets;
  auto Add = [&](unsigned Arch) {
    if (none_of(Targets, [&](const Target &T) { return T.Arch == Arch; }))
      Targets.push_back({Arch});
  };
  unsigned Oldest = Major >= 13 ? 75 : 52;
  unsigned Newest = Major >= 13 || (Major == 12 && Minor >= 8) ? 121 : 90;
  if (StringRef(Command.TargetSet).starts_with("all"))
    for (unsigned Arch :
         {52, 60, 61, 70, 75, 80, 86, 87, 89, 90, 100, 120, 121})
      if (Arch >= Oldest && Arch <= Newest &&
          (Command.TargetSet == "all" || Arch % 10 == 0 || Arch == Oldest))
        Add(Arch);
  // There may be no GPU here, and results must not depend on one.
  if (Command.TargetSet == "native")
    Add(90);
  if (Targets.empty())
    Add(Command.Mode.Rules == Compiler::Clang ? 52 : Oldest);
  stable_sort(Targets,
              [](const Target &A, const Target &B) { return A.Arch < B.Arch; });
  return Targets;
}

Expected<Toolkit> openToolkit(StringRef Directory) {
  std::string Host = Triple(sys::getProcessTriple()).isAArch64()
                         ? "targets/sbsa-linux"
                         : "targets/x86_64-linux";
  for (StringRef Below : {StringRef("."), StringRef(Host)}) {
    std::string Root = canonicalPath(Below, absolutePath(Directory));
    auto Header = MemoryBuffer::getFile(Root + "/include/cuda_runtime_api.h");
    unsigned Version = 0;
    if (!Header || (*Header)
                       ->getBuffer()
                       .split("#define CUDART_VERSION")
                       .second.ltrim()
                       .take_while(isDigit)
                       .getAsInteger(10, Version))
      continue;
    for (StringRef Needed : {"crt/host_defines.h", "curand_mtgp32_kernel.h"})
      if (!sys::fs::exists(Root + "/include/" + Needed))
        return makeError("the CUDA toolkit in " + quote(Root) + " lacks " +
                         Needed +
                         "; Clang needs the headers of nvcc and cuRAND");
    return Toolkit{Root, Version / 1000, Version % 1000 / 10};
  }
  return makeError(quote(Directory) + " is not a CUDA toolkit: it has no " +
                   "include/cuda_runtime_api.h");
}

Expected<Toolkit> findToolkit(const Flags &Command, StringRef CompilerPath) {
  std::vector<std::string> Places = {Command.CudaPath};
  auto AddHomeOf = [&](StringRef Program) {
    if (sys::path::is_absolute(Program) &&
        sys::path::filename(Program).contains("nvcc"))
      Places.push_back(canonicalPath(Program) + "/../..");
  };
  AddHomeOf(CompilerPath);
  for (StringRef Name : {"CUDA_PATH", "CUDA_HOME", "CUDAToolkit_ROOT"})
    Places.push_back(sys::Process::GetEnv(Name).value_or(""));
  if (ErrorOr<std::string> Nvcc = sys::findProgramByName("nvcc"))
    AddHomeOf(*Nvcc);
  append_values(Places, sys::Process::GetEnv("CONDA_PREFIX").value_or(""),
                "/usr/local/cuda", "/opt/cuda", "/usr", config::CudaPath);
  for (const std::string &Place : Places) {
    if (Place.empty())
      continue;
    SmallString<128> Directory(Place);
    sys::path::remove_dots(Directory, /*remove_dot_dot=*/true);
    if (std::optional<Toolkit> Found =
            expectedToOptional(openToolkit(Directory)))
      return *Found;
  }
  return makeError("found no CUDA toolkit with the runtime's, nvcc's and "
                   "cuRAND's headers; name one with --cuda-path or CUDA_PATH");
}

} // namespace cmem
