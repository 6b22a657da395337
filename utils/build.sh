# shellcheck shell=bash
# Configures and builds in build/. CMEM_CMAKE_FLAGS holds further arguments for CMake.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build=$root/build
# shellcheck source=utils/dependencies.sh
source "$root/utils/dependencies.sh"

version() { sed -n 's/^project(CMemTidy VERSION \([0-9.]*\).*/\1/p' "$root/CMakeLists.txt"; }
wheel_platform() { echo "manylinux_2_28_$(uname -m)"; }
wheel_name() { echo "cmem_tidy-$(version)-py3-none-$(wheel_platform).whl"; }

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt" 2>/dev/null || true; }
is_configured() { [[ -e $build/build.ninja || -e $build/Makefile ]]; }

first_configure() {
  local flags=("-DCMAKE_PREFIX_PATH=$llvm" "-DCMEM_CUDA_PATH=$toolkit")
  has ninja && flags+=(-G Ninja)
  if [[ $llvm == "$conda_llvm" ]]; then
    local gnu=$llvm/bin/$conda_triple
    flags+=("-DCMAKE_C_COMPILER=$gnu-gcc" "-DCMAKE_CXX_COMPILER=$gnu-g++")
    [[ -d /usr/include/c++ ]] ||
      flags+=("-DCMEM_GCC_TOOLCHAIN=$llvm" "-DCMEM_SYSROOT=$llvm/$conda_triple/sysroot")
  fi
  say "building in $build with the LLVM in $llvm; this takes some minutes, once"
  rm -f "$build/CMakeCache.txt"
  cmake -S "$root" -B "$build" --log-level=WARNING "${flags[@]}" "$@"
}

# configure run|test
configure() {
  local known flags
  known=$(cached LLVM_DIR)
  provide_llvm "$1" "${known%/lib*/cmake/llvm}"
  provide_toolkit "$(cached CMEM_CUDA_PATH)"
  [[ $llvm == "$conda_llvm" ]] && PATH=$llvm/bin:$llvm/libexec/llvm:$PATH
  read -ra flags <<<"${CMEM_CMAKE_FLAGS:-}"
  if ! is_configured; then
    first_configure "${flags[@]}"
  elif [[ $1 == test || ${#flags[@]} != 0 || ! -d $(cached CMEM_CUDA_PATH) ]]; then
    cmake -S "$root" -B "$build" --log-level=WARNING "-DCMEM_CUDA_PATH=$toolkit" "${flags[@]}"
  fi
}

# build_targets TARGET...
build_targets() {
  cmake --build "$build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}
