# llvm-config, because Debian's CMake package for Clang insists on every optional tool being installed.
find_program(COROSIZE_LLVM_CONFIG NAMES llvm-config-22 llvm-config HINTS /usr/lib/llvm-22/bin REQUIRED)
foreach(question version includedir libdir bindir)
  execute_process(COMMAND ${COROSIZE_LLVM_CONFIG} --${question} OUTPUT_VARIABLE llvm_${question}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
if(NOT llvm_version MATCHES "^22\\.")
  message(FATAL_ERROR "corosize needs LLVM 22, and ${COROSIZE_LLVM_CONFIG} is ${llvm_version}. "
                      "Run scripts/build, or set COROSIZE_LLVM_CONFIG.")
endif()
find_library(COROSIZE_LLVM_LIBRARY NAMES LLVM-22 LLVM PATHS ${llvm_libdir} NO_DEFAULT_PATH REQUIRED)
find_library(COROSIZE_CLANG_LIBRARY NAMES clang-cpp PATHS ${llvm_libdir} NO_DEFAULT_PATH REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(corosize_lib STATIC ${sources})
target_include_directories(corosize_lib PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(corosize_lib SYSTEM PUBLIC ${llvm_includedir})
target_compile_definitions(corosize_lib PUBLIC COROSIZE_VERSION="${PROJECT_VERSION}"
                                               COROSIZE_CLANG="${llvm_bindir}/clang++")
target_link_libraries(corosize_lib PUBLIC ${COROSIZE_CLANG_LIBRARY} ${COROSIZE_LLVM_LIBRARY}
                                          nlohmann_json::nlohmann_json)
include(report/page/embed.cmake)
# Parsing these is more than half of a build.
target_precompile_headers(corosize_lib PRIVATE <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h>
                          <clang/AST/StmtCXX.h> <clang/Basic/SourceManager.h> <llvm/Support/FormatVariadic.h>
                          <nlohmann/json.hpp> <set>)
