# Runs the workloads with COROSIZE_FRAMES set, and reads the file back with CMake's own JSON parser.
cmake_minimum_required(VERSION 3.20)

function(expect)
  if(NOT (${ARGV}))
    message(FATAL_ERROR "expected: ${ARGV}\n${record}")
  endif()
endfunction()

# Sets `json`, and `last` to the index of its last coroutine.
macro(measure program)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env COROSIZE_FRAMES=frames.json ${program}
    WORKING_DIRECTORY ${DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
  file(READ ${DIRECTORY}/frames.json json)
  string(JSON count LENGTH "${json}" coroutines)
  expect(count GREATER_EQUAL 50)
  math(EXPR last "${count} - 1")
endmacro()

file(REMOVE_RECURSE ${DIRECTORY})
file(MAKE_DIRECTORY ${DIRECTORY})

measure(${PROGRAM})
file(GLOB written RELATIVE ${DIRECTORY} ${DIRECTORY}/*)
expect(written STREQUAL frames.json)
string(JSON version GET "${json}" schema_version)
string(JSON labels LENGTH "${json}" labels)
expect(version EQUAL 1 AND labels GREATER 5)
set(seen)
foreach(index RANGE ${last})
  string(JSON record GET "${json}" coroutines ${index})
  foreach(field symbol unit size allocations alive peak_alive root_tasks root_peak_bytes)
    string(JSON ${field} GET "${record}" ${field})
  endforeach()
  set(identity "${symbol}@${unit}@${size}")
  expect(symbol MATCHES "^_Z[^.]+$" AND NOT identity IN_LIST seen)
  expect(alive EQUAL 0 AND peak_alive GREATER 0 AND peak_alive LESS_EQUAL allocations)
  expect(root_tasks EQUAL 0 OR root_peak_bytes GREATER_EQUAL size)
  list(APPEND seen "${identity}")
endforeach()

# Without symbols, the coroutines are still told apart, by offset.
execute_process(COMMAND ${STRIP} -o ${DIRECTORY}/stripped ${PROGRAM} COMMAND_ERROR_IS_FATAL ANY)
measure(${DIRECTORY}/stripped)
string(JSON record GET "${json}" coroutines ${last})
foreach(field symbol module offset)
  string(JSON ${field} GET "${record}" ${field})
endforeach()
expect(NOT symbol AND module MATCHES "/stripped$" AND offset GREATER 0)

# A file that cannot be written is reported, and does not change the program's result.
execute_process(COMMAND ${CMAKE_COMMAND} -E env COROSIZE_FRAMES=${DIRECTORY}/missing/frames.json ${PROGRAM}
  ERROR_VARIABLE record COMMAND_ERROR_IS_FATAL ANY)
expect(record MATCHES "cannot write")
