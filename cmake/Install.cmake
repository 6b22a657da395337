# A relocatable installation that needs no LLVM, and its archive.

# LLVM's libraries look for their own in $ORIGIN/../lib, so this folder must be named lib.
set(bundled lib/cmem-tidy/lib)
set(programs cmem-tidy cmem-clang-tidy)
# Also for a static program, which would otherwise keep the path that conda's GCC gives it.
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../${bundled}")
set_target_properties(${programs} CMemTidyPlugin PROPERTIES INSTALL_REMOVE_ENVIRONMENT_RPATH ON)
# Unlike a RUNPATH, an RPATH also serves the libraries that those need.
foreach(program ${programs})
  target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
endforeach()

# The component Program is all that a static cmem-tidy needs: the wheel, and the conda package.
install(TARGETS cmem-tidy EXPORT CMemTidyTargets DESTINATION bin COMPONENT Program)
# With its links followed: Debian's folder is one.
file(REAL_PATH "${CMEM_CLANG_RESOURCE_DIR}/include" clang_headers)
install(DIRECTORY "${clang_headers}/" DESTINATION lib/cmem-tidy/clang/include COMPONENT Program)

# These libraries serve a cmem-tidy that is not static, too.
install(TARGETS cmem-clang-tidy EXPORT CMemTidyTargets RUNTIME_DEPENDENCY_SET needed DESTINATION bin)
install(TARGETS CMemTidyPlugin EXPORT CMemTidyTargets DESTINATION lib)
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
