# Starts each entry that is a whole GoogleTest, Catch or doctest program through cases.sh.
if(CMAKE_VERSION VERSION_LESS 3.21 OR COMMAND _add_test)
  return()
endif()

function(add_test name program)
  set(framework "")
  if(ARGC EQUAL 2)
    # An entry that is judged by what it prints, or is meant to fail, must run as it is.
    execute_process(COMMAND grep -qE "PASS_REGULAR_EXPRESSION|WILL_FAIL" CTestTestfile.cmake RESULT_VARIABLE is_plain)
    if(is_plain)
      # The mangled names of the frameworks' classes, which even a stripped program keeps.
      execute_process(COMMAND grep -a -o -m 1 -E "N(7testing|5Catch|7doctest)" "${program}" OUTPUT_VARIABLE names ERROR_QUIET)
      string(REGEX MATCH "Catch|doctest|testing" framework "${names}")
    endif()
  endif()
  if(framework)
    # The entry may have a working directory of its own.
    execute_process(COMMAND realpath "${program}" OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    _add_test("${name}" /bin/sh "$ENV{PATCHPILOT_CTEST}/ctest/cases.sh" "${framework}" "${name}" "${path}")
    return()
  endif()

  # ARGV would drop empty arguments, and split those with a semicolon.
  set(arguments "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE ${last})
    string(APPEND arguments " \"\${ARGV${index}}\"")
  endforeach()
  cmake_language(EVAL CODE "_add_test(${arguments})")
endfunction()
