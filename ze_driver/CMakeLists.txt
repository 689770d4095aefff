# A module of its own copies of the lower layers, so that it shares no state with the library.
add_library(ze_stoker MODULE
  affinity.cpp clock.cpp command_list.cpp context.cpp device.cpp driver.cpp engine.cpp event.cpp
  executor.cpp kernel.cpp memory.cpp module.cpp native_binary.cpp queue.cpp result.cpp signal.cpp
  tables.cpp)
target_link_libraries(ze_stoker PRIVATE stoker_support stoker_formats stoker_opencl_api)
target_include_directories(ze_stoker SYSTEM PRIVATE ${LEVEL_ZERO_INCLUDE_DIR})
target_compile_definitions(ze_stoker PRIVATE
  "STOKER_DRIVER_VERSION=(${PROJECT_VERSION_MAJOR} << 24 | ${PROJECT_VERSION_MINOR} << 16 | ${PROJECT_VERSION_PATCH})")

# Its threads and exit handler outlive the loader's dlclose.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(ze_stoker PRIVATE LINKER:--version-script=${exports},--gc-sections,-z,nodelete)
set_target_properties(ze_stoker PROPERTIES LINK_DEPENDS ${exports})
