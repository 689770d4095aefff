# The conformance suite on Intel's CPU OpenCL runtime: through our Level Zero driver, and directly.

set(vendors ${STOKER_DEPS_DIR}/vendors)
set(new_loader ${STOKER_DEPS_DIR}/loader/lib)

# `needs` is a path that scripts/ze-runtimes makes. The other arguments are the environment.
function(stoker_add_conformance_run name needs)
  add_test(NAME conformance_${name} COMMAND conformance_tests)
  # The leak checker prints its findings and leaves the exit status alone.
  set_tests_properties(conformance_${name} PROPERTIES
    ENVIRONMENT "OCL_ICD_VENDORS=${vendors};${ARGN}" FAIL_REGULAR_EXPRESSION "LEAK")
  if(NOT STOKER_REQUIRE_ALL_BACKENDS AND NOT (EXISTS ${vendors} AND EXISTS ${needs}))
    message(STATUS "Stoker: conformance_${name} is off until scripts/ze-runtimes installs ${needs}")
    set_tests_properties(conformance_${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

# ZE_ENABLE_HANDLE_LIFETIME stays off, as that check is not safe between threads.
set(strict_and_validated
  STOKER_TEST_DEVICES=level_zero ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:ze_stoker> STOKER_ZE_STRICT=1
  ZE_ENABLE_VALIDATION_LAYER=1 ZE_ENABLE_PARAMETER_VALIDATION=1 ZEL_ENABLE_BASIC_LEAK_CHECKER=1)
# This run also has the loader wrap each handle, as it does with several drivers.
stoker_add_conformance_run(level_zero ${vendors} ${strict_and_validated} ZE_ENABLE_LOADER_INTERCEPT=1)
stoker_add_conformance_run(level_zero_new_loader ${new_loader}
  ${strict_and_validated} LD_LIBRARY_PATH=${new_loader})
# Only the new loader prints this table, so it shows that the run used it.
set_tests_properties(conformance_level_zero_new_loader PROPERTIES
  PASS_REGULAR_EXPRESSION "PASSED.*zeContextDestroy"
  FAIL_REGULAR_EXPRESSION "LEAK;FAILED"
  DEPENDS conformance_level_zero)  # After it, so that the kernels are in the cache.
stoker_add_conformance_run(opencl_spirv ${vendors}
  STOKER_TEST_DEVICES=opencl "GTEST_FILTER=*Spirv*:*Sycl*:*Specialisation*:*Triton*")

stoker_add_differential_test(differential_level_zero OCL_ICD_VENDORS=${vendors} ${strict_and_validated})
if(NOT STOKER_REQUIRE_ALL_BACKENDS AND NOT EXISTS ${vendors})
  set_tests_properties(differential_level_zero PROPERTIES DISABLED ON)
endif()

add_test(NAME reliability_level_zero COMMAND reliability_tests)
set_tests_properties(reliability_level_zero PROPERTIES
  ENVIRONMENT "OCL_ICD_VENDORS=${vendors};${strict_and_validated}")
if(NOT STOKER_REQUIRE_ALL_BACKENDS AND NOT EXISTS ${vendors})
  set_tests_properties(reliability_level_zero PROPERTIES DISABLED ON)
endif()
