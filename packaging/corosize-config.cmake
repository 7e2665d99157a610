# find_package(corosize) gives the targets corosize::corosize and corosize::runtime, and corosize_check().
include(${CMAKE_CURRENT_LIST_DIR}/corosize-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/corosize-check.cmake)
