find_package(Boost 1.81 CONFIG REQUIRED)

add_executable(runtime-bench main.cpp on_asio.cpp on_corosize.cpp)
target_link_libraries(runtime-bench PRIVATE corosize::runtime Boost::headers)
