//===- HeaderFinder.cpp - Headers that the flags do not find --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Build/HeaderFinder.h"
#include "cmem/Build/SourceTree.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cmem {

/// Past this, a root is no checkout, and is not searched.
constexpr size_t MaxSearchedFiles = 500'000;

std::optional<StringRef> HeaderFinder::nearest(StringRef Ending,
                                               bool IgnoresCase,
                                               StringRef Includer,
                                               StringRef UnitFile) const {
  if (!Files) {
    Files.emplace();
    for (const std::string &Root : Roots)
      if (auto Below = expectedToOptional(listFiles(Root, MaxSearchedFiles)))
        append_range(*Files, *Below);
  }
  // Beside the unit, or else with most directories in common with the includer
  // and with the unit, and then fewest of its own.
  auto Closeness = [&](StringRef File) {
    StringRef Directory = File.drop_back(Ending.size());
    auto Common =
        [&, Path = File.take_front(Directory.size() + 1)](StringRef Other) {
          return Other.take_front(mismatch(Other, Path).first - Other.begin())
              .count('/');
        };
    return std::tuple(Directory == sys::path::parent_path(UnitFile),
                      Common(Includer), Common(UnitFile),
                      -int64_t(Directory.count('/')));
  };
  std::optional<StringRef> Best;
  for (StringRef File : *Files)
    if ((IgnoresCase ? File.ends_with_insensitive(Ending)
                     : File.ends_with(Ending)) &&
        (!Best || Closeness(File) > Closeness(*Best)))
      Best = File;
  return Best;
}

/// CUDA 12 and 13 dropped these. The runtime's header has what they declared.
static bool wasDropped(StringRef Name) {
  return is_contained({"cuda_surface_types.h", "cuda_texture_types.h",
                       "surface_functions.h", "texture_fetch_functions.h",
                       "sm_11_atomic_functions.h", "sm_12_atomic_functions.h",
                       "sm_13_double_functions.h", "math_functions_dbl_ptx3.h",
                       "device_double_functions.hpp", "device_functions.hpp",
                       "device_functions_decls.h", "math_functions.hpp"},
                      Name);
}

HeaderSearch HeaderFinder::find(StringRef Spelling, StringRef Includer,
                                StringRef UnitFile,
                                StringRef ToolkitRoot) const {
  HeaderSearch Result{Spelling.str(), Includer.str()};
  if (isOff())
    return Result;
  if (auto Exact = nearest(("/" + Spelling).str(), false, Includer, UnitFile)) {
    Result.Directory = Exact->drop_back(Spelling.size() + 1);
    return Result;
  }

  SmallString<128> Path(Spelling);
  replace(Path, '\\', '/');
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  // Another machine's path says nothing before its last include directory.
  StringRef Name = Path;
  if (Name.starts_with("/") || Name.substr(1).starts_with(":/")) {
    size_t At = Name.rfind_insensitive("/include/");
    Name = At == Name.npos ? sys::path::filename(Name)
                           : Name.drop_front(At + strlen("/include/"));
  }
  auto InToolkit = [&](const std::string &Own) {
    for (StringRef Below : {"", "cccl/", "nvtx3/"})
      if (std::string File = (ToolkitRoot + "/include/" + Below + Own).str();
          sys::fs::is_regular_file(File))
        return std::optional(((Below == "cccl/" ? "" : Below) + Own).str());
    return wasDropped(Own) ? std::optional<std::string>("cuda_runtime.h")
                           : std::nullopt;
  };
  std::string Beside = canonicalPath(Name, sys::path::parent_path(Includer));
  while (Name.consume_front("../"))
    continue;
  for (const std::string &Ending : {Beside, ("/" + Name).str()})
    if (auto Own = nearest(Ending, true, Includer, UnitFile);
        Own && !Result.File)
      Result.File = *Own;
  for (const std::string &Own : {Name.str(), Name.lower()})
    if (!Result.File)
      Result.File = InToolkit(Own);
  return Result;
}

std::string cureForHeader(StringRef Spelling) {
  // By the start of the header's name: a library, and Debian's package.
  constexpr std::array<StringRef, 3> Libraries[] = {
      {"boost/", "Boost", "libboost-dev"},
      {"eigen/", "Eigen", "libeigen3-dev"},
      {"fftw3", "FFTW", "libfftw3-dev"},
      {"fmt/", "fmt", "libfmt-dev"},
      {"gl/glew", "GLEW", "libglew-dev"},
      {"gl/", "OpenGL and GLUT", "freeglut3-dev"},
      {"glfw/", "GLFW", "libglfw3-dev"},
      {"glm/", "glm", "libglm-dev"},
      {"gtest/", "GoogleTest", "libgtest-dev"},
      {"hdf5", "HDF5", "libhdf5-dev"},
      {"mpi.h", "MPI", "libopenmpi-dev"},
      {"opencv", "OpenCV", "libopencv-dev"},
      {"openssl/", "OpenSSL", "libssl-dev"},
      {"pybind11/", "pybind11", "pybind11-dev"},
      {"python.h", "Python's headers", "python3-dev"},
      {"torch/", "PyTorch", "libtorch-dev"},
      {"aten/", "PyTorch", "libtorch-dev"}};
  for (auto [Start, Name, Package] : Libraries)
    if (Spelling.starts_with_insensitive(Start))
      return ("install " + Name + " (apt: " + Package +
              "), and name its headers with --extra-arg=-IDIR")
          .str();
  if (Spelling.starts_with("helper_"))
    return "get NVIDIA's cuda-samples, and add "
           "--extra-arg=-Icuda-samples/Common";
  return "install or generate " + quote(Spelling) +
         ", and name its directory with --extra-arg=-IDIR";
}

} // namespace cmem
