add_executable(differential_runner runner.cpp)
target_link_libraries(differential_runner PRIVATE stoker)
target_compile_options(differential_runner PRIVATE -O1)

# Adds a run of the differential test with these environment variables.
function(stoker_add_differential_test name)
  add_test(NAME ${name} COMMAND ${STOKER_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
           ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  # The longest tests, so they start first.
  set_tests_properties(${name} PROPERTIES COST 100 ENVIRONMENT
    "STOKER_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};${ARGN}")
endfunction()

stoker_add_differential_test(differential)
