# `fuzz-<parser>` runs one fuzzer, and `fuzz` all. New inputs and crashes go to the build tree.

set(CMEM_FUZZ_SECONDS 60 CACHE STRING "How long each fuzzer runs")

# An instrumented copy of the parsers, so that the tool itself stays as it is.
set(lib "${PROJECT_SOURCE_DIR}/lib")
add_library(CMemFuzzed STATIC
  Sandbox.cpp "${lib}/Build/Database.cpp" "${lib}/Build/Flags.cpp" "${lib}/Build/LinkSteps.cpp"
  "${lib}/Build/OptionsFiles.cpp" "${lib}/Build/SourceTree.cpp"
  "${lib}/Support/Files.cpp" "${lib}/Support/Overlay.cpp" "${lib}/Support/Serialize.cpp"
  "${lib}/Support/Wording.cpp" "${lib}/Support/Writing.cpp" "${lib}/Build/HostFlags.cpp"
  "${lib}/Build/Macros.cpp" "${lib}/Model/Gap.cpp" "${lib}/Model/Location.cpp")
get_target_property(built_sources CMemBinary SOURCES)
target_sources(CMemFuzzed PRIVATE ${built_sources})
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(CMemFuzzed PUBLIC ${sanitizers} -O1 -gline-tables-only -UNDEBUG)
target_link_options(CMemFuzzed PUBLIC ${sanitizers})
target_link_libraries(CMemFuzzed PUBLIC CMemSettings CMemLz4 LLVM)

add_custom_target(fuzz)

function(cmem_add_fuzzer name source)
  add_executable(cmem-${name}-fuzzer ${source})
  target_link_libraries(cmem-${name}-fuzzer PRIVATE CMemFuzzed)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  add_custom_target(fuzz-${name}
    COMMAND cmem-${name}-fuzzer -max_total_time=${CMEM_FUZZ_SECONDS} -timeout=10
            ${name} "${CMAKE_CURRENT_SOURCE_DIR}/Inputs/${name}"
    USES_TERMINAL VERBATIM)
  add_dependencies(fuzz fuzz-${name})
endfunction()

cmem_add_fuzzer(built Built.cpp)
cmem_add_fuzzer(database Database.cpp)
cmem_add_fuzzer(flags Flags.cpp)
cmem_add_fuzzer(link-script LinkScript.cpp)
cmem_add_fuzzer(ninja Ninja.cpp)
