#pragma once

#include "support/error.hpp"
#include "support/shared_library.hpp"

namespace stoker::cuda {

/// Whether the driver is older than CUDA 13, and so cannot run that toolkit's libraries or what its
/// compiler makes. It is false with no driver, and needs no CUDA header.
inline bool driver_needs_cuda_12() {
  int version = 0;
  ignoring_errors([&] {
    int (*read_version)(int*) = nullptr;
    SharedLibrary({"libcuda.so.1"}, "").load(read_version, "cuDriverGetVersion");
    if (read_version(&version) != 0) version = 0;
  });
  return version != 0 && version < 13000;
}

}  // namespace stoker::cuda
