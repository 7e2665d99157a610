add_executable(runtime-example-documents documents.cpp)
target_link_libraries(runtime-example-documents PRIVATE corosize::runtime)
add_test(NAME runtime.example.documents COMMAND runtime-example-documents)
# Each document must have both CPU samples and frame bytes.
set(row " +[1-9][0-9]* +[1-9][0-9]*\n")
set_tests_properties(runtime.example.documents PROPERTIES
  PASS_REGULAR_EXPRESSION "atlas.pdf${row}memo.txt${row}novel.epub${row}")

add_executable(runtime-example-squares squares.cpp)
target_link_libraries(runtime-example-squares PRIVATE corosize::runtime)
add_test(NAME runtime.example.squares COMMAND runtime-example-squares)
set_tests_properties(runtime.example.squares PROPERTIES PASS_REGULAR_EXPRESSION "^385\n$")
