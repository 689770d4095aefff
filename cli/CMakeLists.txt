# All but main, so that tests can parse a command line without running it.
add_library(stoker_commands OBJECT
  apply.cpp bench.cpp check.cpp devices.cpp inspect.cpp interrupt.cpp json.cpp kernel_arguments.cpp
  command_line.cpp guarded_array.cpp marked_words.cpp numbers.cpp probe.cpp run.cpp shared.cpp
  tune.cpp ze.cpp)
stoker_embed(stoker_commands command_kernels ${PROJECT_SOURCE_DIR}/examples probed_gemm.cl)
target_link_libraries(stoker_commands PUBLIC fmt::fmt ${CMAKE_DL_LIBS}
  PRIVATE stoker::stoker CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(stoker_commands PRIVATE STOKER_VERSION="${PROJECT_VERSION}")
# These two run once and are slow to optimise.
set_source_files_properties(command_line.cpp json.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(stoker_cli main.cpp)
target_link_libraries(stoker_cli PRIVATE stoker_commands stoker::stoker)

set(to_library ../lib)
if(STOKER_INSTALL)
  file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
endif()
set_target_properties(stoker_cli PROPERTIES OUTPUT_NAME stoker INSTALL_RPATH $ORIGIN/${to_library})
target_compile_definitions(stoker_commands PRIVATE STOKER_BIN_TO_LIB="${to_library}")
if(TARGET ze_stoker)
  add_dependencies(stoker_cli ze_stoker)
endif()
