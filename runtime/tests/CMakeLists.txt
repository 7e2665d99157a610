find_package(doctest CONFIG REQUIRED)

add_library(runtime-test-main OBJECT main.cpp)
target_link_libraries(runtime-test-main PUBLIC doctest::doctest corosize::runtime)
target_compile_definitions(runtime-test-main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_include_directories(runtime-test-main PUBLIC ../src)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)  # the framework is slow to optimise

function(add_runtime_test name)
  add_test(NAME runtime.${name} COMMAND ${ARGN})
  # A starved or lost task shows as a hang. A filter that selects nothing must not pass.
  set_tests_properties(runtime.${name} PROPERTIES TIMEOUT 120 FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endfunction()

set(suites channel fairness labels queues sleep spawn task)
list(TRANSFORM suites APPEND _test.cpp OUTPUT_VARIABLE sources)
add_executable(runtime-tests ${sources})
target_link_libraries(runtime-tests PRIVATE runtime-test-main)
foreach(suite IN LISTS suites)
  add_runtime_test(${suite} runtime-tests --source-file=*/${suite}_test.cpp)
endforeach()

# A program of its own, because the meter cannot be turned off.
add_executable(runtime-meter-tests meter_test.cpp meter_second_unit.cpp)
target_link_libraries(runtime-meter-tests PRIVATE runtime-test-main)
add_runtime_test(meter runtime-meter-tests)
add_runtime_test(measurement_file ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:runtime-workloads>
  -DDIRECTORY=${CMAKE_CURRENT_BINARY_DIR}/measurement -DSTRIP=${CMAKE_STRIP}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/measurement_file.cmake)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  add_executable(runtime-profiled-program profiled_program.cpp)
  target_link_libraries(runtime-profiled-program PRIVATE corosize::runtime)
  add_executable(runtime-profiler-test profiler_test.cpp)
  target_link_libraries(runtime-profiler-test PRIVATE runtime-test-main)
  target_compile_definitions(runtime-profiler-test PRIVATE PROFILED_PROGRAM="$<TARGET_FILE:runtime-profiled-program>")
  add_dependencies(runtime-profiler-test runtime-profiled-program)
  add_runtime_test(profiler runtime-profiler-test)
endif()

find_path(RELACY_INCLUDE_DIR relacy/relacy.hpp)
if(NOT RELACY_INCLUDE_DIR)
  message(WARNING "The model checks are left out, since Relacy (Debian's relacy-dev) is not installed")
elseif(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")  # Relacy switches stacks behind the sanitizers' backs.
  add_executable(runtime-model-check model_check.cpp)
  target_compile_features(runtime-model-check PRIVATE cxx_std_20)
  target_include_directories(runtime-model-check PRIVATE ../src)
  target_include_directories(runtime-model-check SYSTEM PRIVATE ${RELACY_INCLUDE_DIR})
  # Fortified longjmp refuses to jump between Relacy's fibers.
  target_compile_options(runtime-model-check PRIVATE -O1 -U_FORTIFY_SOURCE)
  add_runtime_test(model_check runtime-model-check)
endif()
