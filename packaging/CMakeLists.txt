include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# For a project that adds this one with FetchContent or add_subdirectory.
add_executable(corosize::corosize ALIAS corosize)
include(corosize-check.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# This is the one list of what is installed. The archive, the wheel and the .deb are all made from it.
set_target_properties(corosize PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)  # conda-forge has only a shared zstd.
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/corosize)
write_basic_package_version_file(corosize-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS corosize EXPORT corosize-targets)
file(REAL_PATH ${COROSIZE_CLANG_HEADERS} clang_headers)
install(DIRECTORY ${clang_headers}/ DESTINATION lib/corosize/include)
install(EXPORT corosize-targets NAMESPACE corosize:: DESTINATION ${package_directory})
install(FILES corosize-config.cmake corosize-check.cmake ${CMAKE_CURRENT_BINARY_DIR}/corosize-config-version.cmake
        DESTINATION ${package_directory})
install(FILES corosize.bash RENAME corosize DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY ../docs ../examples TYPE DOC PATTERN build EXCLUDE)
install(FILES ../README.md ../CHANGELOG.md TYPE DOC)
# These make the archive a Bazel repository. They lie at its top, so no other form has them.
install(DIRECTORY bazel/ DESTINATION . COMPONENT bazel EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The corosize maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Says how big each coroutine frame is, why, and how to shrink it,\nand keeps it from growing in CI.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
