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
  std::vector<unsigned> All = {75, 80, 86, 87, 89, 90};
  if (Major < 13)
    append_values(All, 50U, 52U, 53U, 60U, 61U, 62U, 70U, 72U);
  if (isAtLeast(12, 8))
    append_values(All, 100U, Major < 13 ? 101U : 110U, 120U);
  if (isAtLeast(12, 9))
    append_values(All, 103U, 121U);
  if (Major >= 13)
    All.push_back(88);
  if (StringRef(Command.TargetSet).starts_with("all"))
    for (unsigned Arch : All)
      if (Command.TargetSet == "all" || Arch % 10 == 0 ||
          (Major >= 13 && Arch == Oldest))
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

bool holdsToolkitHeaders(StringRef Directory) {
  return sys::fs::exists(Directory + "/cuda_runtime_api.h");
}

/// The HPC SDK has `cuda/VERSION` beside `math_libs/VERSION`.
static std::string findMathHeaders(const Toolkit &Kit) {
  if (sys::fs::exists(Kit.Root + "/include/curand_kernel.h"))
    return "";
  for (StringRef Up = Kit.Root; !Up.empty(); Up = sys::path::parent_path(Up))
    for (const std::string &Version : {Kit.version(), std::string(".")})
      if (std::string Headers =
              canonicalPath("math_libs/" + Version + "/include", Up);
          sys::fs::exists(Headers + "/curand_kernel.h"))
        return Headers;
  return "";
}

Expected<Toolkit> openToolkit(StringRef Directory) {
  std::string Host = Triple(sys::getProcessTriple()).isAArch64()
                         ? "targets/sbsa-linux"
                         : "targets/x86_64-linux";
  for (StringRef Below : {StringRef("."), StringRef(Host), StringRef("cuda")}) {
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
    if (!sys::fs::exists(Root + "/include/crt/host_defines.h"))
      return makeError("the CUDA toolkit in " + quote(Root) +
                       " lacks crt/host_defines.h, which comes with nvcc");
    Toolkit Kit{Root, Version / 1000, Version % 1000 / 10};
    Kit.MathHeaders = findMathHeaders(Kit);
    return Kit;
  }
  return makeError(quote(Directory) + " is not a CUDA toolkit: it has no " +
                   "include/cuda_runtime_api.h");
}

/// Tries the layouts of NVIDIA's installer and conda, of the HPC SDK, and of
/// Debian.
static Expected<Toolkit> toolkitOf(StringRef Program) {
  for (const std::string &Path : {canonicalPath(Program), Program.str()}) {
    StringRef Home = sys::path::parent_path(sys::path::parent_path(Path));
    for (StringRef Place : {".", "../cuda", "../.."})
      if (Place != "../.." || Home.ends_with("/nvidia-cuda-toolkit"))
        if (auto Kit =
                expectedToOptional(openToolkit(canonicalPath(Place, Home))))
          return *Kit;
  }
  return makeError("no headers were found beside " + quote(Program));
}

/// The virtual environment, conda environment or archive that holds the tool.
static std::string ownPrefix() {
  return canonicalPath("../..", sys::fs::getMainExecutable(nullptr, nullptr));
}

/// Where NVIDIA's packages put their headers in the tool's own environment.
static std::vector<std::string> placesIn(const std::string &Prefix) {
  std::vector<std::string> Sites = {Prefix + "/lib/cmem-tidy"};
  std::error_code Failure;
  for (sys::fs::directory_iterator Next(Prefix + "/lib", Failure), End;
       Next != End && !Failure; Next.increment(Failure))
    if (sys::path::filename(Next->path()).starts_with("python3"))
      append_values(Sites, Next->path() + "/site-packages",
                    Next->path() + "/dist-packages");
  std::vector<std::string> Places = {Prefix};
  for (const std::string &Site : Sites)
    Places.push_back(Site + "/nvidia/cu13");
  return Places;
}

