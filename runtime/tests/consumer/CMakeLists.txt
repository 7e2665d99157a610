# A project that uses the installed package. scripts/check-runtime builds it.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES CXX)

find_package(corosize CONFIG REQUIRED)
add_executable(squares ../../examples/squares.cpp)
target_link_libraries(squares PRIVATE corosize::runtime)
