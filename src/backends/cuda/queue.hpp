#pragma once

#include <cstring>

#include "backends/backend.hpp"
#include "backends/cuda/context.hpp"

namespace stoker::cuda {

/// The pattern of a Fill command as a number.
inline std::uint32_t fill_value(const backend::Operand& pattern) {
  std::uint32_t value = 0;
  std::memcpy(&value, pattern.value.data(), pattern.value.size());
  return value;
}

/// A stream that does not wait for the default one.
StreamHandle create_stream(const Context& context);

std::unique_ptr<backend::Queue> make_queue(Context& context);

std::unique_ptr<backend::Queue> wrap_stream(Context& context, CUstream stream);

/// See backend::Device::record_context.
std::shared_ptr<backend::Event> record_all_streams(Context& context);

}  // namespace stoker::cuda