/// Installs what the extra `cuda` of pyproject.toml does. With --target, it
/// suits any pip, and an installation that is no Python environment.
static std::string installCommand(const std::string &Prefix) {
  std::string Line = "pip install --target " + quote(Prefix + "/lib/cmem-tidy");
  for (StringRef Part : {"runtime", "crt", "cccl"})
    Line += (" 'nvidia-cuda-" + Part + ">=13,<13.3'").str();
  return Line;
}

/// A build may name its toolkit only by an include path.
static std::string includedToolkit(const Flags &Command) {
  for (const std::string &Path : Command.searchPath())
    if (holdsToolkitHeaders(Path) && sys::fs::exists(Path + "/crt"))
      return canonicalPath("..", Path);
  return "";
}

Expected<Toolkit> findToolkit(StringRef Given, const Flags &Command,
                              StringRef CompilerPath, std::vector<Gap> &Gaps) {
  std::optional<Toolkit> Chosen;
  if (!Given.empty())
    if (Error Failure = openToolkit(Given).moveInto(Chosen))
      return Failure;

  // Who named a toolkit that is not used, and why it is not.
  std::vector<std::pair<std::string, std::string>> Refused;
  auto Consider = [&](StringRef Namer, Expected<Toolkit> Named) {
    if (!Named)
      Refused.emplace_back(Namer, toString(Named.takeError()));
    else if (!Chosen)
      Chosen = *Named;
    else if (Named->version() != Chosen->version())
      Refused.emplace_back(Namer, "that is CUDA " + Named->version());
  };
  if (!Command.CudaPath.empty())
    Consider("the command", openToolkit(Command.CudaPath));
  // A database from another machine may name an nvcc that is not here.
  else if (CompilerPath.contains('/') && sys::fs::exists(CompilerPath) &&
           is_contained({"nvcc", "nvc++"}, sys::path::filename(CompilerPath)))
    Consider("the command", toolkitOf(CompilerPath));
  else if (std::string Root = includedToolkit(Command); !Root.empty())
    Consider("the command", openToolkit(Root));
  for (StringRef Name : {"CUDA_PATH", "CUDA_HOME", "CUDAToolkit_ROOT"}) {
    std::string Place = sys::Process::GetEnv(Name).value_or("");
    if (Place.empty() || !Given.empty())
      continue;
    Consider(Name, openToolkit(Place));
    if (Chosen)
      break;
  }

  if (ErrorOr<std::string> Nvcc = sys::findProgramByName("nvcc");
      Nvcc && !Chosen)
    Chosen = expectedToOptional(toolkitOf(*Nvcc));
  std::string Conda = sys::Process::GetEnv("CONDA_PREFIX").value_or("");
  auto Try = [&](ArrayRef<std::string> Places) {
    for (const std::string &Place : Places)
      if (!Chosen && !Place.empty())
        Chosen = expectedToOptional(openToolkit(Place));
  };
  // A whole toolkit comes first, since it has the libraries' headers too.
  Try({Conda, "/usr/local/cuda", "/opt/cuda", "/usr", config::CudaPath});
  if (!Chosen)
    Try(placesIn(ownPrefix()));
  if (!Chosen)
    return makeError(
        "found no CUDA toolkit with the runtime's and nvcc's headers" +
        (Refused.empty() ? "" : " (" + Refused.front().second + ")") +
        "; name one with --cuda-path or CUDA_PATH, or install the headers, "
        "under NVIDIA's licence, with: " +
        installCommand(ownPrefix()));
  for (const auto &[Namer, Why] : Refused)
    addGap(Gaps, {Gap::AssumedToolkit,
                  {},
                  "CUDA " + Chosen->version() + " in " + Chosen->Root +
                      ", not the toolkit that " + Namer + " names: " + Why,
                  Chosen->version() + " for " + Namer});
  return *Chosen;
}

} // namespace cmem
