find_package(GTest REQUIRED)

add_library(stoker_test_support OBJECT
  support/arrays.cpp support/conformance.cpp support/testing.cpp)
target_include_directories(stoker_test_support PUBLIC .)
target_link_libraries(stoker_test_support PUBLIC stoker_static stoker_internal GTest::gtest)
target_compile_definitions(stoker_test_support PUBLIC STOKER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests are long and run briefly, so optimising them only slows the build.
target_compile_options(stoker_test_support PUBLIC -O1)

# Every source in a folder goes into one program.
function(stoker_add_test_program name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE stoker_test_support)
endfunction()

stoker_add_test_program(unit_tests unit)
target_link_libraries(unit_tests PRIVATE GTest::gtest_main)
add_test(NAME unit COMMAND unit_tests)

stoker_add_test_program(conformance_tests conformance)
target_include_directories(conformance_tests SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR} ${DLPACK_INCLUDE_DIR})
if(STOKER_HAS_CUDA)
  target_include_directories(conformance_tests SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
  target_compile_definitions(conformance_tests PRIVATE STOKER_HAS_CUDA)
endif()
if(LEVEL_ZERO_INCLUDE_DIR)
  target_include_directories(conformance_tests SYSTEM PRIVATE ${LEVEL_ZERO_INCLUDE_DIR})
  target_compile_definitions(conformance_tests PRIVATE STOKER_HAS_LEVEL_ZERO)
endif()
add_test(NAME conformance COMMAND conformance_tests)

# The same suite on the CPU made to look like a GPU, which reaches the code that only GPUs run.
add_library(plain_gpu_layer MODULE support/plain_gpu_layer.cpp)
target_include_directories(plain_gpu_layer SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
add_test(NAME conformance_plain_gpu COMMAND conformance_tests)
set_tests_properties(conformance_plain_gpu PROPERTIES ENVIRONMENT
  "OPENCL_LAYERS=$<TARGET_FILE:plain_gpu_layer>;STOKER_TEST_DEVICES=opencl;STOKER_TEST_PLAIN_GPU=1")
add_test(NAME conformance_no_float64 COMMAND conformance_tests --gtest_filter=*WithoutFloat64*)
set_tests_properties(conformance_no_float64 PROPERTIES ENVIRONMENT
  "OPENCL_LAYERS=$<TARGET_FILE:plain_gpu_layer>;STOKER_TEST_DEVICES=opencl;STOKER_TEST_NO_FLOAT64=1")

add_subdirectory(reliability)

find_program(STOKER_PYTHON python3 DOC "A Python with pytest, NumPy 2 and ml_dtypes")
add_subdirectory(cli)
add_subdirectory(differential)
if(TARGET stoker_python)
  add_subdirectory(python)
endif()
if(STOKER_WITH_MPI)
  add_subdirectory(mpi)
endif()
if(STOKER_INSTALL AND STOKER_BUILD_CLI)
  add_subdirectory(install)
  add_subdirectory(docs)
endif()
if(TARGET ze_stoker)
  add_subdirectory(ze_driver)
  include(level_zero.cmake)
endif()
