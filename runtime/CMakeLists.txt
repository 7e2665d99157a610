# Builds alone, without LLVM, or as part of corosize.
cmake_minimum_required(VERSION 3.20)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(corosize_runtime LANGUAGES CXX)
  set(standalone ON)
  option(COROSIZE_BUILD_TESTS "Build the tests, examples, workloads and model checks" OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  add_compile_options(-Wall -Wextra)
  enable_testing()
else()
  set(standalone OFF)
endif()
option(COROSIZE_BUILD_WORKLOADS "Build the workloads even without the tests" OFF)
option(COROSIZE_BUILD_RUNTIME_BENCH "Build the runtime's benchmark, which needs Boost.Asio" OFF)

include(GNUInstallDirs)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

add_library(corosize_runtime STATIC
  src/blocking_pool.cpp
  src/coroutine_symbols.cpp
  src/frame_ledger.cpp
  src/frame_meter.cpp
  src/frame_report.cpp
  src/labels.cpp
  src/runtime.cpp
  src/scheduler.cpp
  src/strand.cpp
  src/task_header.cpp
  src/timer_queue.cpp
  src/worker.cpp)
add_library(corosize::runtime ALIAS corosize_runtime)
set_target_properties(corosize_runtime PROPERTIES EXPORT_NAME runtime POSITION_INDEPENDENT_CODE ON)
target_compile_features(corosize_runtime PUBLIC cxx_std_20)
target_include_directories(corosize_runtime PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# The flag rather than Threads::Threads, so that the installed package has no dependency to find.
target_link_options(corosize_runtime PUBLIC -pthread)
# Profilers look for these in the dynamic symbol table, where a plain link does not put them.
target_link_options(corosize_runtime INTERFACE
  LINKER:--export-dynamic-symbol=custom_labels_abi_version
  LINKER:--export-dynamic-symbol=custom_labels_current_set)

install(TARGETS corosize_runtime EXPORT corosize-targets ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(standalone)
  install(EXPORT corosize-targets NAMESPACE corosize:: FILE corosize-config.cmake
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/corosize)
endif()

if(COROSIZE_BUILD_TESTS OR COROSIZE_BUILD_WORKLOADS)
  add_subdirectory(workloads)
endif()
if(COROSIZE_BUILD_TESTS)
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(COROSIZE_BUILD_RUNTIME_BENCH)
  add_subdirectory(bench)
endif()
