# The symbol table stands alone so that other code over OpenCL can share it.
stoker_add_layer(opencl_api api.cpp)
target_include_directories(stoker_opencl_api SYSTEM PUBLIC ${OPENCL_INCLUDE_DIR})

stoker_add_layer(opencl
  context.cpp device.cpp event.cpp kernel.cpp memory.cpp module.cpp pinning.cpp properties.cpp
  queue.cpp signatures.cpp)
target_link_libraries(stoker_opencl PRIVATE stoker_opencl_api)
