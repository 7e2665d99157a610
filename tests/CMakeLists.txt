find_package(doctest CONFIG REQUIRED)
find_program(COROSIZE_OTHER_CLANG NAMES clang++-19 HINTS ${PROJECT_BINARY_DIR}/other-clang/bin REQUIRED)
find_program(COROSIZE_NEOVIM NAMES nvim PATHS ${PROJECT_BINARY_DIR}/nvim/bin NO_DEFAULT_PATH REQUIRED)
find_program(COROSIZE_NEW_GCC NAMES x86_64-conda-linux-gnu-g++ PATHS ${PROJECT_BINARY_DIR}/gxx_linux-64-16/bin
  NO_DEFAULT_PATH REQUIRED)

# One program, and one ctest test for each file: "worker.lint.hazards" runs worker/lint/hazards_test.cpp.
file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
file(GLOB_RECURSE suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
add_executable(corosize-tests ${harness} ${suites})
target_include_directories(corosize-tests PRIVATE .)
target_link_libraries(corosize-tests PRIVATE corosize_lsp corosize_llvm_static doctest::doctest)
target_compile_options(corosize-tests PRIVATE -O0)  # They spend their time in the compiler's library.
target_compile_definitions(corosize-tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  COROSIZE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" COROSIZE_BINARY_DIR="${CMAKE_BINARY_DIR}"
  COROSIZE_PROGRAM="$<TARGET_FILE:corosize>"
  COROSIZE_OTHER_CLANG="${COROSIZE_OTHER_CLANG}" COROSIZE_RUNTIME_LIBRARY="$<TARGET_FILE:corosize_runtime>")
target_precompile_headers(corosize-tests PRIVATE <doctest/doctest.h> <model/report.h> <nlohmann/json.hpp>)
set_source_files_properties(lsp/editor_test.cpp PROPERTIES COMPILE_DEFINITIONS COROSIZE_NEOVIM="${COROSIZE_NEOVIM}")
set_source_files_properties(project/modules_test.cpp PROPERTIES COMPILE_DEFINITIONS COROSIZE_NEW_GCC="${COROSIZE_NEW_GCC}")
set_source_files_properties(harness/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
add_dependencies(corosize-tests corosize corosize_runtime)

foreach(suite IN LISTS suites)
  string(REPLACE _test.cpp "" name ${suite})
  string(REPLACE / . name ${name})
  add_test(NAME ${name} COMMAND corosize-tests --source-file=*/${suite})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

option(COROSIZE_BUILD_FUZZER "Build the fuzzer, which needs Clang and libFuzzer" OFF)
if(COROSIZE_BUILD_FUZZER)
  include(fuzz/fuzzer.cmake)
endif()
