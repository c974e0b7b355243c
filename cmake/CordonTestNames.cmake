# CTest includes this file to register tests whose names may contain any printable character.

# A CMake list gives a meaning to these characters, so control characters stand for them while names are in a list.
string(ASCII 1 _cordon_semicolon)
string(ASCII 2 _cordon_left_bracket)
string(ASCII 3 _cordon_right_bracket)
string(ASCII 4 _cordon_backslash)

# Sets `variable` to the list of the lines of `text`. Each must be passed to _cordon_decode_name.
function(_cordon_split_names variable text)
  string(REPLACE ";" "${_cordon_semicolon}" text "${text}")
  string(REPLACE "[" "${_cordon_left_bracket}" text "${text}")
  string(REPLACE "]" "${_cordon_right_bracket}" text "${text}")
  string(REPLACE "\\" "${_cordon_backslash}" text "${text}")
  string(REGEX MATCHALL "[^\n]+" names "${text}")
  set(${variable} "${names}" PARENT_SCOPE)
endfunction()

function(_cordon_decode_name variable name)
  string(REPLACE "${_cordon_semicolon}" ";" name "${name}")
  string(REPLACE "${_cordon_left_bracket}" "[" name "${name}")
  string(REPLACE "${_cordon_right_bracket}" "]" name "${name}")
  string(REPLACE "${_cordon_backslash}" "\\" name "${name}")
  set(${variable} "${name}" PARENT_SCOPE)
endfunction()

# Registers each test case of the Catch2 program `executable` as `prefix`.NAME. `emulator` may be empty.
function(_cordon_add_catch2_tests prefix executable emulator working_directory catch2_major_version)
  if(catch2_major_version EQUAL 2)
    set(list_options --list-test-names-only)
    set(run_options --warn NoTests)
  else()
    set(list_options --list-tests --verbosity quiet)
    set(run_options "")
  endif()
  execute_process(COMMAND ${emulator} "${executable}" ${list_options} WORKING_DIRECTORY "${working_directory}"
    OUTPUT_VARIABLE text RESULT_VARIABLE status)
  if(NOT status MATCHES "^[0-9]+$" OR (text STREQUAL "" AND NOT status EQUAL 0))
    # The program is not built, or it crashes. This test fails for the same reason.
    add_test("${prefix}" ${emulator} "${executable}")
    return()
  endif()
  _cordon_split_names(names "${text}")
  foreach(name IN LISTS names)
    _cordon_decode_name(name "${name}")
    string(REGEX REPLACE "^\"(#.*)\"$" "\\1" name "${name}") # Catch2 quotes a name that starts with #.
    string(REGEX REPLACE "([][,\\\\\"~-])" "\\\\\\1" test_spec "${name}")
    if(name MATCHES "^([,*]|exclude:)")
      string(PREPEND test_spec "*") # No escape sequence works for these at the start of a test spec.
    endif()
    add_test("${prefix}.${name}" ${emulator} "${executable}" "${test_spec}" ${run_options})
    set_tests_properties("${prefix}.${name}" PROPERTIES WORKING_DIRECTORY "${working_directory}")
  endforeach()
endfunction()
