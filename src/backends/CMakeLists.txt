stoker_add_layer(backends backends.cpp nvml.cpp pci.cpp spirv.cpp)

add_subdirectory(opencl)
add_subdirectory(level_zero)
if(LEVEL_ZERO_INCLUDE_DIR)
  target_compile_definitions(stoker_backends PRIVATE STOKER_HAS_LEVEL_ZERO)
endif()
# The compiler needs no CUDA header, so it is built and tested everywhere.
add_subdirectory(cuda/compiler)
if(STOKER_HAS_CUDA)
  target_compile_definitions(stoker_backends PRIVATE STOKER_HAS_CUDA)
  add_subdirectory(cuda)
endif()
