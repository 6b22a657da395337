cmake_minimum_required(VERSION 3.21)
project(CMemTidy VERSION 0.3.0 LANGUAGES C CXX
        DESCRIPTION "A static analyser for CUDA constant memory")

option(CMEM_BUILD_TESTS "Add the check-cmem target" ${PROJECT_IS_TOP_LEVEL})
option(CMEM_BUILD_FUZZERS "Build the libFuzzer targets; needs Clang" OFF)
option(CMEM_STATIC "Link every library but glibc into cmem-tidy" OFF)
option(CMEM_UNITY_BUILD "Compile each folder as one translation unit" ON)
option(CMEM_WERROR "Make compiler warnings errors" OFF)

# Inside another project, stay out of its database, its default build and its choice of standard.
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
if(NOT PROJECT_IS_TOP_LEVEL)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
  set(CMAKE_CXX_STANDARD 17)
  # A parent with no build type should not get a slow tool.
  add_compile_options($<$<CONFIG:>:-O2>)
elseif(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Dependencies.cmake)
include(cmake/AddLibrary.cmake)
include(cmake/CMemTidyCheck.cmake)

add_subdirectory(lib)
add_subdirectory(tools)
add_library(CMemTidy::CMemTidyPlugin ALIAS CMemTidyPlugin)
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Install.cmake)
endif()
if(CMEM_BUILD_TESTS)
  add_subdirectory(test)
endif()
