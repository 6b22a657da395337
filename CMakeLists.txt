cmake_minimum_required(VERSION 3.20)
project(CMemTidy VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A static analyser for CUDA constant memory")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" CMEM_IS_TOP_LEVEL)
option(CMEM_BUILD_TESTS "Add the check-cmem target" ${CMEM_IS_TOP_LEVEL})
option(CMEM_BUILD_FUZZERS "Build the libFuzzer targets; needs Clang" OFF)
option(CMEM_WERROR "Make compiler warnings errors" OFF)

if(CMEM_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()

include(cmake/Dependencies.cmake)
include(cmake/AddLibrary.cmake)

add_subdirectory(lib)
add_subdirectory(tools)
