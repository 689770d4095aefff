// The types and built-in functions of OpenCL C 1.2, in CUDA C++.
//
// A function is one template for every type and width, which keeps this cheap to parse. Names that
// hold a type or a width, such as convert_int4, are turned into template calls before NVRTC runs.

namespace stoker {

// clang-format off
#include "traits.cuh"
#include "vectors.cuh"
#include "conversions.cuh"
#include "math.cuh"
#include "integers.cuh"
#include "relations.cuh"
#include "work_items.cuh"
#include "atomics.cuh"
// clang-format on

}  // namespace stoker

#undef STOKER_UNROLL
#undef STOKER_LANES1
#undef STOKER_LANES2
#undef STOKER_LANES3
