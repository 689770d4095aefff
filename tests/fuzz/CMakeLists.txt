add_library(stoker_readers OBJECT binary_readers.cpp readers.cpp text_readers.cpp)
target_include_directories(stoker_readers PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(stoker_readers PRIVATE STOKER_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(stoker_readers PUBLIC stoker_static stoker_internal)
target_compile_options(stoker_readers PUBLIC -O0)

if(STOKER_BUILD_TESTS)
  find_package(GTest REQUIRED)
  add_executable(reader_tests reader_test.cpp)
  target_link_libraries(reader_tests PRIVATE stoker_readers stoker_commands GTest::gtest_main)
  add_test(NAME readers COMMAND reader_tests)

  # Only so that the linter sees it.
  add_library(fuzzer_entry OBJECT EXCLUDE_FROM_ALL fuzzer.cpp)
  target_link_libraries(fuzzer_entry PRIVATE stoker_internal)
endif()

if(STOKER_BUILD_FUZZER)
  # The other layers are only linked, and compile far sooner plain.
  foreach(target support formats cuda_compiler report commands)
    target_compile_options(stoker_${target} PRIVATE -O1 -g1 -D_GLIBCXX_ASSERTIONS
      -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  endforeach()
  add_executable(fuzzer fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE stoker_readers stoker_commands)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer,address,undefined)
endif()
