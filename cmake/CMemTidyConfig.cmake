# find_package(CMemTidy): CMemTidy::cmem-tidy, CMemTidy::CMemTidyPlugin and cmem_tidy_add_check.

include("${CMAKE_CURRENT_LIST_DIR}/CMemTidyTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/CMemTidyCheck.cmake")
