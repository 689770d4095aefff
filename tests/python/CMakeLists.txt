add_test(NAME python COMMAND ${STOKER_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
         ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python;STOKER_DEPS_DIR=${STOKER_DEPS_DIR};STOKER_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
