# The first program takes every object of the checks and the banks, and not the front end, so it
# fails to link if one of them comes to need more.

add_executable(cmem-core-tests EXCLUDE_FROM_ALL
  BankTest.cpp BaselineTest.cpp FilesTest.cpp FixTest.cpp FlagsTest.cpp LinkTest.cpp
  SerializeTest.cpp)
target_include_directories(cmem-core-tests PRIVATE "${PROJECT_SOURCE_DIR}/lib")
target_link_libraries(cmem-core-tests PRIVATE
  -Wl,--whole-archive CMemChecks CMemBank CMemModel -Wl,--no-whole-archive
  CMemBaseline CMemReport CMemFix GTest::gtest_main clangTidy clang-cpp LLVM)

add_executable(cmem-lanes-tests EXCLUDE_FROM_ALL CudaApiTest.cpp DomainTest.cpp PtxTest.cpp)
target_include_directories(cmem-lanes-tests PRIVATE "${PROJECT_SOURCE_DIR}/lib")
target_link_libraries(cmem-lanes-tests PRIVATE CMemFrontend GTest::gtest_main clangTidy clang-cpp LLVM)
find_path(CMEM_CUDA_INCLUDE cuda_runtime_api.h HINTS "${CMEM_CUDA_PATH}" /usr/local/cuda
          PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include)
target_compile_definitions(cmem-lanes-tests PRIVATE CUDA_INCLUDE="${CMEM_CUDA_INCLUDE}")

set_target_properties(cmem-core-tests cmem-lanes-tests PROPERTIES UNITY_BUILD ${CMEM_UNITY_BUILD})
