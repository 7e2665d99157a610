# A user's project, for scripts/check-packages.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)
enable_testing()

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(corosize GIT_REPOSITORY ${REPOSITORY} GIT_TAG HEAD)
  FetchContent_MakeAvailable(corosize)
else()
  find_package(corosize 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE corosize::runtime)
add_test(NAME runs COMMAND consumer)

corosize_check(TARGET consumer MAX_FRAME 8k)
corosize_check(consumer NAME strict)
set_tests_properties(strict PROPERTIES PASS_REGULAR_EXPRESSION "consumer.cpp:6:8: note: `page` .* takes 4096 B")
