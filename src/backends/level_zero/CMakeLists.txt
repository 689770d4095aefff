# The compiler needs no Level Zero header, so it is built and tested everywhere.
stoker_add_layer(ocloc ocloc.cpp)

if(LEVEL_ZERO_INCLUDE_DIR)
  stoker_add_layer(level_zero
    api.cpp clock.cpp context.cpp device.cpp events.cpp graph.cpp hardware.cpp kernel.cpp
    list_writer.cpp memory.cpp module.cpp queue.cpp)
  target_include_directories(stoker_level_zero SYSTEM PRIVATE ${LEVEL_ZERO_INCLUDE_DIR})
endif()
