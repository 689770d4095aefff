#pragma once

#include "backends/command.hpp"
#include "stoker/queue.hpp"

namespace stoker::runtime {

/// Whether the device's vendor library is installed. The first call loads it, which is slow.
bool has_gemm(const Device& device);

/// Needs has_gemm, and sizes and strides below 2^31.
void gemm(const Queue& queue, const backend::Gemm& gemm, const Buffer& a, const Buffer& b,
          const Buffer& c);

}  // namespace stoker::runtime
