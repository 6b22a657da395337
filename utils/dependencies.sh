# shellcheck shell=bash
# Finds LLVM 22, the build tools and a CUDA toolkit, and installs what is missing.
# shellcheck disable=SC2034  # The scripts that source this read its variables.

apt_packages=(g++ cmake ninja-build libclang-22-dev llvm-22-dev llvm-22-tools clang-tidy-22
  liblz4-dev libzstd-dev zlib1g-dev libgtest-dev python3 git)
conda_llvm_packages=(clangdev=22.1 llvmdev=22.1 gxx_linux-64=14 sysroot_linux-64=2.28 zlib lz4-c
  cmake ninja lit gtest python git)
conda_packaging_packages=("${conda_llvm_packages[@]}" lz4-c-static zstd-static
  scikit-build-core=1 python-build auditwheel=6 patchelf)
conda_cuda_packages=(cuda-cudart-dev cuda-nvcc-impl libcurand-dev cuda-cccl)

# Not inside the program's own cache, whose size is bounded.
environments=${XDG_CACHE_HOME:-$HOME/.cache}/cmem-tidy-environments
conda_llvm=$environments/llvm-22
conda_packaging=$environments/packaging
conda_triple=x86_64-conda-linux-gnu
conda_cuda_version=13.0
conda_cuda=$environments/cuda-$conda_cuda_version

say() { printf 'cmem-tidy: %s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null; }

# apt_install PACKAGE...: fails, having installed nothing, unless apt offers them all.
apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  has apt-get && has "${apt[0]}" || return 1
  say "about to install with apt: $*"
  # One unreachable source should not hide what the others offer.
  "${apt[@]}" update || true
  "${apt[@]}" install -y --no-install-recommends "$@"
}

# conda_install DIRECTORY PACKAGE...
conda_install() {
  local directory=$1 manager
  shift
  [[ -e $directory/.complete && $(<"$directory/.complete") == "$*" ]] && return
  manager=$(type -P micromamba || type -P mamba || type -P conda) || return 1
  say "about to install from conda-forge, into $directory: $*"
  rm -rf "$directory"
  "$manager" create -q -y -p "$directory" --override-channels -c conda-forge "$@" &&
    echo "$*" >"$directory/.complete"
}

# is_llvm PREFIX run|test: does it hold all that this goal needs?
is_llvm() {
  grep -qs 'define LLVM_VERSION_MAJOR 22$' "$1/include/llvm/Config/llvm-config.h" &&
    [[ -e $1/include/clang-tidy/ClangTidyCheck.h ]] || return 1
  [[ -e $1/include/lz4.h || -e /usr/include/lz4.h ]] || return 1
  [[ $2 == run ]] && return
  [[ -e $1/include/gtest/gtest.h || -e /usr/include/gtest/gtest.h ]] || return 1
  local PATH=$1/bin:$1/libexec/llvm:$PATH
  has FileCheck && has clang-tidy && has python3 && has git && { has lit || has lit-22; }
}

# find_llvm run|test [PREFIX...]: sets `llvm`.
find_llvm() {
  local goal=$1 config listed
  shift
  IFS=: read -ra listed <<<"${CMAKE_PREFIX_PATH:-}"
  for config in llvm-config-22 llvm-config; do
    has $config && listed+=("$($config --prefix)")
  done
  for llvm in "$@" "${listed[@]}" /usr/lib/llvm-22 /usr/lib64/llvm22 "$conda_llvm"; do
    if [[ $llvm == "$conda_llvm" ]]; then
      [[ -e $llvm/.complete && -e $llvm/include/lz4.h ]] && return
    elif is_llvm "$llvm" "$goal" && has "${CXX:-c++}" && has cmake; then
      { has ninja || has make; } && return
    fi
  done
  return 1
}

# provide_llvm run|test [PREFIX...]: sets `llvm`.
provide_llvm() {
  find_llvm "$@" && return
  { ((EUID == 0)) && apt_install "${apt_packages[@]}"; } ||
    conda_install "$conda_llvm" "${conda_llvm_packages[@]}" ||
    { ((EUID != 0)) && apt_install "${apt_packages[@]}"; } || true
  find_llvm "$@" && return
  say "LLVM 22 or a build tool is missing, and could not be installed. Put micromamba, mamba or" \
    "conda on PATH and run this again (it needs no root), or install: ${apt_packages[*]}"
  exit 2
}

# install_toolkit VERSION: into $environments/cuda-VERSION.
install_toolkit() {
  conda_install "$environments/cuda-$1" "cuda-version=$1" "${conda_cuda_packages[@]}"
}

# find_toolkit [DIRECTORY...]: sets `toolkit`. It looks where the program does.
find_toolkit() {
  local place nvcc
  nvcc=$(realpath -q "$(type -P nvcc)") || true
  for place in "${CUDA_PATH:-}" "${CUDA_HOME:-}" "${CUDAToolkit_ROOT:-}" "${nvcc%/*/*}" \
    "${CONDA_PREFIX:-}" /usr/local/cuda /opt/cuda /usr "$@"; do
    for toolkit in "$place" "$place"/targets/*-linux "$place"/cuda; do
      [[ $place && -e $toolkit/include/cuda_runtime_api.h &&
        -e $toolkit/include/crt/host_defines.h ]] && return
    done
  done
  return 1
}

# provide_toolkit [DIRECTORY...]: sets `toolkit`.
provide_toolkit() {
  find_toolkit "$@" && return
  [[ -e $conda_cuda/.complete ]] || say "found no CUDA toolkit; it comes under NVIDIA's licence"
  install_toolkit "$conda_cuda_version" && find_toolkit "$conda_cuda" && return
  say "the CUDA toolkit's headers are missing, and could not be installed. Set CUDA_PATH to a" \
    "toolkit, or put micromamba, mamba or conda on PATH and run this again."
  exit 2
}
