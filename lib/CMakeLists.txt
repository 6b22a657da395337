configure_file(../include/cmem/Config.h.in "${PROJECT_BINARY_DIR}/include/cmem/Config.h")

# The headers that the tool supplies to CUDA code are part of the program.
set(builtin_headers "")
foreach(name nvcc_prelude.h nvcc_functions.h cmem_cuda11.h cmem_opencv.h omp.h
             cccl/cuda/std/string_view fallback/curand_mtgp32_kernel.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "Frontend/Parse/Headers/${name}")
  file(READ "Frontend/Parse/Headers/${name}" text)
  string(APPEND builtin_headers "{\"${name}\", R\"header(${text})header\"},\n")
endforeach()
# Clang's wrapper, less the two headers that nvcc does not include, and with no name that a
# project's own header could take.
file(READ "${CMEM_CLANG_RESOURCE_DIR}/include/__clang_cuda_runtime_wrapper.h" text)
string(REGEX REPLACE "#include \"(cuda|curand_mtgp32_kernel).h\"" "" text "${text}")
string(REGEX REPLACE "#include \"(host_[a-z]+.h)\"" "#include <crt/\\1>" text "${text}")
string(APPEND builtin_headers "{\"nvcc_runtime.h\", R\"header(${text})header\"},\n")
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/include/cmem/BuiltinHeaders.inc"
     CONTENT "@builtin_headers@" @ONLY)

cmem_add_library(Support)
# Before glibc 2.34, pthread_sigmask is in a library of its own.
target_link_libraries(CMemSupport PRIVATE Threads::Threads)
cmem_add_library(Model USES Support)
cmem_add_library(Binary USES Model)
target_link_libraries(CMemBinary PRIVATE CMemLz4)
cmem_add_library(Build USES Binary)
cmem_add_library(Lanes PARTS Domain Interpreter NVPTX Parameters Slicer Workload USES Model)
cmem_add_library(Link USES Model)
cmem_add_library(Bank USES Link)
cmem_add_library(Frontend PARTS Device Flow Host IR OpenCL Parse Scan USES Bank Build Lanes)
# Apart from the rest of Link/, since it reads source with Clang's lexer.
cmem_add_library(Link/Survey USES Frontend)
cmem_add_library(Cost USES Link)
cmem_add_library(Races USES Link)
cmem_add_library(Checks USES Bank Races)
cmem_add_library(Fix USES Checks)
cmem_add_library(Store USES Build)
cmem_add_library(Report USES Build Checks)
cmem_add_library(Baseline USES Report)
cmem_add_library(Driver USES Baseline Cost Fix LinkSurvey Store)
