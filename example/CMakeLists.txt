cmake_minimum_required(VERSION 3.20)
set(CMAKE_CUDA_ARCHITECTURES 90 CACHE STRING "The GPUs to build for")
project(Solver LANGUAGES CXX CUDA)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_executable(solver src/main.cu src/source.cu src/stencil.cu src/update.cu)
target_include_directories(solver PRIVATE include)
set_target_properties(solver PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

# With cmem-tidy installed: cmake --build build --target check-constants
find_package(CMemTidy QUIET)
if(COMMAND cmem_tidy_add_check)
  cmem_tidy_add_check(check-constants)
endif()
