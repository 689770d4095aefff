# Tests that fail, watch or strain a driver. They run on each device, as the conformance suite does.

add_executable(reliability_tests ../conformance/main.cpp
  cache_test.cpp driver_spy.cpp injection_test.cpp load_test.cpp process_test.cpp workload.cpp)
target_link_libraries(reliability_tests PRIVATE stoker_test_support)
target_include_directories(reliability_tests SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_compile_options(reliability_tests PRIVATE -O0)
if(STOKER_HAS_CUDA)
  target_include_directories(reliability_tests SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
  target_compile_definitions(reliability_tests PRIVATE STOKER_HAS_CUDA)
endif()
if(LEVEL_ZERO_INCLUDE_DIR)
  target_include_directories(reliability_tests SYSTEM PRIVATE ${LEVEL_ZERO_INCLUDE_DIR})
  target_compile_definitions(reliability_tests PRIVATE STOKER_HAS_LEVEL_ZERO)
endif()

add_library(reliability_plugin MODULE plugin.cpp)
target_link_libraries(reliability_plugin PRIVATE stoker_static)
# Unique symbols would keep it loaded by chance.
target_link_options(reliability_plugin PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(reliability_plugin PROPERTIES
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
add_dependencies(reliability_tests reliability_plugin)

add_test(NAME reliability COMMAND reliability_tests)
add_test(NAME reliability_plain_gpu COMMAND reliability_tests --gtest_filter=*Workload*:*Busy*:*Load*)
set_tests_properties(reliability_plain_gpu PROPERTIES ENVIRONMENT
  "OPENCL_LAYERS=$<TARGET_FILE:plain_gpu_layer>;STOKER_TEST_DEVICES=opencl")
