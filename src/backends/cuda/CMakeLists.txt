stoker_add_layer(cuda
  api.cpp context.cpp cublas.cpp device.cpp graph.cpp kernel_call.cpp memory.cpp module.cpp
  properties.cpp queue.cpp stamp.cpp tensor_map.cpp)
target_include_directories(stoker_cuda SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
