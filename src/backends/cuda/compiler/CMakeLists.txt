stoker_add_layer(cuda_compiler compiler.cpp miscompilation.cpp nvrtc.cpp opencl_to_cuda.cpp
  spelling.cpp swizzles.cpp)
stoker_embed(stoker_cuda_compiler opencl_prelude ${CMAKE_CURRENT_SOURCE_DIR}/prelude
  atomics.cuh conversions.cuh integers.cuh macros.h math.cuh prelude.cuh relations.cuh
  traits.cuh vectors.cuh work_items.cuh)
