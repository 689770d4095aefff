# Tests of the driver in raw Level Zero calls. scripts/ze-runtimes installs what they need.

find_library(LEVEL_ZERO_LOADER ze_loader)
if(NOT LEVEL_ZERO_LOADER)
  message(STATUS "Stoker: no tests of the Level Zero driver; they need its loader (libze-dev)")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ze_driver_tests ${sources})
target_link_libraries(ze_driver_tests PRIVATE ${LEVEL_ZERO_LOADER} GTest::gtest)
target_include_directories(ze_driver_tests SYSTEM PRIVATE ${LEVEL_ZERO_INCLUDE_DIR})
target_compile_definitions(ze_driver_tests PRIVATE
  STOKER_FIXTURES="${PROJECT_SOURCE_DIR}/tests/fixtures/spirv")
target_compile_options(ze_driver_tests PRIVATE -O0)
# A DT_RPATH would win over LD_LIBRARY_PATH, which picks the loader.
set_target_properties(ze_driver_tests PROPERTIES SKIP_BUILD_RPATH ON)
add_dependencies(ze_driver_tests ze_stoker)

set(environment
  ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:ze_stoker> OCL_ICD_VENDORS=${STOKER_DEPS_DIR}/vendors
  ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1
  ZEL_ENABLE_BASIC_LEAK_CHECKER=1)
set(current_loader LD_LIBRARY_PATH=${STOKER_DEPS_DIR}/loader/lib STOKER_TEST_CURRENT_LOADER=1)

# The leak checker prints its findings and leaves the exit status alone.
function(stoker_add_driver_test name)
  add_test(NAME ze_driver_${name} COMMAND ze_driver_tests)
  set_tests_properties(ze_driver_${name} PROPERTIES
    ENVIRONMENT "${environment};${ARGN}" FAIL_REGULAR_EXPRESSION "LEAK" SKIP_RETURN_CODE 77)
endfunction()

# Each loader runs in each mode, and both directly and through its own wrappers. The wrappers,
# and the handle check, lose the log of a failed build.
set(no_failed_builds GTEST_FILTER=-ZeModule.LogsWhyItIsRefused)
set(intercept ZE_ENABLE_LOADER_INTERCEPT=1)
stoker_add_driver_test(system_loader STOKER_ZE_STRICT=0 ${intercept} ${no_failed_builds})
stoker_add_driver_test(system_loader_strict STOKER_ZE_STRICT=1)
stoker_add_driver_test(current_loader STOKER_ZE_STRICT=0 ${current_loader})
stoker_add_driver_test(current_loader_strict
  STOKER_ZE_STRICT=1 ${current_loader} ${intercept} ZE_ENABLE_HANDLE_LIFETIME=1 ${no_failed_builds})

# On the CPU made to look like a GPU, where memory and copies go through OpenCL.
add_library(svm_gpu_layer MODULE ../support/plain_gpu_layer.cpp)
target_include_directories(svm_gpu_layer SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
target_compile_definitions(svm_gpu_layer PRIVATE STOKER_BUFFER_SVM)
add_dependencies(ze_driver_tests svm_gpu_layer)
stoker_add_driver_test(svm_gpu STOKER_ZE_STRICT=0 OPENCL_LAYERS=$<TARGET_FILE:svm_gpu_layer>)
