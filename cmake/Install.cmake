# A relocatable installation that needs no LLVM, and its archive.

# LLVM's libraries look for their own in $ORIGIN/../lib, so this folder must be named lib.
set(bundled lib/cmem-tidy/lib)
set(search_path "$ORIGIN/../${bundled}")

# cmem_install(<target> <folder> <component> [<argument of install>...])
function(cmem_install target folder component)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${search_path}")
  # Unlike a RUNPATH, an RPATH also serves the libraries that those need.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  install(TARGETS ${target} EXPORT CMemTidyTargets ${ARGN}
          DESTINATION ${folder} COMPONENT ${component})
  # conda's GCC appends its own folder, which INSTALL_REMOVE_ENVIRONMENT_RPATH does not remove.
  set(file "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/$<TARGET_FILE_NAME:${target}>")
  install(CODE "file(RPATH_SET FILE \"${file}\" NEW_RPATH [[${search_path}]])"
          COMPONENT ${component})
endfunction()

# The component Program is all that a static cmem-tidy needs: the wheel, and the conda package.
cmem_install(cmem-tidy bin Program)
# With its links followed: Debian's folder is one.
file(REAL_PATH "${CMEM_CLANG_RESOURCE_DIR}/include" clang_headers)
install(DIRECTORY "${clang_headers}/" DESTINATION lib/cmem-tidy/clang/include COMPONENT Program)

# These libraries serve a cmem-tidy that is not static, too.
cmem_install(cmem-clang-tidy bin Unspecified RUNTIME_DEPENDENCY_SET needed)
cmem_install(CMemTidyPlugin lib Unspecified)
# glibc has to be the machine's own.
install(RUNTIME_DEPENDENCY_SET needed DESTINATION ${bundled}
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|pthread|rt)\\.so")
install(FILES LICENSE NOTICE README.md DESTINATION share/doc/cmem-tidy)
install(DIRECTORY docs example DESTINATION share/doc/cmem-tidy PATTERN build EXCLUDE)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(CMemTidyConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(EXPORT CMemTidyTargets NAMESPACE CMemTidy:: DESTINATION lib/cmake/CMemTidy)
install(FILES cmake/CMemTidyConfig.cmake cmake/CMemTidyCheck.cmake
              "${PROJECT_BINARY_DIR}/CMemTidyConfigVersion.cmake"
        DESTINATION lib/cmake/CMemTidy)

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_FILE_NAME "cmem-tidy-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
include(CPack)
