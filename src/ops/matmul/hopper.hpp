#pragma once

// What the paths for Hopper's tensor cores share.

#include "matmul/hopper/layout.hpp"
#include "ops/matmul/problem.hpp"

namespace stoker::ops {

inline bool is_hopper(const Device& device) {
  const DeviceProperties& properties = device.properties();
  return properties.architecture == "sm_90" && properties.compute_units >= hopper::pair_blocks &&
         device.accepts(Language::cuda);
}

inline hopper::Terms hopper_terms(const Finish& finish) {
  return {finish.bias.offset, finish.bias.row_stride, finish.bias.column_stride,
          static_cast<float>(to_double(finish.alpha)), static_cast<float>(to_double(finish.beta))};
}

/// For estimates of time.
inline double real(std::size_t count) { return static_cast<double>(count); }

}  // namespace stoker::ops
