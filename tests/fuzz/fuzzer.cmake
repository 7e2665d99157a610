# Only the readers and what consumes their results are instrumented. The rest comes from the libraries as it is.
set(lib ${PROJECT_SOURCE_DIR}/lib)
file(GLOB instrumented ${lib}/chain/*.cpp ${lib}/check/*.cpp ${lib}/diff/*.cpp ${lib}/model/*.cpp ${lib}/render/*.cpp
     ${lib}/validate/*.cpp ${lib}/project/config.cpp ${lib}/binary/*.cpp ${lib}/worker/layout/other_clang.cpp
     ${lib}/inspect/*.cpp ${lib}/support/names.cpp ${lib}/support/bytes.cpp)
add_executable(corosize-fuzzer fuzz/main.cpp harness/readers.cpp ${instrumented})
target_include_directories(corosize-fuzzer PRIVATE . ${PROJECT_BINARY_DIR}/lib/page ${PROJECT_BINARY_DIR}/lib/tables)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
# Hidden, so that LLVM's library does not take up our instrumented copies of its inline functions.
target_compile_options(corosize-fuzzer PRIVATE ${sanitizers} -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS
                                               -fvisibility-inlines-hidden)
target_link_options(corosize-fuzzer PRIVATE ${sanitizers})
find_library(shared_llvm LLVM PATHS ${COROSIZE_LLVM_LIBDIR} NO_DEFAULT_PATH REQUIRED)
find_library(shared_clang clang-cpp PATHS ${COROSIZE_LLVM_LIBDIR} NO_DEFAULT_PATH REQUIRED)
target_link_libraries(corosize-fuzzer PRIVATE corosize_render ${shared_clang} ${shared_llvm} ${COROSIZE_ZLIB})
