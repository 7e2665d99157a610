add_executable(runtime-workloads crawler.cpp http_server.cpp key_value_store.cpp log_pipeline.cpp main.cpp numeric.cpp)
target_link_libraries(runtime-workloads PRIVATE corosize::runtime)
add_test(NAME runtime.workloads COMMAND runtime-workloads)
