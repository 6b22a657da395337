add_executable(cmem-tidy cmem-tidy/Main.cpp cmem-tidy/Usage.cpp)
# A static Clang library beside these would register LLVM's options twice.
target_link_options(cmem-tidy PRIVATE LINKER:--as-needed)
# The cache knows the program by this.
target_link_options(cmem-tidy PRIVATE LINKER:--build-id=sha1)
target_link_libraries(cmem-tidy PRIVATE CMemDriver CMemClang ${CMAKE_DL_LIBS})
set_target_properties(cmem-tidy PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_executable(CMemTidy::cmem-tidy ALIAS cmem-tidy)

add_library(CMemTidyModule OBJECT
  clang-tidy-plugin/Layout.cpp clang-tidy-plugin/Module.cpp clang-tidy-plugin/UnitAnalysis.cpp)
target_link_libraries(CMemTidyModule PUBLIC CMemDriver)

add_library(CMemTidyPlugin MODULE)
target_link_libraries(CMemTidyPlugin PRIVATE CMemTidyModule)
set_target_properties(CMemTidyPlugin PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

add_executable(cmem-clang-tidy cmem-clang-tidy/Main.cpp)
target_link_options(cmem-clang-tidy PRIVATE LINKER:--as-needed)
target_link_libraries(cmem-clang-tidy PRIVATE CMemTidyModule clangTidyMain clang-cpp LLVM)
set_target_properties(cmem-clang-tidy PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_executable(CMemTidy::cmem-clang-tidy ALIAS cmem-clang-tidy)

add_executable(cmem-inspect EXCLUDE_FROM_ALL cmem-inspect/Main.cpp)
# A linker that drops unneeded libraries must have met a user of Clang's before it meets that one.
target_link_libraries(cmem-inspect PRIVATE CMemDriver CMemFrontend clangTidy clang-cpp LLVM)
set_target_properties(cmem-inspect PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
