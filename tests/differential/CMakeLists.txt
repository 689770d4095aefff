add_executable(differential_runner runner.cpp)
target_link_libraries(differential_runner PRIVATE stoker)
target_compile_options(differential_runner PRIVATE -O1)

# Adds a run of the differential test with these environment variables, and of ONLY some tests.
function(stoker_add_differential_test name)
  cmake_parse_arguments(PARSE_ARGV 1 run "" "" ONLY)
  list(TRANSFORM run_ONLY PREPEND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/)
  if(NOT run_ONLY)
    set(run_ONLY ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  endif()
  add_test(NAME ${name} COMMAND ${STOKER_PYTHON} -B -m pytest -q -rs -p no:cacheprovider
           ${run_ONLY})
  # The longest tests, so they start first.
  set_tests_properties(${name} PROPERTIES COST 100 ENVIRONMENT
    "STOKER_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY};${run_UNPARSED_ARGUMENTS}")
endfunction()

stoker_add_differential_test(differential)

# Each kernel takes seconds to compile this way, so these are the ones that only a GPU runs and that
# conformance_plain_gpu checks least.
stoker_add_differential_test(differential_plain_gpu
  OPENCL_LAYERS=$<TARGET_FILE:plain_gpu_layer> STOKER_TEST_DEVICES=opencl ONLY
  test_layouts.py::test_views_broadcast_into_a_view[opencl-int16-0]
  test_layouts.py::test_operands_stored_in_two_orders[opencl-shape2]
  test_layouts.py::test_vectors_that_cross_rows[opencl-float32]
  test_query.py::test_cumsum[opencl-float32]
  test_query.py::test_cumsum_of_many_short_rows[opencl]
  test_query.py::test_concatenate_of_many_small_views[opencl]
  test_query.py::test_scatter_add[opencl-int32]
  test_query.py::test_selection[opencl-int32]
  test_query.py::test_sort[opencl-float16]
  test_query.py::test_take_whole_rows[opencl]
  test_reductions.py::test_a_few_long_rows_of_odd_length[opencl-argmax]
  test_reductions.py::test_many_short_lines[opencl-argmax]
  test_reductions.py::test_only_the_result_of_a_product_overflows[opencl-float32]
  test_reductions.py::test_ways_through_a_matrix[opencl-argmin]
  test_reductions.py::test_ways_through_a_matrix[opencl-var])
