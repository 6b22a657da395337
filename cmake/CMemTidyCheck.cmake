# cmem_tidy_add_check(<target> [ALL] [ARGS <argument>...])
#
# Adds a target that runs cmem-tidy on every CUDA unit of the build, from the current source
# directory, and fails if it does. It compiles none of them. ALL adds it to the default build.
function(cmem_tidy_add_check target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "ALL" "" "ARGS")
  if(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "cmem_tidy_add_check: put ARGS before '${ARG_UNPARSED_ARGUMENTS}'.")
  endif()
  if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
    message(FATAL_ERROR "cmem_tidy_add_check reads compile_commands.json: "
                        "set CMAKE_EXPORT_COMPILE_COMMANDS to ON before adding any target.")
  endif()
  set(all "")
  if(ARG_ALL)
    set(all ALL)
  endif()
  add_custom_target(${target} ${all}
    COMMAND CMemTidy::cmem-tidy -p "${CMAKE_BINARY_DIR}" ${ARG_ARGS}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Checking CUDA constant memory"
    USES_TERMINAL VERBATIM)
endfunction()
