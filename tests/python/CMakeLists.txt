add_test(NAME python COMMAND ${STOKER_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
         ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python;STOKER_DEPS_DIR=${STOKER_DEPS_DIR}")

# These settings must match this build's for ccache to have its objects.
set(settings CMAKE_CXX_COMPILER_LAUNCHER CMAKE_COMPILE_WARNING_AS_ERROR STOKER_REQUIRE_ALL_BACKENDS)
foreach(name IN LISTS settings)
  list(APPEND pip_options --config-settings=cmake.define.${name}=${${name}})
endforeach()
add_test(NAME python_wheel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/routes.sh quick
         ${PROJECT_BINARY_DIR} ${STOKER_PYTHON} ${pip_options})
set_tests_properties(python_wheel PROPERTIES ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
