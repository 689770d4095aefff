if(NOT STOKER_BUILD_CLI)
  return()
endif()

add_test(NAME cli COMMAND ${STOKER_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
         ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(cli PROPERTIES ENVIRONMENT
  "STOKER_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};STOKER_DEPS_DIR=${STOKER_DEPS_DIR}")
