#pragma once

// What take and the scatters share. Their indices are checked on the device.

#include "ops/call.hpp"
#include "runtime/faults/faults.hpp"

namespace stoker::ops {

/// It mirrors Bounds in kernels/query/index.h.
struct Bounds {
  std::size_t size;
  std::size_t axis;
};

std::string index_message(std::string_view name, const runtime::FaultValues& values);

/// The shape of what the indices pick.
Shape indexed_shape(std::string_view name, const Shape& shape, std::size_t axis,
                    const Array& indices);

/// For an empty result, which no kernel writes.
void check_indices(const Call& call, const Shape& shape, const Array& indices, std::size_t axis,
                   const Array& result, runtime::DescribeFault describe);

}  // namespace stoker::ops
