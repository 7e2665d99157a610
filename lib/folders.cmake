# folder(NAME USED...) makes the library corosize_NAME, and makes a wrong include fail to build.

# LLVM installs all its headers in one directory. Outside worker/, these are found first.
set(COROSIZE_FENCE ${CMAKE_CURRENT_BINARY_DIR}/fence CACHE INTERNAL "")
file(GLOB fenced RELATIVE ${llvm_includedir} ${llvm_includedir}/clang/AST/*.h ${llvm_includedir}/llvm/IR/*.h)
list(REMOVE_ITEM fenced llvm/IR/PseudoProbe.h)  # The disassembler's headers need it.
foreach(header IN LISTS fenced)
  file(CONFIGURE OUTPUT ${COROSIZE_FENCE}/${header}
       CONTENT "#error \"only lib/worker/ may see Clang's syntax tree or LLVM's IR\"\n")
endforeach()

# Parsing these is more than half of a build. The first folder of each side precompiles them for the others.
set(base_headers <llvm/ADT/STLExtras.h> <llvm/ADT/StringExtras.h> <llvm/Support/Error.h>
                 <llvm/Support/FormatVariadic.h> <map> <set>)
set(parent_headers ${base_headers} <nlohmann/json.hpp> <model/report.h>)
set(worker_headers ${base_headers} <model/report.h> <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h>
                   <clang/AST/StmtCXX.h> <clang/Analysis/CFG.h> <clang/Basic/SourceManager.h>
                   <clang/Lex/Preprocessor.h>)

function(folder name)
  string(REPLACE / _ target corosize_${name})
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/llvm[0-9]+\\.cpp$")
  file(GLOB for_this_llvm CONFIGURE_DEPENDS ${name}/llvm${llvm_major}.cpp)
  add_library(${target} STATIC ${sources} ${for_this_llvm})

  list(TRANSFORM ARGN REPLACE / _)
  list(TRANSFORM ARGN PREPEND corosize_)
  target_link_libraries(${target} PUBLIC ${ARGN} corosize_llvm)

  # Its include directory holds nothing but a link to the folder.
  set(view ${CMAKE_CURRENT_BINARY_DIR}/include/${target})
  cmake_path(GET name PARENT_PATH parent)
  file(MAKE_DIRECTORY ${view}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${view}/${name} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${view})

  if(name MATCHES "^worker")
    set(side worker)
  else()
    set(side parent)
    if(name MATCHES "^(support|project)$")  # These may not see the model.
      set(side base)
    endif()
    if(NOT name STREQUAL validate)  # LLVM's reader of profiles includes the IR's headers.
      target_include_directories(${target} PRIVATE ${COROSIZE_FENCE})
    endif()
  endif()
  if(${side}_precompiled)
    target_precompile_headers(${target} REUSE_FROM ${${side}_precompiled})
  else()
    target_precompile_headers(${target} PRIVATE ${${side}_headers})
    set(${side}_precompiled ${target} PARENT_SCOPE)
  endif()
endfunction()

# table(NAME TYPE) writes TYPE.inc, with an entry for each `extern const TYPE kName{` in the sources of the folder NAME.
function(table name type)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  foreach(source IN LISTS sources)
    file(STRINGS ${source} lines REGEX "^extern const ${type} k")
    list(TRANSFORM lines REPLACE "^extern const ${type} ([A-Za-z]+).*" "COROSIZE_ENTRY(${type}, \\1),")
    if(lines)
      string(JOIN "\n" entries ${entries} ${lines})
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
    endif()
  endforeach()
  file(CONFIGURE OUTPUT tables/${type}.inc CONTENT "${entries}\n")
  string(REPLACE / _ target corosize_${name})
  target_include_directories(${target} AFTER PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/tables)
endfunction()
