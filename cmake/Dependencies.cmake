# Finds LLVM and Clang 22, LZ4, and the CUDA toolkit that the tool falls back on.

find_package(LLVM 22.1 CONFIG HINTS /usr/lib/llvm-22 /usr/lib64/llvm22)
if(NOT LLVM_FOUND)
  message(FATAL_ERROR "LLVM 22 was not found. Run utils/run, which installs it, "
                      "or set CMAKE_PREFIX_PATH to where it is.")
endif()
find_package(Clang CONFIG REQUIRED HINTS "${LLVM_LIBRARY_DIR}/cmake/clang")
find_package(Threads REQUIRED)

set(CMEM_CLANG_RESOURCE_DIR "${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
if(NOT EXISTS "${CMEM_CLANG_RESOURCE_DIR}/include/__clang_cuda_runtime_wrapper.h")
  message(FATAL_ERROR "Clang's own headers are not in ${CMEM_CLANG_RESOURCE_DIR}.")
endif()

# CUDA 13.2 needs a macro that the wrapper of Clang 22.1.0 lacks, so use a copy that has it.
set(wrapper __clang_cuda_runtime_wrapper.h)
file(READ "${CMEM_CLANG_RESOURCE_DIR}/include/${wrapper}" text)
if(NOT text MATCHES "_NV_RSQRT_SPECIFIER")
  string(REPLACE [[#include "cuda.h"]] [[
#if __GLIBC__ * 100 + __GLIBC_MINOR__ >= 242
#define _NV_RSQRT_SPECIFIER noexcept(true)
#else
#define _NV_RSQRT_SPECIFIER
#endif
#include "cuda.h"]] text "${text}")
  file(REAL_PATH "${CMEM_CLANG_RESOURCE_DIR}/include" original)
  # The tool does not take what lies in CMakeFiles for a project's source.
  set(CMEM_CLANG_RESOURCE_DIR "${PROJECT_BINARY_DIR}/CMakeFiles/clang")
  file(COPY "${original}/" DESTINATION "${CMEM_CLANG_RESOURCE_DIR}/include"
       PATTERN "${wrapper}" EXCLUDE)
  file(CONFIGURE OUTPUT "${CMEM_CLANG_RESOURCE_DIR}/include/${wrapper}" CONTENT "@text@" @ONLY)
endif()

# LLVM unpacks the zstd in a fatbin, but not its LZ4.
find_path(CMEM_LZ4_INCLUDE_DIR lz4.h REQUIRED)
if(CMEM_STATIC)
  find_library(CMEM_LZ4_ARCHIVE liblz4.a REQUIRED)
  set(CMEM_LZ4_LIBRARY "${CMEM_LZ4_ARCHIVE}")
else()
  find_library(CMEM_LZ4_LIBRARY lz4 REQUIRED)
endif()
add_library(CMemLz4 INTERFACE)
target_include_directories(CMemLz4 SYSTEM INTERFACE "${CMEM_LZ4_INCLUDE_DIR}")
target_link_libraries(CMemLz4 INTERFACE "${CMEM_LZ4_LIBRARY}")

# What cmem-tidy links in order to have Clang.
add_library(CMemClang INTERFACE)
if(CMEM_STATIC)
  find_library(CMEM_ZLIB_ARCHIVE libz.a REQUIRED)
  find_library(CMEM_ZSTD_ARCHIVE libzstd.a REQUIRED)
  # By file, since the imported targets of these archives bring in the shared LLVM.
  file(GLOB archives "${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a" "${LLVM_LIBRARY_DIR}/libLLVM*.a")
  if(NOT (archives MATCHES "/libclangSema\\.a" AND archives MATCHES "/libLLVMCore\\.a"))
    message(FATAL_ERROR "The static libraries of LLVM and Clang are not in ${LLVM_LIBRARY_DIR}.")
  endif()
  # Only code that --gc-sections drops names the static analyser, and Debian's needs Z3.
  list(FILTER archives EXCLUDE REGEX "/libclangStaticAnalyzer")
  target_link_libraries(CMemClang INTERFACE -Wl,--start-group ${archives} -Wl,--end-group
    "${CMEM_ZLIB_ARCHIVE}" "${CMEM_ZSTD_ARCHIVE}" Threads::Threads rt)
  target_link_options(CMemClang INTERFACE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
else()
  target_link_libraries(CMemClang INTERFACE clangTidy clang-cpp LLVM)
endif()

set(CMEM_CUDA_PATH "" CACHE PATH "The CUDA toolkit to use when no other is found at run time")
set(CMEM_GCC_TOOLCHAIN "" CACHE PATH "The GCC whose C++ headers are read, if the system has none")
set(CMEM_SYSROOT "" CACHE PATH "The C headers that go with CMEM_GCC_TOOLCHAIN")
