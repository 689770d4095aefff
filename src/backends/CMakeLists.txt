stoker_add_layer(backends backends.cpp pci.cpp)

add_subdirectory(opencl)
# The compiler needs no CUDA header, so it is built and tested everywhere.
add_subdirectory(cuda/compiler)
if(STOKER_HAS_CUDA)
  target_compile_definitions(stoker_backends PRIVATE STOKER_HAS_CUDA)
  add_subdirectory(cuda)
endif()
