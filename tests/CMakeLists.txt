find_package(GTest REQUIRED)

add_library(stoker_test_support OBJECT support/testing.cpp)
target_include_directories(stoker_test_support PUBLIC .)
target_link_libraries(stoker_test_support PUBLIC stoker stoker_internal GTest::gtest)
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

add_subdirectory(cli)
