find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(corosize ${sources})
target_link_libraries(corosize PRIVATE corosize_lsp corosize_llvm_static CLI11::CLI11)
target_include_directories(corosize PRIVATE ${COROSIZE_FENCE})
target_precompile_headers(corosize PRIVATE <CLI/CLI.hpp> <model/report.h>)
set_target_properties(corosize PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
