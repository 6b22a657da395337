# Compiler settings, and the function that declares each folder under lib/.

add_library(CMemSettings INTERFACE)
target_compile_features(CMemSettings INTERFACE cxx_std_17)
target_include_directories(CMemSettings INTERFACE
  "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include")
target_include_directories(CMemSettings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})
target_compile_options(CMemSettings INTERFACE
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers -fno-exceptions
  # GCC reports these in LLVM's headers once they are inlined.
  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-nonnull -Wno-stringop-overread>
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
  $<$<BOOL:${CMEM_WERROR}>:-Werror>)

# The time goes into Clang, not into this code, and -O3 doubles the build.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# cmem_add_library(<folder> [PARTS <subfolder>...] [USES <library>...])
#
# None links to LLVM: the plugin must take it from the clang-tidy that loads it.
function(cmem_add_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "PARTS;USES")
  string(REPLACE "/" "" name "CMem${folder}")
  list(TRANSFORM ARG_PARTS PREPEND "${folder}/")
  list(TRANSFORM ARG_USES PREPEND CMem)
  add_library(${name} STATIC)
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/lib")
  target_link_libraries(${name} PUBLIC CMemSettings ${ARG_USES})
  # Most of a file's time goes into LLVM's headers, which a folder's files then read once.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${CMEM_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  foreach(directory ${folder} ${ARG_PARTS})
    file(GLOB sources CONFIGURE_DEPENDS "${directory}/*.cpp")
    string(MAKE_C_IDENTIFIER "${directory}" group)
    target_sources(${name} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()
