if(CMEM_BUILD_FUZZERS)
  add_subdirectory(Fuzz)
endif()

# conda-forge keeps LLVM's test tools in libexec.
set(tool_dirs "${LLVM_TOOLS_BINARY_DIR}" "${LLVM_INSTALL_PREFIX}/libexec/llvm")
find_package(Python3 3.10 COMPONENTS Interpreter)
find_package(GTest CONFIG QUIET)
find_program(CMEM_LIT NAMES lit lit-22 NAMES_PER_DIR HINTS ${tool_dirs})
find_program(CMEM_FILECHECK FileCheck HINTS ${tool_dirs})
find_program(CMEM_CLANG_TIDY NAMES clang-tidy-22 clang-tidy NAMES_PER_DIR HINTS ${tool_dirs})

# Someone who only wants the tool need not install these.
if(NOT (Python3_FOUND AND GTest_FOUND AND CMEM_LIT AND CMEM_FILECHECK AND CMEM_CLANG_TIDY))
  add_custom_target(check-cmem
    COMMAND "${CMAKE_COMMAND}" -E echo
            "The tests need Python 3.10, GoogleTest, lit, FileCheck and clang-tidy 22;"
            "utils/test installs them."
    COMMAND "${CMAKE_COMMAND}" -E false
    VERBATIM)
  return()
endif()

add_subdirectory(Unit)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_custom_target(check-cmem
  COMMAND "${CMEM_LIT}" -sv "${CMAKE_CURRENT_BINARY_DIR}"
  USES_TERMINAL VERBATIM)
add_dependencies(check-cmem cmem-tidy cmem-clang-tidy CMemTidyPlugin cmem-inspect cmem-core-tests
                 cmem-lanes-tests)
