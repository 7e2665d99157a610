cmake_minimum_required(VERSION 3.25)
project(corosize VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Explains C++20 coroutine frames to the byte")

option(COROSIZE_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(COROSIZE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${COROSIZE_WARNINGS_AS_ERRORS})
# The model's structs are built with designated initialisers that leave the rest at its default.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# libstdc++ 12's std::stable_sort calls a function that it has itself deprecated, and Clang 22 reports that.
add_compile_options(-Wno-deprecated-declarations)

if(COROSIZE_BUILD_TESTS)
  enable_testing()
endif()

add_subdirectory(lib)
add_subdirectory(tool)
add_subdirectory(runtime)
add_subdirectory(packaging)
if(COROSIZE_BUILD_TESTS)
  add_subdirectory(tests)
endif()
