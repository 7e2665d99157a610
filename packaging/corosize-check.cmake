# corosize_check([TARGET] <target> [NAME <test>] [MAX_FRAME <size>] [MAX_CHAIN <size>] [BASELINE <file>]
#                [CONFIG <file>] [ARGS <argument>...])
#
# Adds a test, by default "corosize.<target>", that runs `corosize check` on the target's sources.
# With BASELINE, building the target "<test>.update-baseline" writes that file.
function(corosize_check)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TARGET;NAME;MAX_FRAME;MAX_CHAIN;BASELINE;CONFIG" "ARGS")
  if(NOT DEFINED arg_TARGET)
    list(POP_FRONT arg_UNPARSED_ARGUMENTS arg_TARGET)
  endif()
  if(NOT TARGET "${arg_TARGET}")
    message(FATAL_ERROR "corosize_check: '${arg_TARGET}' is not a target; call it after add_executable or add_library")
  endif()
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "corosize_check: unknown or without a value: "
                        "${arg_UNPARSED_ARGUMENTS} ${arg_KEYWORDS_MISSING_VALUES}")
  endif()
  if(CMAKE_VERSION VERSION_LESS 3.20 OR NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "corosize_check needs compile_commands.json: use CMake 3.20 or later, with Ninja or Make")
  endif()
  get_target_property(aliased ${arg_TARGET} ALIASED_TARGET)
  if(aliased)
    set(arg_TARGET ${aliased})
  endif()
  if(NOT DEFINED arg_NAME)
    set(arg_NAME corosize.${arg_TARGET})
  endif()

  set_target_properties(${arg_TARGET} PROPERTIES EXPORT_COMPILE_COMMANDS ON)
  get_target_property(directory ${arg_TARGET} SOURCE_DIR)
  list(JOIN CMAKE_CXX_SOURCE_FILE_EXTENSIONS "|" extensions)
  string(REPLACE "+" "[+]" extensions "${extensions}")
  # A generator expression, so that sources which are added after this call count too.
  set(command $<TARGET_FILE:corosize::corosize> check
              "$<FILTER:$<TARGET_PROPERTY:${arg_TARGET},SOURCES>,INCLUDE,[.](${extensions})$>"
              -p ${CMAKE_BINARY_DIR} ${arg_ARGS})
  foreach(key MAX_FRAME MAX_CHAIN BASELINE CONFIG)
    if(NOT DEFINED arg_${key})
      continue()
    elseif(key MATCHES "BASELINE|CONFIG")
      cmake_path(ABSOLUTE_PATH arg_${key})
    endif()
    string(TOLOWER --${key} option)
    string(REPLACE _ - option ${option})
    list(APPEND command ${option} ${arg_${key}})
  endforeach()

  add_test(NAME ${arg_NAME} COMMAND ${command} WORKING_DIRECTORY ${directory} COMMAND_EXPAND_LISTS)
  set_tests_properties(${arg_NAME} PROPERTIES LABELS corosize)
  if(DEFINED arg_BASELINE)
    add_custom_target(${arg_NAME}.update-baseline COMMAND ${command} --update-baseline
                      WORKING_DIRECTORY ${directory} COMMAND_EXPAND_LISTS VERBATIM)
  endif()
endfunction()
