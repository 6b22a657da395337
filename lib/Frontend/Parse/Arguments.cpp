//===- Arguments.cpp - Clang's command line for a unit --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Frontend/Arguments.h"
#include "cmem/Build/HostCompiler.h"
#include "cmem/Config.h"
#include "cmem/Support/Files.h"
#include "clang/Basic/Cuda.h"
#include "clang/Basic/OffloadArch.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/VersionTuple.h"

using namespace llvm;

namespace cmem {

ArrayRef<BuiltinHeader> builtinHeaders() {
  static constexpr BuiltinHeader Headers[] = {
#include "cmem/BuiltinHeaders.inc"
  };
  return Headers;
}

const std::string &resourceDirectory() {
  static const std::string Directory = [] {
    std::string Installed =
        canonicalPath("../../lib/cmem-tidy/clang",
                      sys::fs::getMainExecutable(nullptr, nullptr));
    return sys::fs::exists(Installed) ? Installed : config::ResourceDirectory;
  }();
  return Directory;
}

/// The target itself if Clang knows it, or else the newest before it.
static std::string knownToClang(Target T) {
  constexpr unsigned Oldest = 35;
  while (T.Arch > Oldest &&
         !clang::IsNVIDIAOffloadArch(clang::StringToOffloadArch(T.name()))) {
    T.Arch -= T.Suffix.empty();
    T.Suffix.clear();
  }
  return T.Arch > Oldest ? T.name() : "sm_35";
}

/// The same for the toolkit. Given a version that it does not know, Clang falls
/// back on a way to launch that CUDA 9.2 removed.
static std::string knownToClang(const Toolkit &Kit) {
  llvm::VersionTuple Own(Kit.Major, Kit.Minor), Best;
  // Asked to name a later one, Clang may never return.
  for (int Next = 1; Next <= int(clang::CudaVersion::CUDA_130); ++Next) {
    llvm::VersionTuple Known;
    if (Known.tryParse(clang::CudaVersionToString(clang::CudaVersion(Next))) ||
        Known > Own)
      break;
    Best = Known;
  }
  return Best.getAsString();
}

/// Clang's own way to find a toolkit wants its programs too, and puts it behind
/// any other in /usr/include.
static void addToolkit(std::vector<std::string> &Args, const Toolkit &Kit,
                       StringRef HeaderDirectory) {
  std::string Headers = Kit.Root + "/include";
  if (Kit.isAtLeast(13, 1))
    append_values(Args, "-isystem", (HeaderDirectory + "/cccl").str());
  // In front of the C++ library, the C library's headers would break it.
  if (Kit.Root != "/usr")
    append_values(Args, "-isystem", Headers);
  if (!Kit.MathHeaders.empty())
    append_values(Args, "-isystem", Kit.MathHeaders);
}

/// The command's flags, with the toolkit where nvcc searches it: behind each
/// -I, and before each -isystem.
static void addSearchPath(std::vector<std::string> &Args, const Unit &U,
                          StringRef HeaderDirectory) {
  std::vector<std::string> Late, Last;
  bool NamesToolkit = false;
  for (ArrayRef<std::string> Rest = U.Command.Parser; !Rest.empty();) {
    const std::string &Flag = Rest.consume_front();
    StringRef Directory =
        Flag == "-I" || Flag == "-isystem" ? StringRef(Rest.front()) : "";
    // GCC searches a directory that is named both ways as a system one.
    if (Flag == "-isystem" && !NamesToolkit &&
        canonicalPath(Directory) == canonicalPath("include", U.Kit.Root)) {
      NamesToolkit = true;
      addToolkit(Late, U.Kit, HeaderDirectory);
    }
    // No toolkit may hide the chosen one, but another may hold cuDNN, say.
    if (!Directory.empty() &&
        (holdsToolkitHeaders(Directory) ||
         (Directory.consume_back("/cccl") && holdsToolkitHeaders(Directory))))
      append_values(Last, "-idirafter", Rest.consume_front());
    else if (Flag == "-isystem")
      append_values(Late, Flag, Rest.consume_front());
    else
      Args.push_back(Flag);
  }
  if (!NamesToolkit && U.Command.Mode.Rules == Compiler::Nvcc)
    addToolkit(Args, U.Kit, HeaderDirectory);
  append_range(Args, Late);
  if (!NamesToolkit && U.Command.Mode.Rules != Compiler::Nvcc)
    addToolkit(Args, U.Kit, HeaderDirectory);
  append_values(Args, "-isystem", U.Kit.Root + "/include/cccl");
  append_range(Args, Last);
}

static void addNvccDialect(std::vector<std::string> &Args, const Unit &U) {
  SmallVector<std::string> Architectures;
  for (const Target &T : U.Command.Targets)
    Architectures.push_back(utostr(uint64_t(T.Arch) * 10));
  Architectures.erase(unique(Architectures), Architectures.end());
  append_values(Args, "-D__CUDA_ARCH_LIST__=" + join(Architectures, ","),
                "-D__cmem_cuda_version=" + utostr(uint64_t(U.Kit.Major) * 1000 +
                                                  uint64_t(U.Kit.Minor) * 10),
                "-include", PreludeName.str(), "-fno-spell-checking",
                "-fheinous-gnu-extensions");
  if (U.Command.Mode.Relocatable)
    Args.emplace_back("-D__CUDACC_RDC__");
}

static std::vector<std::string> deviceMacros(const Target &For,
                                             const Toolkit &Kit) {
  std::vector<std::string> Macros = {"CUDA_DOUBLE_MATH_FUNCTIONS"};
  std::string Number = utostr(uint64_t(For.Arch) * 10);
  if (For.Suffix == "a")
    Macros.push_back("__CUDA_ARCH_FEAT_SM" + utostr(For.Arch) + "_ALL");
  if (For.Suffix == "a" && Kit.isAtLeast(12, 9))
    Macros.push_back("__CUDA_ARCH_SPECIFIC__=" + Number);
  if (!For.Suffix.empty() && Kit.isAtLeast(12, 9))
    Macros.push_back("__CUDA_ARCH_FAMILY_SPECIFIC__=" + Number);
  return Macros;
}

std::vector<std::string> clangArguments(const Unit &U, const Target &For,
                                        StringRef HeaderDirectory) {
  std::string Arch = knownToClang(For);
  std::vector<std::string> Args = {"-xcuda",
                                   "--cuda-path=" + U.Kit.Root,
                                   "--cuda-gpu-arch=" + Arch,
                                   "--no-cuda-version-check",
                                   "-Wno-unknown-cuda-version",
                                   "-nocudalib",
                                   "-nocudainc",
                                   "--cuda-feature=+ptx90",
                                   "-Xclang",
                                   "-target-sdk-version=" + knownToClang(U.Kit),
                                   "-Xclang",
                                   "-fcuda-allow-variadic-functions",
                                   "-isystem",
                                   HeaderDirectory.str()};
  // An archive takes the program away from the toolchain that built it.
  std::string GccHeaders = gccHeadersOf(U.Command);
  if (GccHeaders.empty() && sys::fs::exists(config::GccToolchain))
    append_values(Args, std::string("--gcc-toolchain=") + config::GccToolchain,
                  std::string("--sysroot=") + config::Sysroot);
  if (U.Command.Mode.Relocatable)
    Args.emplace_back("-fgpu-rdc");
  if (Arch != For.name())
    append_values(Args, "-Xarch_device", "-U__CUDA_ARCH__", "-Xarch_device",
                  "-D__CUDA_ARCH__=" + utostr(uint64_t(For.Arch) * 10));
  if (U.Command.Mode.Rules == Compiler::Nvcc) {
    addNvccDialect(Args, U);
    for (const std::string &Macro : deviceMacros(For, U.Kit))
      append_values(Args, "-Xarch_device", "-D" + Macro);
  } else {
    append_values(Args, "-include", "__clang_cuda_runtime_wrapper.h");
  }

  addSearchPath(Args, U, HeaderDirectory);
  if (U.Command.Mode.Rules == Compiler::Clang)
    append_values(Args, "-idirafter", (HeaderDirectory + "/fallback").str());
  else if (!GccHeaders.empty())
    append_values(Args, "-idirafter", GccHeaders);
  return Args;
}

} // namespace cmem
