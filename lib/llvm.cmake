# Finds LLVM. The target corosize_llvm has the headers that every folder may use, and corosize_llvm_static links
# LLVM into a program, which then needs only the C library. It also starts sooner and compiles faster.

# llvm-config, because Debian's CMake package for Clang insists on every optional tool being installed.
find_program(COROSIZE_LLVM_CONFIG NAMES llvm-config-22 llvm-config HINTS /usr/lib/llvm-22/bin REQUIRED)
foreach(question version includedir libdir bindir)
  execute_process(COMMAND ${COROSIZE_LLVM_CONFIG} --${question} OUTPUT_VARIABLE llvm_${question}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
string(REGEX MATCH "^[0-9]+" llvm_major ${llvm_version})
if(NOT EXISTS ${CMAKE_CURRENT_LIST_DIR}/worker/layout/llvm${llvm_major}.cpp)
  message(FATAL_ERROR "corosize needs LLVM 22, and ${COROSIZE_LLVM_CONFIG} is ${llvm_version}. "
                      "Run scripts/build, or set COROSIZE_LLVM_CONFIG.")
endif()
set(COROSIZE_LLVM_LIBDIR ${llvm_libdir} CACHE INTERNAL "")
set(COROSIZE_CLANG_HEADERS ${llvm_libdir}/clang/${llvm_major}/include CACHE INTERNAL "")
find_package(nlohmann_json 3.11 REQUIRED)

add_library(corosize_llvm INTERFACE)
target_include_directories(corosize_llvm SYSTEM INTERFACE ${llvm_includedir})
target_compile_definitions(corosize_llvm INTERFACE COROSIZE_VERSION="${PROJECT_VERSION}"
                                                   COROSIZE_CLANG="${llvm_bindir}/clang++")
target_link_libraries(corosize_llvm INTERFACE nlohmann_json::nlohmann_json)

find_library(COROSIZE_ZLIB NAMES libz.a z REQUIRED)
find_library(COROSIZE_ZSTD NAMES libzstd.a zstd REQUIRED)
find_program(COROSIZE_LLD ld.lld PATHS ${llvm_bindir} NO_DEFAULT_PATH REQUIRED)
# lld takes what it needs of these in any order. Debian's Clang calls Polly, which is a package of its own.
file(GLOB archives ${llvm_libdir}/libclang[A-Z]*.a ${llvm_libdir}/libLLVM*.a ${llvm_libdir}/libPolly*.a)
add_library(corosize_llvm_static INTERFACE)
target_link_libraries(corosize_llvm_static INTERFACE ${archives} ${COROSIZE_ZLIB} ${COROSIZE_ZSTD})
target_link_options(corosize_llvm_static INTERFACE -B${llvm_bindir} -fuse-ld=lld -static-libstdc++ -static-libgcc
                    LINKER:--gc-sections,--build-id)
