# Neither program links Clang. The first takes every object of the checks and the banks, and not
# the lane analysis, so it fails to link if one of them comes to need more.

add_executable(cmem-core-tests EXCLUDE_FROM_ALL BankTest.cpp FlagsTest.cpp SerializeTest.cpp)
target_link_libraries(cmem-core-tests PRIVATE
  -Wl,--whole-archive CMemChecks CMemBank CMemModel -Wl,--no-whole-archive CMemBuild
  GTest::gtest_main LLVM)

add_executable(cmem-lanes-tests EXCLUDE_FROM_ALL DomainTest.cpp PtxTest.cpp)
target_include_directories(cmem-lanes-tests PRIVATE "${PROJECT_SOURCE_DIR}/lib")
target_link_libraries(cmem-lanes-tests PRIVATE CMemLanes GTest::gtest_main LLVM)
