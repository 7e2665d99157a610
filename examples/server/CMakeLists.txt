cmake_minimum_required(VERSION 3.20)
set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Frame sizes depend on the optimisation level")
project(server CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)  # corosize reads build/compile_commands.json.
add_executable(server server.cpp)
